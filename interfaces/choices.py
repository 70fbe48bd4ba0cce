"""The words and keys of review, which the terminal and the web app share."""

from collections.abc import Iterator
from typing import NamedTuple

from ..knowledge.corrections import WORDED, Action, Correction
from ..knowledge.records import Record
from ..pipelines.review import actions
from ..pipelines.review.queue import Harm, Item, Reason

HEADINGS: dict[Reason, str] = {
    "conflict": "These two cannot both hold",
    "backwards": "This goes back to something that was turned down or replaced",
    "ruled_out": "This is shown as ruled out",
    "assumed": "The assistant chose this alone",
    "pending": "The extractor was unsure of this, so it is no record yet",
    "unconfirmed": "Nobody has confirmed this",
}
HARMS: dict[Harm, str] = {"current": "on CURRENT.md", "approval": "claims your approval"}

_DONE: dict[Action, str] = {
    "accept": "Confirmed",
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
    "explain": "Gave a reason for",
    "pin": "Pinned",
    "drop": "Dropped from CURRENT.md",
    "merge": "Merged",
}
_TOWARDS: dict[Action, str] = {"supersede": "by", "unlink": "from", "merge": "into"}


class Choice(NamedTuple):
    key: str
    action: Action
    label: str
    hint: str
    field: str = ""  # the argument of `actions.correct` that the user must give
    question: str = ""


_CHOICES = (
    Choice("a", "accept", "Confirm", "the record is right"),
    Choice("r", "reject", "Reject", "the record is wrong"),
    Choice("v", "veto", "Veto", "it was said, but you turn it down"),
    Choice("o", "restore", "Restore", "it still stands"),
    Choice("n", "answer", "Answer", "your answer becomes a decision", "text", "Your answer"),
    Choice("c", "close", "Close", "it is over"),
    Choice("e", "reword", "Reword", "give it a better statement", "text", "New statement"),
    Choice("w", "explain", "Add why", "give its reason", "text", "Why"),
    Choice("p", "pin", "Pin", "always show it on CURRENT.md"),
    Choice("d", "drop", "Drop", "keep it off CURRENT.md"),
    Choice("g", "merge", "Merge", "another record says the same", "other", "Id of the record to merge it into"),
    Choice("m", "reassign", "Move", "it belongs to another project", "to", "Project"),
)


class Offer(NamedTuple):
    choice: Choice
    record: Record
    other: Record | None = None


def offers(record: Record, waits: bool) -> Iterator[Offer]:
    """Yields what can be done with a record. `waits` says that it is only a candidate."""
    for choice in _CHOICES:
        if choice.field == "other" or not actions.unsuited(choice.action, record, waits=waits):
            yield Offer(choice, record)


def offers_for(item: Item) -> Iterator[Offer]:
    if item.reason != "conflict" or not item.other:
        yield from offers(item.record, item.reason == "pending")
        return
    first, second = item.other, item.record
    pairs = (
        Offer(Choice("1", "supersede", "The first holds", "it replaces the second"), second, first),
        Offer(Choice("2", "supersede", "The second holds", "it replaces the first"), first, second),
        Offer(Choice("b", "unlink", "Both hold", "they are about different things"), second, first),
        Offer(Choice("g", "merge", "They are the same", "the second is merged into the first"), second, first),
        Offer(Choice("3", "reject", "The first is wrong", "it is removed"), first),
        Offer(Choice("4", "reject", "The second is wrong", "it is removed"), second),
    )
    yield from (offer for offer in pairs if not actions.unsuited(offer.choice.action, offer.record, offer.other))


def done(correction: Correction) -> str:
    return "The assistant noted" if correction.by else _DONE[correction.action]


def words_of(correction: Correction) -> str:
    """Returns the text that it gave, or else the statement that it was about."""
    return (
        correction.record.statement if correction.record and correction.action not in WORDED else correction.text
    ) or ""


def summary(correction: Correction) -> str:
    other = f" {_TOWARDS.get(correction.action, 'with')} {correction.other.id}" if correction.other else ""
    to = f" to {correction.to}" if correction.to else ""
    return f"{done(correction)} {actions.record_of(correction)}{other}{to}: {short(words_of(correction))}"


def short(text: str, width: int = 90) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
