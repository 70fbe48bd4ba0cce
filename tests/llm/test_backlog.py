"""`onrecord backlog`, as an agent uses it."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from model_server import rule_model, topics_in
from support import conversation, onrecord, write_export

from onrecord.knowledge.home import Home
from onrecord.pipelines import stages
from onrecord.pipelines.backlog import readers
from onrecord.pipelines.backlog.answers import answers_in
from onrecord.pipelines.session import open_session

WORDS = ("linting", "tracing", "sharding")
FILLER = " ".join(f"Remark {n} adds nothing to the matter at hand." for n in range(130))  # two fill a take
ADDRESS = "priya.nair" + "@" + "harbour-mail.in"
ITEM = {"kind": "decision", "by": "user", "evidence": [1]}


@pytest.fixture
def read(tmp_path, configure, monkeypatch):
    """Stores chats, with only the stages that matter here."""
    few = [stages.PROJECTS, stages.CANDIDATES, stages.RECORDS, replace(stages.SNAPSHOT, checked=False)]
    monkeypatch.setattr(stages, "REFRESH", few)

    def read(*chats, project="shop", more=()):
        options = stages.Options((write_export(tmp_path / project, *chats),), project=project)
        with open_session(Home.find()) as session:
            stages.run_directly(session, options, [stages.TURNS, stages.PROJECTS, *more])

    return read


def take(*options):
    out = onrecord("backlog", "take", *options).out
    requests = dict(re.findall(r"===== REQUEST (\S+) =====\n(.*?)\n\n(?======)", out, re.DOTALL))
    return re.search(r"--reader (\w+)", out)[1], requests, out


def answer(*answers, expect=0):
    Path("answers").write_text("\n".join(map(json.dumps, answers)), encoding="utf-16")  # as PowerShell writes
    return onrecord("backlog", "answer", "answers", "--model", "m", expect=expect).out


def model(id, text):
    graded = [{"topic": topic, "grade3": list(records)} for topic, records in topics_in(text).items()]
    return {"request": id, "items": graded or rule_model(text)}


def test_an_agent_reads_to_a_clear_end_in_takes_that_fit(read):
    long = conversation(f"Decision: Adopt paging. Tell {ADDRESS}.", "Ünï " + FILLER, id="long")
    read(long, *(conversation(f"Decision: Adopt {word}.", id=word) for word in WORDS))
    assert "shop: " in onrecord("backlog").out
    reader, requests, out = take("--all", "--max-chars", 12_000)
    outputs = [out]
    while "is empty" not in out and len(outputs) < 12:
        if requests and next(iter(requests)).startswith("topics"):
            id = next(iter(requests))
            refused = answer({"request": id, "items": [{"topic": 1, "same": [[1, 99]]}]}, expect=1)
            assert "not shown" in refused
            assert "in no grade" in refused
        if requests:
            answer(*(model(*request) for request in requests.items()))
        _, requests, out = take("--reader", reader)
        outputs.append(out)
    assert "backlog finish" in out
    assert max(len(out.encode()) for out in outputs) <= 12_000
    assert "".join(outputs).count("===== INSTRUCTIONS") == 2  # for chats, and for topics
    assert ADDRESS not in "".join(outputs)
    onrecord("backlog", "finish", "--reader", reader)
    rows = onrecord("export", "records").rows
    assert [(row["extractor"], row["model"]) for row in rows] == [("backlog", "m")] * 4


def test_two_readers_share_the_work_and_a_silent_one_loses_its_hold(read, monkeypatch):
    read(*(conversation(f"Decision: Adopt {word}.", FILLER, id=word) for word in WORDS))
    one, first, _ = take("--all")
    _, second, _ = take("--all")
    assert (len(first), len(second), first.keys() & second.keys()) == (2, 1, set())
    third, nothing, out = take("--all")
    assert not nothing
    assert "Other readers hold 3 requests" in out
    assert take("--reader", one)[1] == first
    assert "INSTRUCTIONS" in take("--reader", one, "--instructions")[2]
    monkeypatch.setattr(readers, "HELD_MINUTES", 0)
    assert take("--reader", third)[1].keys() >= first.keys()
    late = model(*next(iter(first.items())))
    assert "stored 1 item" in answer(late)
    assert "answered already" in answer(late)


def test_a_bad_item_gets_a_reason_and_its_mended_form_joins_the_sound_ones(read, store):
    read(conversation("Keep backups for 30 days. Store orders in Postgres."))
    _, [id], _ = take("--all")
    assert "passages 1 to 2" in answer({"request": id, "items": [ITEM | {"evidence": [7], "statement": "x"}]}, expect=1)
    assert "no such request" in answer({"request": "chat-0", "items": []}, expect=1)
    sound = ITEM | {"evidence": [2], "statement": "Store orders in Postgres."}
    said = answer({"request": id, "items": [ITEM | {"statement": "Keep backups for 90 days."}, sound, ITEM]}, expect=1)
    assert "item 1: it has a number that is not in its quotes. Cite" in said
    assert "item 3: statement: Field required" in said
    assert store().statements == ["Store orders in Postgres."]
    answer({"request": id, "items": [ITEM | {"statement": "Keep backups for 30 days."}]})
    assert store().statements == ["Keep backups for 30 days.", "Store orders in Postgres."]


def test_only_the_chosen_projects_are_shown(read, configure):
    read(conversation("Decision: Adopt linting.", id="a"))
    read(conversation("Decision: Sell the flat.", id="b"), project="private", more=stages.REFRESH[2:])
    assert "--project NAME, or --all" in onrecord("backlog", "take", expect=2).err
    reader, [id], out = take("--project", "shop")
    assert "Sell" not in out
    assert "set aside" in answer({"request": id, "skip": True})
    assert "Sell" not in take("--reader", reader)[2]
    configure(exclude=["private"])
    assert "exclude" in onrecord("backlog", "take", "--project", "private", expect=2).err
    assert "Sell" not in take("--all")[2]


@pytest.mark.parametrize("form", ["{}\n{}", "[{},\n{}]", "```json\n{}\n```\nand\n{}"])
def test_a_syntax_error_spoils_only_its_own_answer(form):
    bad, good = answers_in(
        form.format('{"request": "chat-1", "items": [{"a": }]}', '{"request": "chat-2", "items": []}')
    )
    assert (bad.request, "line" in bad.fault, good) == ("chat-1", True, ("chat-2", [], ""))
