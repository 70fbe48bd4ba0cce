"""A package of its own, with a plug-in of each kind. It imports nothing of onrecord's but the public contracts."""

import json
import os
import re
from pathlib import Path

from onrecord.interfaces import plugins as api


def read(item, origin):
    at = api.iso(item["day"])
    turns = tuple(api.Turn(f"entry-{n}", "user", text, at) for n, text in enumerate(item["entries"]))
    yield api.Conversation(item["diary"], "diary", origin.name, turns, started_at=at)


READER = api.Reader("diary", 1, "object", lambda item: "diary" in item, read)


def called(kind, text):
    with Path(f"{kind}.log").open("a", encoding="utf-8") as log:
        log.write(f"{text}\n")
    if os.environ.get("DIARY_FAULT") == kind:
        raise ValueError(text)


class Parrot(api.Provider):
    class Settings(api.Section):
        word: str

    def price(self):
        return api.Price("parrot-1", input=1, output=1)

    def send(self, request):
        called("provider", request.text)
        said = re.findall(rf"\[(\d+)\] ({self.settings.word} .*)", request.text)
        items = [{"kind": "decision", "by": "user", "evidence": [n], "statement": text} for n, text in said]
        return api.Reply("complete", json.dumps({"items": items}), api.Usage(600, 400))


class Henceforth:
    name, version = "henceforth", "1"

    def extract(self, conversations):
        for chat in conversations:
            called("extractor", chat.turns[0].text)
            if found := tuple(self.candidates(chat)):
                yield api.Extraction(chat.id, found, covered=frozenset(turn.anchor for turn in chat.turns))

    def candidates(self, chat):
        common = {"kind": "decision", "status": "accepted", "by": "user", "extractor": self.name, "confidence": 0.9}
        for n, turn in enumerate(chat.turns):
            for passage in api.split(turn.text):
                quote = api.cite(chat, n, passage)
                if passage.text.startswith("Henceforth "):
                    yield api.Candidate(statement=passage.text, evidence=(quote,), **common)
                elif passage.text.startswith("Perhaps "):
                    yield api.Candidate(statement="Forged", evidence=(quote.model_copy(update={"end": 3}),), **common)


class Latest:
    def judge(self, pairs):
        for pair in pairs:
            called("judge", pair.earlier.statement)
            yield os.environ.get("DIARY_RELATION", "supersedes")


class Slate:
    name = address = "slate"

    @classmethod
    def open(cls, settings):
        return cls()

    def public(self):
        return False

    def issues(self):
        bodies = Path("tracker.log").read_text(encoding="utf-8").splitlines() if Path("tracker.log").exists() else []
        return (api.Issue(n, f"slate:{n}", json.loads(body)) for n, body in enumerate(bodies, 1))

    def comments(self, issue):
        return iter(())

    def create(self, title, body, labels):
        called("tracker", json.dumps(body))
        return list(self.issues())[-1]

    def close(self):
        pass
