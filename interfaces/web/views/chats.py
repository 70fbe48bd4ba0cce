"""The list of chats, filing them in bulk, and reading one."""

from starlette.responses import Response

from ....search.browsing import chats
from ..visit import NotFoundError, Visit
from .review import onward

_TURNS, _BEFORE, _LEAD = 20, 2, 3000  # turns on a page, turns before the asked one, characters before its mark


def listing(visit: Visit) -> Response:
    moving, words = visit.desk.moving(), visit.text("q").casefold().split()
    rows = [
        row | {"project": to.project, "reason": "being moved"} if (to := moving.get(row["id"])) else row
        for row in chats.chats(visit.catalog)
    ]
    rows = [row for row in rows if visit.project in (None, row["project"])]
    rows = [row for row in rows if all(word in f"{row['title']} {row['opening']}".casefold() for word in words)]
    return visit.page("chats.html", "chats", paged=visit.paged(rows, 100))


def move(visit: Visit) -> Response:
    return onward(visit, visit.desk.move(visit.given.getlist("chat"), visit.text("to")).id)


def one(visit: Visit) -> Response:
    """`turn` is shown at length, from `offset` or from just before `start`. `from` is the page's first turn."""
    header = chats.headers(visit.catalog).get(visit.given.get("id", ""))
    if not header:
        raise NotFoundError("No conversation has this id. It may have been forgotten.")
    asked, start, end = (visit.number(name) for name in ("turn", "start", "end"))
    first, offset = visit.number("from"), visit.number("offset")
    if max(asked or 0, first or 0) >= max(header["turns"], 1):
        raise NotFoundError(f"This conversation has {header['turns']:,} turns, numbered from 0.")
    if first is None:
        first = max((asked or 0) - _BEFORE, 0)
    if offset is None:
        offset = 0 if (end or 0) <= chats.WINDOW else max((start or 0) - _LEAD, 0)
    turns = chats.stretch(visit.catalog, header["id"], range(first, first + _TURNS), asked, offset)
    records = visit.desk.standing(visit.catalog, header["project"]).records
    citing: dict[int, dict[str, object]] = {}
    for record in records:
        for citation in record.evidence:
            if citation.conversation_id == header["id"]:
                citing.setdefault(citation.turn, {})[record.id] = record
    return visit.page(
        "conversation.html",
        "chats",
        project=header["project"],
        header=header,
        turns=turns,
        asked=asked,
        quoted=(start - offset, end - offset) if start is not None and end and not visit.text("q") else None,
        found=start is not None and start - offset,
        citing=citing,
        window=chats.WINDOW,
        earlier=max(first - _TURNS, 0) if first else None,
        later=first + _TURNS if first + _TURNS < header["turns"] else None,
    )
