"""The Great Expectations suites. Importing this takes seconds, so it waits until there is something new to check."""

# The library re-exports its classes without declaring so.
# pyright: reportPrivateImportUsage=false

from collections.abc import Mapping, Sequence
from typing import get_args

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.expectation import Expectation

from ...knowledge.conversation import Role
from ...knowledge.records import STATUSES
from ...knowledge.store.database import Row


def _suites(ids: list[str]) -> dict[str, list[Expectation]]:
    standings = [f"{kind} {status}" for kind, statuses in STATUSES.items() for status in statuses]
    return {
        "cited": [
            gxe.ExpectColumnValuesToBeBetween(column="quotes", min_value=1),
            gxe.ExpectColumnValuesToMatchRegex(column="id", regex=r"^[a-z]-[0-9a-f]{10}$"),
            gxe.ExpectColumnValuesToBeInSet(column="standing", value_set=standings),
            gxe.ExpectColumnValuesToBeInSet(column="by", value_set=list(get_args(Role))),
            gxe.ExpectColumnValuesToMatchRegex(column="as_of", regex=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"),
            gxe.ExpectColumnValuesToBeBetween(column="confidence", min_value=0, max_value=1),
        ],
        "quotes": [
            gxe.ExpectColumnValuesToBeBetween(column="start", min_value=0),
            gxe.ExpectColumnPairValuesAToBeGreaterThanB(column_A="end", column_B="start"),
            gxe.ExpectColumnPairValuesToBeEqual(column_A="cited_turn", column_B="stored_turn"),
            gxe.ExpectColumnPairValuesToBeEqual(column_A="cited", column_B="stored"),
        ],
        "private": [gxe.ExpectColumnValuesToBeBetween(column="masked", max_value=0)],
        "supersession": [
            gxe.ExpectColumnValuesToBeInSet(column="successor", value_set=ids),
            gxe.ExpectColumnValuesToNotBeNull(column="last"),
        ],
        "counts": [gxe.ExpectColumnPairValuesAToBeGreaterThanB(column_A="now", column_B="least", or_equal=True)],
    }


def validate(tables: Mapping[str, Sequence[Row]]) -> dict[str, list[str]]:
    """Returns, for each suite, the subjects of the rows that fail it."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source = context.data_sources.add_pandas("store")
    failing: dict[str, list[str]] = {}
    for name, expected in _suites([row["id"] for row in tables["cited"] if not row["waits"]]).items():
        rows, subjects = tables[name], list[str]()
        if rows:
            whole = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
            batch = whole.get_batch({"dataframe": pd.DataFrame(rows).drop(columns="subject", errors="ignore")})
            verdict = batch.validate(gx.ExpectationSuite(name, expected), result_format="COMPLETE")
            for result in (result for result in verdict.results if not result.success):
                positions = result.result.get("unexpected_index_list") or []
                named = [rows[n].get("subject") or f"record {rows[n]['id']}" for n in positions]
                subjects += named or ["the check itself, which could not be made"]
        failing[name] = list(dict.fromkeys(subjects))
    return failing
