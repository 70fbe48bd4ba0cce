"""A notebook's only way to the data."""

import polars as pl

from ..knowledge.errors import OnrecordError
from ..knowledge.home import Home
from ..knowledge.store.snapshots import read_snapshot


def query(sql: str, **parameters: object) -> pl.DataFrame:
    """Runs SQL on the current snapshot of ONRECORD_HOME; `$name` is a parameter.

    The snapshot is closed again at once, since Windows would not let a run remove an open one.
    """
    with read_snapshot(Home.find()) as snapshot, snapshot.cursor() as cursor:
        return pl.DataFrame(cursor.sql(sql, params=parameters))


def projects() -> list[str]:
    """Raises OnrecordError if there is nothing to show."""
    names = query("SELECT DISTINCT project FROM report.conversations ORDER BY lower(project), project")["project"]
    if names.is_empty():
        raise OnrecordError(f"Nothing is stored in {Home.find().path} yet. Start with `onrecord run PATH`.")
    return names.to_list()
