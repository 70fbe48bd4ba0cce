"""One search over records and turns."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from starlette.responses import Response

from ....knowledge.errors import UsageError
from ....search.retrieval.record_search import RecordFilter, search_records
from ....search.retrieval.turn_search import TurnFilter, search_turns
from ..visit import Visit

LONGEST_QUERY = 1000  # characters
_FIRST, _MORE = 8, 50


def results(visit: Visit) -> Response:
    query, more, today = visit.text("q"), visit.text("more"), datetime.now(UTC).date()
    if len(query) > LONGEST_QUERY:
        raise UsageError(f"A search may have {LONGEST_QUERY:,} characters at most.")
    catalog, limit = visit.catalog, _MORE if more else _FIRST
    projects = [visit.project] if visit.project else catalog.projects
    among = RecordFilter(projects, include_superseded=True)
    with ThreadPoolExecutor(1) as pool:  # both spend their time in DuckDB and NumPy, so they can overlap
        finding = (
            pool.submit(search_records, catalog, query, among, limit, today) if query and more != "turns" else None
        )
        turns = (
            search_turns(catalog, query, TurnFilter(projects), limit, today) if query and more != "records" else None
        )
    records = finding and finding.result()
    corrected = (visit.standing.by_id.get(record.id) for record in (records.results if records else ()))
    return visit.page(
        "search.html",
        "search",
        query=query,
        limit=limit,
        records=records and [record for record in corrected if record],
        turns=turns and turns.results,
        remarks=dict.fromkeys(warning for found in (records, turns) if found for warning in found.warnings),
        hint=next((found.hint for found in (records, turns) if found), None),
        shown=visit.shown,
    )
