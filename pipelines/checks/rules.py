"""What the data checks expect of each column, as data, and a quick reading of it that needs no Great Expectations."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from ...knowledge.conversation import Role
from ...knowledge.records import STATUSES
from ...knowledge.store.database import Row

Tables = Mapping[str, Sequence[Row]]


class Rule(NamedTuple):
    expectation: str  # the name of its class in Great Expectations
    arguments: dict[str, Any]
    holds: Callable[[Row], object]  # the same for one row


def rules(tables: Tables) -> dict[str, list[Rule]]:
    standings = [f"{kind} {status}" for kind, statuses in STATUSES.items() for status in statuses]
    return {
        "cited": [
            _between("quotes", min_value=1),
            _matches("id", r"^[a-z]-[0-9a-f]{10}$"),
            _among("standing", standings),
            _among("by", list(get_args(Role))),
            _matches("as_of", r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"),
            _between("confidence", min_value=0, max_value=1),
        ],
        "quotes": [
            _between("start", min_value=0),
            _greater("end", "start"),
            _equal("cited_turn", "stored_turn"),
            _equal("cited", "stored"),
        ],
        "private": [_between("masked", max_value=0)],
        "supersession": [
            _among("successor", [row["id"] for row in tables["cited"] if not row["waits"]]),
            Rule("ExpectColumnValuesToNotBeNull", {"column": "last"}, lambda row: row["last"] is not None),
        ],
        "counts": [_greater("now", "least", or_equal=True)],
    }


def plainly_sound(tables: Tables) -> bool:
    """Says whether every row meets every rule beyond doubt. Only Great Expectations says that one fails, and why."""
    try:
        return all(rule.holds(row) for name, own in rules(tables).items() for rule in own for row in tables[name])
    except TypeError:  # a value is missing
        return False


def _between(column: str, **bounds: int) -> Rule:
    least, most = bounds.get("min_value", -float("inf")), bounds.get("max_value", float("inf"))
    return Rule("ExpectColumnValuesToBeBetween", {"column": column, **bounds}, lambda row: least <= row[column] <= most)


def _matches(column: str, regex: str) -> Rule:
    """An undated record has no time, which Great Expectations passes over too."""
    arguments = {"column": column, "regex": regex}
    return Rule("ExpectColumnValuesToMatchRegex", arguments, lambda r: r[column] is None or re.search(regex, r[column]))


def _among(column: str, values: list[str]) -> Rule:
    known = set(values)
    return Rule("ExpectColumnValuesToBeInSet", {"column": column, "value_set": values}, lambda r: r[column] in known)


def _greater(a: str, b: str, or_equal: bool = False) -> Rule:
    arguments = {"column_A": a, "column_B": b, "or_equal": or_equal}
    return Rule(
        "ExpectColumnPairValuesAToBeGreaterThanB", arguments, lambda r: r[a] >= r[b] if or_equal else r[a] > r[b]
    )


def _equal(a: str, b: str) -> Rule:
    arguments = {"column_A": a, "column_B": b}
    return Rule("ExpectColumnPairValuesToBeEqual", arguments, lambda row: row[a] is not None and row[a] == row[b])
