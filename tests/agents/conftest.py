import os
import shutil
from pathlib import Path

import pytest
from loose_ends import configure
from support import commit


@pytest.fixture(autouse=True)
def no_agents(tmp_path, monkeypatch):
    """No agent of this machine's can be found, nor its settings."""
    for folder in ("bin", "user"):
        (tmp_path / folder).mkdir()
    folders = [tmp_path / "bin"]
    for name in ("sh", "bash", "git", "node", "env"):
        if (found := shutil.which(name)) and os.name == "nt":
            folders.append(Path(found).parent)  # it needs the files beside it, and PATH has no agent's folder by now
        elif found:
            (tmp_path / "bin" / name).symlink_to(found)
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    monkeypatch.setenv("HOME", str(tmp_path / "user"))


@pytest.fixture
def repo(home, tmp_path, no_agents):
    commit(tmp_path / "repo", "Start", {"src/a.py": ""})
    configure(home, f"[projects.shop]\nrepo = '{tmp_path / 'repo'}'\nout = 'docs/record'")
    return tmp_path / "repo"
