"""A notebook's only way to the data."""

import polars as pl

from ..knowledge.home import Home
from ..knowledge.store.snapshot import read_snapshot


def query(sql: str, **parameters: object) -> pl.DataFrame:
    """Runs SQL on the current snapshot of ONRECORD_HOME; `$name` is a parameter.

    The snapshot is closed again at once, since Windows would not let a run remove an open one.
    """
    with read_snapshot(Home.find()) as snapshot, snapshot.cursor() as cursor:
        return pl.DataFrame(cursor.sql(sql, params=parameters))
