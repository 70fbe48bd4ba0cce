"""Review in the terminal: how records are shown, and the dialogue that goes through the queue."""

import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from ..knowledge.corrections import Action, Correction
from ..knowledge.errors import UsageError
from ..knowledge.home import Home
from ..knowledge.records import Record
from ..knowledge.store import projects
from ..knowledge.store.snapshot import read_snapshot
from ..pipelines import stages
from ..pipelines.review import actions
from ..pipelines.review.files import Corrections
from ..pipelines.review.queue import Item, Reason, queue
from ..pipelines.session import open_session
from ..text import echo
from .console import Terminal, say

Change = Callable[[Corrections], list[Correction]]

_WIDTH = 100
_HEADINGS: dict[Reason, str] = {
    "conflict": "These two cannot both hold",
    "backwards": "This goes back to something that was turned down or replaced",
    "assumed": "The assistant chose this alone",
    "pending": "The extractor was unsure of this, so it is no record yet",
    "unconfirmed": "Nobody has confirmed this",
}
_DONE: dict[Action, str] = {
    "accept": "Accepted",
    "reject": "Removed as wrong",
    "veto": "Turned down",
    "reword": "Reworded",
    "close": "Closed",
    "answer": "Answered",
    "restore": "Restored",
    "reassign": "Reassigned",
    "add": "Added",
    "supersede": "Superseded",
    "unlink": "Unlinked",
}
# Key, action, what it means, and the question for the text that it needs.
_KEYS: tuple[tuple[str, Action, str, str], ...] = (
    ("a", "accept", "accept", ""),
    ("r", "reject", "reject (the record is wrong)", ""),
    ("v", "veto", "veto (turn the option down)", ""),
    ("e", "reword", "edit the wording", "New statement"),
    ("n", "answer", "answer it", "Your answer"),
    ("c", "close", "close", ""),
    ("m", "reassign", "move to another project", "Project"),
)


def go_through(home: Home, project: str | None, only: Reason | None) -> None:
    """Each answer is saved at once, and the home is not locked while the user thinks."""
    items = waiting(home, project, only)
    if not items:
        say("Nothing waits for review.")
        return
    say(f"{len(items):,} to review ({echo.ANSWER}). Type a letter and Enter; Enter alone skips.")
    dialogue = _Dialogue(home, items)
    try:
        with suppress(EOFError, KeyboardInterrupt):
            dialogue.run()
    finally:
        if dialogue.changed:
            with open_session(home, Terminal()) as session:
                stages.refresh(session)
    say("", f"Corrections saved: {len(dialogue.made)}.")


class _Dialogue:
    def __init__(self, home: Home, items: Sequence[Item]) -> None:
        self.home, self.items = home, items
        self.made: list[tuple[int, Correction]] = []
        self.changed = False

    def run(self) -> None:
        position = 0
        while position < len(self.items):
            item = self.items[position]
            if self._overtaken(item):
                position += 1
                continue
            say("", f"[{position + 1}/{len(self.items)}] {_HEADINGS[item.reason]}", *_cards(item))
            try:
                position = self._ask(position, item)
            except UsageError as error:
                say(str(error))

    def _overtaken(self, item: Item) -> bool:
        ended = {c.record.id for _, c in self.made if c.record and c.action in ("reject", "veto", "supersede")}
        return item.record.id in ended or (item.reason == "conflict" and bool(item.other and item.other.id in ended))

    def _ask(self, position: int, item: Item) -> int:
        """Returns the position to go on from."""
        choices = dict(_choices(item))
        menu = [f"{key} {label}" for key, (label, _) in choices.items()] + ["u undo"] * bool(self.made) + ["q quit"]
        while True:
            key = _prompt(" · ".join(menu) + "\n> ").lower()
            if key in ("", "s", "q"):
                return len(self.items) if key == "q" else position + 1
            if key == "u" and self.made:
                back, correction = self.made.pop()
                say(f"Took back: {summary(self._save(lambda book, id=correction.id: [actions.undo(book, id)]))}")
                return back
            if key in choices:
                self.made.append((position, self._save(choices[key][1]())))
                say(summary(self.made[-1][1]))
                return position + 1

    def _save(self, change: Change) -> Correction:
        with open_session(self.home, Terminal()) as session:
            correction = change(stages.corrections(session))[0]
        self.changed = True
        return correction


def _choices(item: Item) -> Iterator[tuple[str, tuple[str, Callable[[], Change]]]]:
    """Each key with its label, and a function that asks for what is missing and gives the change."""

    def choice(action: Action, record: Record, other: Record | None = None, question: str = "") -> Callable[[], Change]:
        def prepare() -> Change:
            details: dict[str, Any] = {"other": other and other.id}
            if question:
                details["to" if action == "reassign" else "text"] = _prompt(f"{question}: ")
            return lambda book: actions.correct(book, action, [record.id], **details)

        return prepare

    if item.reason == "conflict" and item.other:
        first, second = item.other, item.record
        yield "1", ("the first holds", choice("supersede", second, first))
        yield "2", ("the second holds", choice("supersede", first, second))
        yield "b", ("both hold", choice("unlink", second, first))
        yield "r1", ("the first record is wrong", choice("reject", first))
        yield "r2", ("the second is wrong", choice("reject", second))
        return
    for key, action, label, question in _KEYS:
        if not actions.unsuited(action, item.record):
            yield key, (label, choice(action, item.record, question=question))


def waiting(home: Home, project: str | None, only: Reason | None) -> list[Item]:
    with read_snapshot(home) as snapshot:
        if project is not None and project not in projects.names(snapshot):
            raise UsageError("There is no project of that name. `onrecord status` lists them.")
        return queue(snapshot, project, only)


def _cards(item: Item) -> Iterator[str]:
    if item.reason == "conflict" and item.other:
        yield from (*card(item.other, label="1. "), *card(item.record, label="2. "))
    else:
        yield from (*card(item.record), *(card(item.other, label="Before: ") if item.other else ()))


def card(record: Record, quotes: int = 2, label: str = "") -> Iterator[str]:
    facts = [record.id, record.project, record.kind.replace("_", " "), record.status, f"by the {record.by}"]
    yield ""
    yield _wrapped(label + record.statement, "  ")
    yield "  " + " · ".join(facts + ["confirmed"] * record.reviewed)
    if record.rationale:
        yield _wrapped(f"Why: {record.rationale}", "  ")
    for citation in record.evidence[:quotes]:
        yield _wrapped(citation.quote, "    > ")
        when = (citation.at or "undated")[:10]
        yield f"      — {citation.role} {citation.purpose}, {short(citation.title, 50)}, {when}, turn {citation.turn}"


def summary(correction: Correction) -> str:
    record, action = correction.record, correction.action
    words = correction.text if action in ("add", "reword", "answer") or not record else record.statement
    other = f" {'by' if action == 'supersede' else 'from'} {correction.other.id}" if correction.other else ""
    to = f" to {correction.to}" if correction.to else ""
    done = "The assistant noted" if correction.by else _DONE[action]
    return f"{done} {actions.record_of(correction)}{other}{to}: {short(words or '')}"


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(short(text, 600), _WIDTH, initial_indent=indent, subsequent_indent=indent)


def short(text: str, width: int = 90) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def _prompt(question: str) -> str:
    sys.stdout.flush()
    return input(question).strip()
