"""When a record was stated, and by whom. `report.records` works out the same in SQL."""

from .conversation import HOST
from .records import AFTERMATH, Record, Status

ENDED: tuple[Status, ...] = ("superseded", "closed")


def stated_at(record: Record) -> str | None:
    """Returns when it was decided, raised, proposed or turned down. Neither a repeat nor its end moves this."""
    taken = [change.at for change in record.history if change.status not in ENDED]
    return taken[-1] if taken else record.as_of


def changed_at(record: Record) -> str:
    """Returns when it took the status that it has, which a repeat does not move; empty if it is undated."""
    return (record.history[-1].at if record.history else record.as_of) or ""


def author(record: Record) -> str | None:
    """Returns the name of whoever stated it at that time, if the source gives one, as commits and threads do.

    The most telling quote may be somebody else's repeat, and an earlier one somebody else's proposal.
    """
    at = stated_at(record) or ""
    own = [citation for citation in record.evidence if citation.role == record.by and citation.purpose not in AFTERMATH]
    first = min(own, key=lambda c: ((c.at or "") < at, c.at or "", c.purpose == "proposes"), default=None)
    return first.author if first else None


def named(role: str, author: str | None, article: str = "") -> str:
    """Returns what to call a speaker. A bot keeps its role, since its name alone could be taken for a person's."""
    if not author:
        return article + role
    if role != "user" and author.startswith(f"{HOST} "):
        return article + author
    return author if role == "user" else f"{article}{role} ({author})"


def labelled_days(status: str, stated: str, last: str) -> list[str]:
    """Returns the day on which a record was stated, and with a label that of its last repeat or its end."""
    return [stated] if last == stated else [stated, f"{status if status in ENDED else 'last stated'} {last}"]


def attribution(record: Record) -> dict[str, str | None]:
    """Returns the fields that answers add to a record."""
    return {"stated_at": stated_at(record), "author": author(record)}
