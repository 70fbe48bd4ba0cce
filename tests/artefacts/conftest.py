import pytest
from stored import run_steps
from support import commit, conversation

from onrecord.knowledge.conversation import Artefact
from onrecord.knowledge.home import Home
from onrecord.knowledge.store import artefacts
from onrecord.knowledge.store.snapshot import open_snapshot
from onrecord.pipelines import stages
from onrecord.renderers.project import render_project


class Project:
    """A project called shop, whose chats are given as values."""

    def __init__(self, home, repo):
        self.path, self.repo = home.path, repo

    @property
    def home(self):
        return Home(self.path)

    def with_repository(self, files=None):
        commit(self.repo, "Start", {"LICENSE": "Do as you like.\n", **(files or {})})
        self.home.create()
        self.home.settings_file.write_text(f"[projects.shop]\nrepo = '{self.repo}'\n", encoding="utf-8")

    def chat(self, files, id="chat-1", day="2026-03-02", source="claude_ai", **fields):
        """`files` is a list of artefacts, or a mapping from name to content."""
        if isinstance(files, dict):
            origin = "artifact" if source == "claude_ai" else "tool"
            files = [Artefact(name, origin, text, f"{id}-m1", f"{day}T09:01:00Z") for name, text in files.items()]
        chat = conversation("Make it.", "Here it is.", id=id, day=day, source=source, artefacts=tuple(files), **fields)
        return self.run(chat)

    def run(self, *chats):
        return run_steps(self.home, [stages.FILE_STATES], *chats)

    @property
    def rows(self):
        with open_snapshot(self.home) as snapshot:
            return {row["path"]: row for row in artefacts.export(snapshot, "shop")}

    @property
    def states(self):
        return {path: row["state"] for path, row in self.rows.items()}

    @property
    def page(self):
        with open_snapshot(self.home) as snapshot:
            return render_project(snapshot, "shop").get("LOST-ARTEFACTS.md")


@pytest.fixture
def shop(home, tmp_path):
    return Project(home, tmp_path / "shop")


@pytest.fixture
def text():
    """Makes a text of some length that has no phrase in common with one on another subject."""
    return lambda subject, lines=30: "".join(f"{subject}_{n} = {subject}({n}, {n * 7})\n" for n in range(lines))
