"""The one seam by which tests of other things spare a run what costs most. conftest.py says which tests take it.

Every stage runs, in its order and behind the gate. Three things differ:
- The stages are called in turn, not by Dagster.
- Rows that plainly meet the expectations are not shown to Great Expectations. Any doubt goes to it, so a run that
  makes a bad record still fails.
- A new store is a copy of an empty one that the real migrations made.
"""

import operator
import re
import sys
import tempfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import pytest

from onrecord.knowledge.store import working
from onrecord.knowledge.store.migrations import migrate
from onrecord.pipelines import stages, workers
from onrecord.pipelines.checks import gate

_connect, _validate = working._connect, gate._validate


@contextmanager
def taken():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "onrecord.pipelines.dagster.materialize", sys.modules[__name__])
        patch.setattr(gate, "_validate", _validate_if_in_doubt)
        patch.setattr(working, "_connect", _connect_to_a_copy)
        patch.setattr(workers, "MOST_PROCESSES", 1)  # as the fixture `home` does, which a wider fixture cannot use
        yield


def remember_verdicts(monkeypatch):
    """For a test on the real path that has the same rows checked again and again: they are judged the first time."""
    verdicts = {}

    def validate(tables):
        if (key := repr(tables)) not in verdicts:
            verdicts[key] = list(_validate(tables))
        return verdicts[key]

    monkeypatch.setattr(gate, "_validate", validate)


# What `run_stages` imports from the module that this one stands in for.
materialize = stages.run_directly


def _validate_if_in_doubt(tables):
    return [(name, []) for name in tables] if plainly_sound(tables) else _validate(tables)


def plainly_sound(tables):
    """Reads the product's own suites. A kind of expectation that is not known here is a doubt."""
    from onrecord.pipelines.checks.suites import _suites

    suites = _suites([row["id"] for row in tables["cited"] if not row["waits"]])
    try:
        return all(_meets(row, e) for name, expected in suites.items() for e in expected for row in tables[name])
    except (KeyError, TypeError):
        return False


def _meets(row, e):
    match type(e).__name__:
        case "ExpectColumnValuesToBeBetween" if not (e.strict_min or e.strict_max):
            value = row[e.column]
            return (e.min_value is None or value >= e.min_value) and (e.max_value is None or value <= e.max_value)
        case "ExpectColumnValuesToMatchRegex":
            return re.search(e.regex, row[e.column])
        case "ExpectColumnValuesToBeInSet":
            return row[e.column] in e.value_set
        case "ExpectColumnValuesToNotBeNull":
            return row[e.column] is not None
        case "ExpectColumnPairValuesAToBeGreaterThanB":
            return (operator.ge if e.or_equal else operator.gt)(row[e.column_A], row[e.column_B])
        case "ExpectColumnPairValuesToBeEqual":
            return row[e.column_A] == row[e.column_B]
    return False


@cache
def _empty_store():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.duckdb")
        with closing(_connect(path)) as connection:
            migrate(connection)
        return path.read_bytes()


def _connect_to_a_copy(path):
    if path.exists():
        return _connect(path)
    path.write_bytes(_empty_store())
    connection = _connect(path)
    connection.execute("UPDATE state SET value = uuid()::VARCHAR WHERE key = 'revision'").fetchall()
    return connection
