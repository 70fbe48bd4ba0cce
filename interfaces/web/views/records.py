"""The list of records, and one record's page."""

from datetime import UTC, datetime, timedelta

from starlette.responses import Response

from ....knowledge.errors import UsageError
from ....search.browsing import chats
from ....search.browsing import records as browsing
from ...choices import offers
from ..visit import NotFoundError, Visit


def listing(visit: Visit) -> Response:
    records = visit.standing.records
    wanted = {name: value for name in browsing.FACETS if (value := visit.given.get(name))}
    since, until = visit.day("since"), visit.day("until")
    if since and until and since > until:
        raise UsageError("The first day comes after the last.")
    found = browsing.filtered(records, wanted, since, until)
    by_importance = visit.text("order") == "importance"
    found.sort(key=(lambda record: record.importance) if by_importance else browsing.settled_at, reverse=True)
    today = datetime.now(UTC).date()
    end_of_last = today.replace(day=1) - timedelta(days=1)
    periods = {"This month": (today.replace(day=1), None), "Last month": (end_of_last.replace(day=1), end_of_last)}
    return visit.page(
        "records.html",
        "records",
        paged=visit.paged(found),
        facets=browsing.choices(records),
        wanted=wanted,
        periods=periods,
        narrowed=bool(wanted or since or until),
        shown=visit.shown,
    )


def one(visit: Visit) -> Response:
    try:
        record = visit.desk.look_up(visit.catalog, visit.text("id"))
    except UsageError as error:
        raise NotFoundError(str(error)) from None
    standing, waits = visit.desk.standing(visit.catalog, record.project), visit.desk.waits(visit.catalog, record)
    commits = dict.fromkeys([record.sha, *record.linked("implemented_by"), *record.landed_in])
    headers = chats.headers(visit.catalog)
    return visit.page(
        "record.html",
        "records",
        project=record.project,
        address=visit.here(id=record.id),
        record=record,
        waits=waits,
        shown=record.id in visit.desk.shown(visit.catalog, record.project),
        story=browsing.story(record, standing.by_id),
        commits=[headers[id] for id in commits if id in headers],
        removed=headers.get(record.removed_in or ""),
        offers=list(offers(record, waits)),
        alike=visit.desk.look_alikes(visit.catalog, record),
        corrections=[c for c in visit.desk.log(visit.catalog) if record.id in {target.id for target in c.targets}],
    )
