import json

from support import conversation, onrecord, write_export

from onrecord.pipelines.ingest import read
from onrecord.pipelines.workers import WorkerPool
from onrecord.sources import intake

SECRET = "-".join(("Maple", "Lantern", "41"))


def test_one_input_is_redacted_in_shards_and_a_fault_loses_nothing_before_it(monkeypatch):
    def failing(*arguments):
        yield from parse(*arguments)
        raise OSError

    def counting(self, work, shards, **options):
        shards = list(shards)
        sizes.append(len(shards))
        return map(work, shards)

    parse, sizes = intake.read_in_parts, []
    monkeypatch.setattr(intake, "read_in_parts", failing)
    monkeypatch.setattr(WorkerPool, "map_shards", counting)
    monkeypatch.setattr(read, "SHARD_CHARACTERS", 2000)
    chats = [conversation(f"The password is {SECRET}{n}.", id=f"chat-{n}") for n in range(5)]
    assert "could not be read" in onrecord("run", write_export("in/shop", *chats)).err
    turns = onrecord("export", "turns").rows
    assert (len(turns), 3 in sizes, SECRET in json.dumps(turns)) == (5, True, False)
