"""Lays out the invented archive as a user would have it on disk."""

import json
import os
import shutil
from pathlib import Path

from ... import data
from ...knowledge import programs
from ...knowledge.errors import OnrecordError

_DATA = Path(data.__file__).parent
PROJECT = "toolshed"  # the one with a repository
_NOTICE = "INVENTED.txt"


def unpack(folder: Path) -> list[Path]:
    """Returns the paths to read. A folder that an earlier demo made is used again, and any other is left alone."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _NOTICE).exists():
        raise OnrecordError(f"{folder} already holds other files. Choose an empty folder with --dir.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _NOTICE).write_text("Everything in this folder is invented, and it can be deleted.\n", encoding="utf-8")
    chats, repository = folder / "chats", folder / PROJECT
    shutil.copytree(_DATA / "demo", chats, dirs_exist_ok=True)
    if not (git := programs.find("git")):
        return [chats]
    if not repository.exists():
        _make_repository(git, repository)
    return [chats, repository]


def _make_repository(program: Path, path: Path) -> None:
    path.mkdir()
    # The user's own git settings, such as signing and hooks, have no place in an invented history.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    plain |= {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}  # as git spells it on Windows too

    def git(*arguments: str, day: str = "2026-01-01") -> None:
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z")
        author = ("-c", "user.name=Demo", "-c", "user.email=demo@example.org")
        programs.run([program, *author, *arguments], cwd=path, env=plain | dates, check=True)

    git("init")
    for commit in json.loads((_DATA / "demo-history.json").read_text(encoding="utf-8")):
        for name, text in commit["files"].items():
            (path / name).write_bytes(text.encode())
        git("add", ".")
        git("commit", "-m", commit["message"], day=commit["date"])
