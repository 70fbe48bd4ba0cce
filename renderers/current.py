"""CURRENT.md: the short page that an agent reads first. It fits its budget whatever the size of the project."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ..knowledge.records import Citation, Record
from ..knowledge.store.artefacts import lost_count
from ..knowledge.store.records import pending_count
from .entries import PAGE_OF, assumed
from .page import Project, Values
from .records import extractors_of, newest_first

TEMPLATE = "current.md.jinja"
TOKEN_BUDGET = 1500
# Errs on the high side of common tokenizers: a token for each five letters, each digit, each mark.
_TOKEN = re.compile(r"[A-Za-z]{1,5}|[^ A-Za-z]")


@dataclass(slots=True)
class _List:
    title: str
    share: int  # how many entries it adds in each round of filling the page
    records: list[Record]
    shown: list[Record] = field(default_factory=list)

    @property
    def page(self) -> str:
        return PAGE_OF[self.records[0].kind]


_LISTS: tuple[tuple[str, int, Callable[[Record], bool]], ...] = (
    ("Rules", 1, lambda r: r.current and r.kind in ("requirement", "preference")),
    ("Decided", 3, lambda r: r.current and r.kind == "decision" and not assumed(r)),
    ("Assumed by the assistant, open to veto", 1, lambda r: r.current and assumed(r)),
    (
        "Rejected or replaced: do not bring back",
        1,
        lambda r: r.kind == "decision" and r.status in ("rejected", "superseded"),
    ),
    ("Open", 1, lambda r: r.current and r.kind in ("blocker", "open_question")),
    ("Next", 1, lambda r: r.current and r.kind == "promise"),
)


def estimate_tokens(text: str) -> int:
    # A character outside ASCII may cost a token for each of its bytes.
    return max(len(text) // 4, len(_TOKEN.findall(text)) + len(text.encode()) - len(text))


def load(project: Project) -> Iterator[Values]:
    ranked = _ranked(project.records)
    lists = [_List(title, share, own) for title, share, holds in _LISTS if (own := list(filter(holds, ranked)))]
    values = {
        "lists": lists,
        "witness": _witness,
        "as_of": max((record.as_of or "" for record in ranked), default=""),
        "extractors": extractors_of(ranked),
        "other_pages": [name for name in project.pages if "/" not in name],
        "lost": lost_count(project.database, project.name),
        "pending": pending_count(project.database, project.name),
    }
    growing = list(lists)
    while growing:
        for part in list(growing):
            for _ in range(part.share):
                waiting = part.records[len(part.shown) : len(part.shown) + 1]
                part.shown += waiting
                if not waiting or estimate_tokens(project.renderer.render(TEMPLATE, **values)) > TOKEN_BUDGET:
                    del part.shown[len(part.shown) - len(waiting) :]
                    growing.remove(part)
                    break
    yield values


def _witness(record: Record) -> Citation:
    """The quote of whoever settled it."""
    own = (
        c for c in record.evidence if c.role == record.by and c.purpose not in ("supersedes", "closes", "implements")
    )
    return next(own, record.evidence[0])


def _ranked(records: Sequence[Record]) -> list[Record]:
    """What a person confirmed, then blockers, then a balance of how sure, how often repeated and how recent."""
    by_age = newest_first(records)
    weight = {
        record.id: record.confidence + 0.1 * min(record.seen_in - 1, 3) - 0.3 * place / len(by_age)
        for place, record in enumerate(by_age)
    }
    return sorted(by_age, key=lambda record: (not record.reviewed, record.kind != "blocker", -weight[record.id]))
