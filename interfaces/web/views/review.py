"""The inbox, the log of corrections, and the forms that make and take back a correction."""

from collections import Counter
from typing import get_args
from urllib.parse import parse_qsl

from starlette.responses import RedirectResponse, Response

from ....knowledge.corrections import Action
from ....knowledge.errors import UsageError
from ....knowledge.records import Citation, Record
from ....pipelines.review.queue import Group, Item
from ....search.browsing.records import by_turn
from ...choices import offers_for
from ..markup import url
from ..visit import Visit

GROUPS: dict[Group, str] = {
    "current": "On CURRENT.md",
    "approval": "Claimed approvals",
    "ruled_out": "Ruled out",
    "conflict": "Conflicts",
    "backwards": "Going back",
    "assumed": "Assistant’s choices",
    "pending": "Unsure",
}
_UPCOMING, _MOST_SKIPPED, _QUOTES = 5, 200, 4


def inbox(visit: Visit) -> Response:
    """Shows the record that `id` names, or else the first that `skip` does not."""
    standing, only = visit.standing, visit.text("only")
    if only and only not in get_args(Group):
        raise UsageError(f"Review has no such part. It has: {', '.join(get_args(Group))}.")
    queue = visit.desk.queue(visit.catalog, visit.project)
    skipped = [id for id in visit.text("skip").split(",") if id]
    own = [item for item in queue if not only or only in item.groups]
    items = [item for item in own if item.record.id not in skipped]
    asked = standing.by_id.get(visit.text("id"))
    item = asked and next((item for item in queue if item.record.id == asked.id), Item("unconfirmed", asked))
    item = item or next(iter(items), None)
    on_page = visit.desk.shown(visit.catalog, visit.project).values()
    values = {
        "item": item,
        "groups": GROUPS,
        "counts": Counter(group for item in queue for group in item.groups),
        "left": len(own),
        "on_page": len(on_page),
        "confirmed": sum(record.reviewed for record in on_page),
    }
    if item:
        record = item.record
        values |= {
            "address": visit.here(id=record.id),
            "skip": visit.here(id=None, skip=",".join([*skipped, record.id][-_MOST_SKIPPED:])),
            "back": visit.here(id=skipped[-1], skip=",".join(skipped[:-1])) if skipped else None,
            "offers": list(offers_for(item)),
            "alike": visit.desk.look_alikes(visit.catalog, record),
            "quotes": {one.id: by_turn(_telling(one)) for one in (record, item.other) if one},
            "upcoming": [other for other in items[: _UPCOMING + 1] if other is not item][:_UPCOMING],
        }
    return visit.page("review.html", "review", **values)


def _telling(record: Record) -> list[Citation]:
    """Returns its first quotes, and any on which its status rests."""
    deciding = ("accepts", "rejects", "supersedes")
    return [c for n, c in enumerate(record.evidence) if n < _QUOTES or c.purpose in deciding][: 2 * _QUOTES]


def log(visit: Visit) -> Response:
    own = [c for c in reversed(visit.desk.log(visit.catalog)) if visit.project in (None, c.project, c.to)]
    return visit.page("corrections.html", "corrections", paged=visit.paged(own), moves=visit.desk.bulk_moves()[::-1])


def correct(visit: Visit) -> Response:
    action = next((action for action in get_args(Action) if action == visit.text("action") != "add"), None)
    if action is None:
        raise UsageError("There is no such correction.")
    details = {name: visit.text(name) or None for name in ("text", "why", "to")}
    other = visit.text("other") or visit.text("alike") or None
    correction = visit.desk.correct(action, visit.text("id"), other=other, **details)
    if action == "merge" and correction.other and visit.text("next").startswith("/record"):
        return RedirectResponse(url("/record", id=correction.other.id, done=correction.id), 303)
    return onward(visit, correction.id)


def undo(visit: Visit) -> Response:
    filing = visit.desk.undo(visit.text("id"))
    if not (filing.before and visit.text("next").startswith("/review")):
        return onward(visit, filing.id)
    pair = [record.id for record in filing.before]  # a conflict is asked about under its later side
    queued = [item.record.id for item in visit.desk.queue(visit.catalog, filing.before[0].project)]
    return onward(visit, filing.id, id=next((id for id in pair if id in queued), pair[0]))


def apply(visit: Visit) -> Response:
    visit.follower.try_again()
    return onward(visit, None)


def onward(visit: Visit, done: str | None, **changes: str) -> Response:
    """Redirects to the form's `next`, which can only be a view of this site."""
    path, _, query = visit.text("next").partition("?")
    path = path if path.startswith("/") and path[1:].isalpha() else "/"
    return RedirectResponse(url(path, **dict(parse_qsl(query)) | changes | {"done": done}), 303)
