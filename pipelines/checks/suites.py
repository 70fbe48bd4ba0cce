"""The Great Expectations suites. Importing this takes seconds, so it waits until there is something new to check."""

# The library re-exports its classes without declaring so.
# pyright: reportPrivateImportUsage=false

from collections.abc import Mapping, Sequence

import great_expectations as gx
import pandas as pd
from great_expectations import expectations
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.expectation import Expectation

from ...knowledge.store.database import Row


def _suites() -> dict[str, list[Expectation]]:
    return {
        "cited": [expectations.ExpectColumnValuesToBeBetween(column="quotes", min_value=1)],
        "quotes": [
            expectations.ExpectColumnPairValuesToBeEqual(column_A="cited", column_B="stored", ignore_row_if="neither")
        ],
        "private": [expectations.ExpectColumnValuesToBeInSet(column="clean", value_set=[True])],
        "supersession": [
            expectations.ExpectColumnValuesToBeInSet(column="successor_exists", value_set=[True]),
            expectations.ExpectColumnValuesToNotBeNull(column="last"),
        ],
        "counts": [
            expectations.ExpectColumnPairValuesAToBeGreaterThanB(column_A="now", column_B="least", or_equal=True)
        ],
    }


def validate(tables: Mapping[str, Sequence[Row]]) -> dict[str, list[str]]:
    """For each suite, the subjects of the rows that fail it."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source = context.data_sources.add_pandas("store")
    failing: dict[str, list[str]] = {}
    for name, expected in _suites().items():
        rows, subjects = tables[name], list[str]()
        if rows:
            whole = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
            batch = whole.get_batch({"dataframe": pd.DataFrame(rows).drop(columns="subject")})
            verdict = batch.validate(gx.ExpectationSuite(name, expected), result_format="COMPLETE")
            for result in (result for result in verdict.results if not result.success):
                positions = result.result.get("unexpected_index_list") or []
                subjects += [rows[n]["subject"] for n in positions] or ["the check itself, which could not be made"]
        failing[name] = list(dict.fromkeys(subjects))
    return failing
