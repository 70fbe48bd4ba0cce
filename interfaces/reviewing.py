"""Review in the terminal: how records are shown, and the dialogue that goes through the queue."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from ..knowledge.attribution import author, named
from ..knowledge.corrections import Correction
from ..knowledge.errors import UsageError
from ..knowledge.home import Home
from ..knowledge.records import Record
from ..knowledge.store import projects
from ..knowledge.store.snapshot import read_snapshot
from ..pipelines import stages
from ..pipelines.review.desk import Desk
from ..pipelines.review.queue import Group, Item, queue
from ..pipelines.session import open_session
from ..search.library import Library
from ..text import echo
from .choices import HARMS, HEADINGS, Offer, offers_for, short, summary
from .console import Terminal, say

_WIDTH = 100
_FORMER_KEYS = {"r1": "3", "r2": "4"}


def go_through(home: Home, project: str | None, only: Group | None) -> None:
    """Each answer is saved at once, even during a run, and the pages follow at the end."""
    items = waiting(home, project, only)
    if not items:
        say("Nothing waits for review.")
        return
    say(f"{len(items):,} to review ({echo.ANSWER}). Type a letter and Enter; Enter alone skips.")
    dialogue = _Dialogue(Desk(Library(home)), items)
    try:
        with closing(dialogue.desk.library), suppress(EOFError, KeyboardInterrupt):
            dialogue.run()
    finally:
        if dialogue.desk.version:
            with open_session(home, Terminal()) as session:
                stages.refresh(session)
    say("", f"Corrections saved: {len(dialogue.made)}.")


class _Dialogue:
    def __init__(self, desk: Desk, items: Sequence[Item]) -> None:
        self.desk, self.items = desk, items
        self.made: list[tuple[int, Correction]] = []

    def run(self) -> None:
        position = 0
        while position < len(self.items):
            item = self.items[position]
            if self._overtaken(item):
                position += 1
                continue
            heading = " · ".join([HEADINGS[item.reason], *map(HARMS.__getitem__, item.harms)])
            say("", f"[{position + 1}/{len(self.items)}] {heading}", *_cards(item))
            try:
                position = self._ask(position, item)
            except UsageError as error:
                say(str(error))

    def _overtaken(self, item: Item) -> bool:
        ending = ("reject", "veto", "supersede", "merge")
        ended = {c.record.id for _, c in self.made if c.record and c.action in ending}
        return item.record.id in ended or (item.reason == "conflict" and bool(item.other and item.other.id in ended))

    def _ask(self, position: int, item: Item) -> int:
        """Returns the position to go on from."""
        offers = {offer.choice.key: offer for offer in offers_for(item)}
        menu = [f"{key} {offer.choice.label.lower()}" for key, offer in offers.items()]
        while True:
            key = _prompt(" · ".join([*menu, *["u undo"] * bool(self.made), "? help", "q quit"]) + "\n> ").lower()
            if key in ("", "s", "q"):
                return len(self.items) if key == "q" else position + 1
            if key == "?":
                say(*(f"  {key}  {offer.choice.label}: {offer.choice.hint}" for key, offer in offers.items()))
            if key == "u" and self.made:
                self.desk.undo(self.made[-1][1].id)
                back, correction = self.made.pop()
                say(f"Took back: {summary(correction)}")
                return back
            if offer := offers.get(_FORMER_KEYS.get(key, key)):
                self.made.append((position, self._take(offer)))
                say(summary(self.made[-1][1]))
                return position + 1

    def _take(self, offer: Offer) -> Correction:
        choice, record, other = offer
        if choice.field == "other":
            with self.desk.library.open() as catalog:
                alike = self.desk.look_alikes(catalog, record)
            say(*(f"  {one.id}  {short(one.statement)}" for one in alike))
        details = {"other": other and other.id} | (
            {choice.field: _prompt(f"{choice.question}: ")} if choice.field else {}
        )
        return self.desk.correct(choice.action, record.id, **details)


def waiting(home: Home, project: str | None, only: Group | None) -> list[Item]:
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
    facts = [
        record.id,
        record.project,
        record.kind.replace("_", " "),
        record.status,
        f"by {named(record.by, author(record), 'the ')}",
    ]
    yield ""
    yield _wrapped(label + record.statement, "  ")
    yield "  " + " · ".join([*facts, *["confirmed"] * record.reviewed, *filter(None, [record.placement])])
    if record.rationale:
        yield _wrapped(f"Why: {record.rationale}", "  ")
    for citation in record.evidence[:quotes]:
        yield _wrapped(citation.quote, "    > ")
        when = (citation.at or "undated")[:10]
        yield f"      — {citation.role} {citation.purpose}, {short(citation.title, 50)}, {when}, turn {citation.turn}"


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(short(text, 600), _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _prompt(question: str) -> str:
    sys.stdout.flush()
    return input(question).strip()
