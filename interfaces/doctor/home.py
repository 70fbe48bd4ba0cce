"""Checks the home and the sources that its settings name."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...knowledge import programs
from ...knowledge.home import Home
from ...knowledge.store.snapshot import current_path, read_snapshot
from ...knowledge.store.working import is_in_use
from ...pipelines.ingest.inputs import changed, paths_in
from ...renderers.page import count
from ...search.questions import overview
from . import Finding


def check_home(home: Home) -> Iterator[Finding]:
    nearest = next(path for path in (home.path, *home.path.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        yield Finding(
            "fault", "home", f"{home.path} is not a folder that you can write to. Choose another with --home."
        )
    elif not home.store_file.exists():
        yield Finding("note", "home", f"Nothing is stored in {home.path} yet. Start with `onrecord init`.")
    else:
        home.key  # noqa: B018 - it raises if the key is missing or damaged
        if is_in_use(home):
            yield Finding("note", "home", "A run is going on.")
        if not current_path(home):
            yield Finding("note", "home", f"No run has ended in {home.path} yet. `onrecord run` goes on.")
            return
        with read_snapshot(home) as snapshot:
            projects = overview.projects(snapshot)
        records = count(sum(project.records for project in projects), "record")
        yield Finding("ok", "home", f"{home.path} holds {records} in {count(len(projects), 'project')}.")


def check_sources(home: Home) -> Iterator[Finding]:
    if not programs.find("git"):
        yield Finding("note", "sources", "git is not on PATH, so no repository can be read.")
    if not (paths := paths_in(home.settings)):
        yield Finding("note", "sources", "onrecord.toml names none, so a run needs a PATH. `onrecord init` finds them.")
    for path in paths:
        if not os.access(path, os.R_OK):
            yield Finding("fault", "sources", f"{path} is gone or cannot be read. Mend it in {home.settings_file}.")
        else:
            yield Finding("ok", "sources", f"{path}{_news(home, path)}")


def _news(home: Home, path: Path) -> str:
    if not current_path(home):
        return " has not been read yet."
    with read_snapshot(home) as snapshot:
        return " has something new for the next run." if any(changed(home.key, snapshot, [path])) else " is read."
