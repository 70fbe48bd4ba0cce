"""The store owns its SQL. Read-only questions have theirs in search/ and notebooks/."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OWNERS = ("knowledge/store/", "search/", "notebooks/")
_STATEMENT = re.compile(
    r"\s*(SELECT\s|FROM \w|WITH \w+ AS|(INSERT|MERGE) INTO|DELETE FROM|UPDATE \S+ SET|(CREATE|ALTER|DROP) [A-Z]"
    r"|PRAGMA\s|ATTACH\s|(VACUUM|CHECKPOINT)$)"
)
_RUNS_SQL = {"execute", "executemany", "executescript", "sql", "tuples", "mapping", "column"}


def sql_lines(code):
    """Where a string starts as a statement does, or a method that takes SQL is called."""
    lines = set()
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Constant(str(text)) if _STATEMENT.match(text):
                lines.add(node.lineno)
            case ast.Call(ast.Attribute(attr=name)) if name in _RUNS_SQL:
                lines.add(node.lineno)
    return sorted(lines)


def test_no_sql_sits_outside_its_owners():
    files = [file for package in ROOT.glob("*/__init__.py") for file in package.parent.rglob("*.py")]
    found = {file.relative_to(ROOT).as_posix(): sql_lines(file.read_bytes()) for file in files}
    assert found["knowledge/store/erasing.py"]
    assert {name: lines for name, lines in found.items() if lines and not name.startswith(OWNERS)} == {}


@pytest.mark.parametrize("code", ['q = f"SELECT {a} FROM b"', 'store.rows("FROM turns")', "store.execute(query)"])
def test_sql_is_noticed(code):
    assert sql_lines(code) == [1]
