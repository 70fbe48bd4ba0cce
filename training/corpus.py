"""The labelled chats. `labels.jsonl` holds only ids and offsets; the text comes from the two corpus files."""

import json
import lzma
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from onrecord.knowledge.conversation import Conversation, Turn

SETTLED = ("decision", "requirement", "preference")


@dataclass(frozen=True)
class Label:
    kind: str
    by: str | None
    evidence: Sequence[tuple[int, int, int]]  # turn, start, end; the best statement of the item first


@dataclass(frozen=True)
class Chat:
    team: str
    conversation: Conversation
    labels: Sequence[Label]
    headings: Mapping[str, Sequence[tuple[int, int, int, int]]]  # by kind: turn, start, end, and a grade from 0 to 2

    def quotes(self, label: Label) -> list[str]:
        return [self.conversation.turns[turn].text[start:end] for turn, start, end in label.evidence]


def load(folder: Path) -> list[Chat]:
    texts = {id: (team, turns) for id, team, turns in _texts(folder)}
    chats = []
    for line in Path(__file__).with_name("labels.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        team, said = texts[row["chat"]]
        turns = tuple(
            Turn(str(n), "assistant" if who == "assistant" else "user", text) for n, (who, text) in enumerate(said)
        )
        labels = [Label(label["kind"], label.get("by"), label["evidence"]) for label in row["labels"]]
        chats.append(Chat(team, Conversation(row["chat"], "claude_code", "", turns), labels, row["headings"]))
    return chats


def matches(quotes: Sequence[str], evidence: Sequence[str]) -> bool:
    """Whether a record's first 450 quoted characters share seven words in a row with a label's evidence."""
    room = 450
    for quote in quotes:
        counted = _words(quote[: min(room, 300)])
        room -= min(len(quote), room, 300)
        for passage in map(_words, evidence):
            size = min(len(counted), len(passage), 7)
            if size and (counted == passage or (size >= 3 and _runs(counted, size) & _runs(passage, size))):
                return True
    return False


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _runs(words: Sequence[str], size: int) -> set[tuple[str, ...]]:
    return set(zip(*(words[n:] for n in range(size)), strict=False))


def _texts(folder: Path) -> Iterator[tuple[str, str, list[list[str]]]]:
    with lzma.open(folder / "unlabelled.jsonl.xz", "rt", encoding="utf-8") as lines:
        for chat in map(json.loads, lines):
            yield f"unlabelled:{chat['conversation_id']}", chat["repo"], chat["turns"]
    with lzma.open(folder / "archive.jsonl.xz", "rt", encoding="utf-8") as lines:
        for number, chat in enumerate(map(json.loads, lines)):
            yield f"archive:{number}", chat["project"], chat["messages"]
