"""What was masked, so that the owner knows which password to change."""

from collections import Counter

from starlette.responses import Response

from ....search.browsing.masked import masked
from ..visit import Visit


def listing(visit: Visit) -> Response:
    rows, kind = [row for row in masked(visit.catalog) if visit.project in (None, row["project"])], visit.text("kind")
    return visit.page(
        "masked.html",
        "masked",
        kinds=Counter(row["kind"] for row in rows),
        credentials=len({row["tag"] for row in rows if row["credential"]}),
        paged=visit.paged([row for row in rows if kind in ("", row["kind"])], 30),
    )
