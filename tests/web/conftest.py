"""One small home, and a client of the web app whose runs are started by the test."""

import html
import json
import re
from contextlib import closing

import pytest
from planting import chat, store
from starlette.testclient import TestClient
from support import commit, onrecord

from onrecord.interfaces.web.access import Access
from onrecord.interfaces.web.app import application
from onrecord.interfaces.web.follower import Follower
from onrecord.pipelines.session import open_session
from onrecord.search.library import Library

HOSTILE = '<img src=x onerror="document.title=1">'
PASSWORD = "Tr0ub4dor" + "&3-lantern"
SCRIPT = "".join(f"print('step {n} of the nightly import')\n" for n in range(30))


def _log(folder, repository):
    """A Claude Code log that writes two files and prints a password."""
    calls = [
        ("Write", {"file_path": f"{repository}/importer.py", "content": SCRIPT + "print('new')\n"}, "ok"),
        ("Write", {"file_path": f"{repository}/notes/lost é.py", "content": f"{SCRIPT.upper()}# {HOSTILE}\n"}, "ok"),
        ("Bash", {"command": "cat .env"}, f"MAIL_HOST=mail\nMAIL_PASSWORD={PASSWORD}"),
    ]
    messages = [("user", "Write the importer."), ("assistant", [{"type": "text", "text": "Writing it."}])]
    for n, (name, given, output) in enumerate(calls):
        messages.append(("assistant", [{"type": "tool_use", "id": f"c{n}", "name": name, "input": given}]))
        messages.append(("user", [{"type": "tool_result", "tool_use_id": f"c{n}", "content": output}]))
    common = {"sessionId": "log-1", "cwd": str(repository), "timestamp": "2026-03-03T10:00:00Z"}
    lines = [
        common | {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None} | {"message": message}
        for n, (role, content) in enumerate(messages)
        for message in [{"role": role, "content": content}]
    ]
    (folder / "log-1.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return folder / "log-1.jsonl"


@pytest.fixture
def stored(home, once, tmp_path):
    def build():
        commit(tmp_path / "shop", "Add the importer", {"importer.py": f"{SCRIPT}PASSWORD = '{PASSWORD}'\n"})
        with open_session(home) as run:
            store(
                run,
                chat("Use SendGrid for receipts.", n=0),
                chat("Switch receipts to Postmark.", n=10),
                chat("Use Postgres for the ledger.", n=11),
                chat("assistant| I switched the ledger to MongoDB.", n=12),
                chat("talk| Hello.", f"{'Some filler. ' * 2000}«Keep 🌍 invoices in Hugo.» Thanks.", n=13),
                chat(f"requirement| Labels must show {HOSTILE} as it is.", n=14, title=HOSTILE),
                chat("open_question| Who signs off refunds?", n=15),
                chat("unsure| Maybe bundle with Vite.", n=16),
                *(
                    chat(f"Plant {crop} in May.", n=20 + n, project="unassigned")
                    for n, crop in enumerate(["kale", "rye"])
                ),
            )
        onrecord("run", tmp_path / "shop", _log(tmp_path, tmp_path / "shop"), "--out", tmp_path / "pages")
        return {row["statement"]: row["id"] for row in onrecord("review", "list", "--json").rows} | {
            row["statement"]: row["id"] for row in onrecord("export", "records").rows
        }

    ids = once(build)
    return lambda word: next(id for statement, id in ids.items() if word in statement)


class Site(TestClient):
    def __init__(self, home):
        self.access, self.follower = Access(), Follower(Library(home), self._apply)
        super().__init__(application(self.follower, self.access), base_url="http://127.0.0.1:8760")
        self.get("/state", params={"token": self.access.token})

    @staticmethod
    def _apply(home):
        onrecord("review", "apply", "--home", home.path)

    def page(self, path, expect=200, **query):
        """Returns the page's own part, without the frame."""
        response = self.get(path, params=query or None)
        assert response.status_code == expect, response.text
        return response.text.partition("<main")[2].partition("</main>")[0]

    def submit(self, path, expect=303, **fields):
        response = self.post(path, data={"key": self.access.form_key} | fields, follow_redirects=False)
        assert response.status_code == expect, response.text
        return response.headers.get("location") or response.text

    def follow(self, page, pattern):
        """Opens the first link whose address fits."""
        return self.page(next(a for a in map(html.unescape, re.findall('href="(.*?)"', page)) if re.search(pattern, a)))


@pytest.fixture
def site(home, monkeypatch):
    monkeypatch.setenv("ONRECORD_DEBUG", "1")
    site = Site(home)
    with closing(site.follower.desk.library):
        yield site


@pytest.fixture
def samples():
    return {"hostile": HOSTILE, "password": PASSWORD, "script": SCRIPT}
