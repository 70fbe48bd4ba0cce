import os
import shutil
from contextlib import closing

import duckdb
import pytest
import shortcuts
from filelock import FileLock
from support import onrecord

from onrecord.knowledge.home import Home
from onrecord.knowledge.store.snapshot import current_path


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    """Shared, also between pytest's workers, so a test that changes it works on a copy."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder, whole = shared / "notebooks-demo", shared / "notebooks-demo.whole"
    with FileLock(shared / "notebooks-demo.lock"), shortcuts.taken():
        if not whole.exists():
            onrecord("demo", "--dir", folder)
            whole.touch()
    return Home.find(folder / "home")


@pytest.fixture(scope="session")
def views_only(demo_home, tmp_path_factory):
    """The demo's snapshot with nothing in it but the views' rows, so that any other read fails."""
    home = Home(tmp_path_factory.mktemp("views-only"))
    shutil.copytree(demo_home.snapshots, home.snapshots)
    listing = "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_type = ?"
    with closing(duckdb.connect(current_path(home))) as database:
        for (view,) in database.execute(listing, ["report", "VIEW"]).fetchall():
            database.execute(
                f"""CREATE TABLE report.kept AS FROM report.{view}; DROP VIEW report.{view};
                    ALTER TABLE report.kept RENAME TO {view}"""
            ).fetchall()
        for (table,) in database.execute(listing, ["main", "BASE TABLE"]).fetchall():
            if table not in ("migrations", "state"):
                database.execute(f"DROP TABLE main.{table}").fetchall()
    return home


@pytest.fixture
def demo(views_only, home):
    """Makes it this test's home, and returns a function that changes its rows."""
    shutil.copytree(views_only.snapshots, home.snapshots)

    def change(sql):
        with closing(duckdb.connect(current_path(home))) as database:
            database.execute(sql).fetchall()

    return change


@pytest.fixture
def folds(monkeypatch):
    """What each fold on the page would load when it is clicked, in their order. Calling one may add more."""
    import marimo as mo

    loaders = []
    monkeypatch.setattr(mo, "lazy", lambda load, **_: (loaders.append(load), mo.Html(""))[1])
    return loaders
