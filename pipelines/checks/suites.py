"""The Great Expectations suites. Importing this takes seconds, so a small change that is plainly sound goes without."""

# The library re-exports its classes without declaring so.
# pyright: reportPrivateImportUsage=false

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig

from .rules import Tables, rules


def validate(tables: Tables) -> dict[str, list[str]]:
    """Returns, for each suite, the subjects of the rows that fail it."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source = context.data_sources.add_pandas("store")
    failing: dict[str, list[str]] = {}
    for name, own in rules(tables).items():
        expected = [getattr(gxe, rule.expectation)(**rule.arguments) for rule in own]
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
