"""The one seam by which tests of other things spare a run what costs most. conftest.py says which tests take it.

Every stage runs, in its order and behind the gate. Three things differ:
- The stages are called in turn, not by Dagster.
- Rows that plainly meet the expectations are not shown to Great Expectations, even on a first run. Any doubt goes to
  it, so a run that makes a bad record still fails.
- A new store is a copy of an empty one that the real migrations made.
"""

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
from onrecord.pipelines.checks.rules import plainly_sound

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
