"""Small builders that tests of every area share."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from onrecord.interfaces.cli import main
from onrecord.knowledge import programs
from onrecord.knowledge.conversation import Conversation, Turn
from onrecord.text.times import iso

# The real command, for tests that need a process of its own.
COMMAND = [sys.executable, "-c", "import sys; from onrecord.interfaces.cli import main; sys.exit(main())"]


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def onrecord(*arguments, expect=0):
    """Runs the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    assert status == expect, err.getvalue()
    return Result(status, out.getvalue(), err.getvalue())


def _minute(day, n):
    return iso(datetime.fromisoformat(day) + timedelta(hours=9, minutes=n))


def conversation(*texts, id="chat-1", day="2026-03-02", title="A chat", source="claude_ai", **fields):
    """Texts alternate between user and assistant. A `(role, text)` or `(role, text, act)` sets them outright."""
    turns = []
    for n, said in enumerate(texts):
        role, text, *act = said if isinstance(said, tuple) else ("assistant" if n % 2 else "user", said)
        turns.append(Turn(f"{id}-m{n}", role, text, _minute(day, n), act=act[0] if act else "speech"))
    fields = {"started_at": _minute(day, 0), "updated_at": _minute(day, len(texts)), **fields}
    return Conversation(id, source, title, tuple(turns), **fields)


def write_export(folder, *conversations):
    """Saves conversations as a Claude.ai export and returns its path."""
    chats = [
        {
            "uuid": chat.id,
            "name": chat.title,
            "created_at": chat.started_at,
            "updated_at": chat.updated_at,
            "chat_messages": [
                {
                    "uuid": t.anchor,
                    "sender": "human" if t.role == "user" else t.role,
                    "text": t.text,
                    "created_at": t.at,
                }
                for t in chat.turns
            ],
        }
        for chat in conversations
    ]
    path = Path(folder) / "conversations.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(chats), encoding="utf-8")
    return path


def git(repository, *arguments, day="2026-03-02"):
    if not programs.find("git"):
        pytest.skip("git is not installed")
    moment = f"{day}T12:00:00Z"
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    environment = {**os.environ, "GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
    command = ["git", "-C", str(repository), *identity, *arguments]
    return subprocess.run(command, env=environment, check=True, capture_output=True, encoding="utf-8").stdout.strip()


def commit(repository, message, files=None, day="2026-03-02"):
    """Commits `files` (path to text), making the repository if need be, and returns the commit's hash."""
    repository = Path(repository)
    if not (repository / ".git").exists():
        repository.mkdir(parents=True, exist_ok=True)
        git(repository, "init", "-q", "-b", "main")
    for name, text in (files or {}).items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text, encoding="utf-8", newline="\n")  # the same hashes on every system
    git(repository, "add", "-A")
    git(repository, "commit", "-q", "--allow-empty", "-m", message, day=day)
    return git(repository, "rev-parse", "HEAD")


def contents(folder):
    """Every file below a folder, as bytes."""
    return {path: path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}
