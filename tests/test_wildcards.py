"""Windows' shells expand nothing, so onrecord does, in paths only."""

import os
import sys
from pathlib import Path
from typing import Annotated

import pytest
import typer

from onrecord.interfaces import app, wildcards
from onrecord.interfaces.commands import chosen_home, recover
from onrecord.interfaces.options import PathsArgument


@pytest.fixture
def typed(monkeypatch):
    """Returns what a command is given for these words of the process's own command line."""
    given = []

    def command(paths: PathsArgument = None, file: Annotated[str, typer.Option(metavar="NAME")] = ""):
        given.extend([paths, file, chosen_home.get()])

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["onrecord", "recover", *words])
        with pytest.raises(SystemExit):
            app.run(None)
        return given

    monkeypatch.setattr(wildcards, "WINDOWS", True)
    monkeypatch.setattr(recover, "recover", command)
    for name in ("a.zip", "b.zip", "[a].zip", "$KEPT"):
        Path(name).touch()
    return run


@pytest.mark.parametrize("text", ["*.zip", "pa$$word", "100%%", "$PATH", "~"])
def test_text_stays_as_it_was_typed(typed, text):
    assert typed("--file", text)[1] == text


def test_paths_are_expanded(typed, monkeypatch):
    monkeypatch.setitem(os.environ, "KEPT", "elsewhere")
    paths, _, home = typed("?.zip", "[a]*", "$KEPT", "$KEPT/x", "none*", "--home", "~/state")
    assert paths == [*map(Path, ("a.zip", "b.zip", "[a].zip", "$KEPT", "elsewhere/x", "none*"))]
    assert home == Path.home() / "state"
