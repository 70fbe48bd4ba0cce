"""Records and a repository for tests of the guard, with no run."""

from support import commit, conversation

from onrecord.extractors.citing import cite
from onrecord.knowledge.guarded import GUARD_FILE
from onrecord.knowledge.hashing import digest
from onrecord.knowledge.records import Record
from onrecord.renderers.guarded import render_guarded
from onrecord.renderers.page import Renderer
from onrecord.text.passages import split

BACKUPS = "Keep backups for 30 days"


def record(statement, **fields):
    chat = conversation(statement, day="2026-03-01")
    citation = cite(chat, 0, split(statement)[0])
    known = {"kind": "decision", "status": "accepted", "by": "user", "extractor": "offline", "confidence": 1}
    known |= {"id": f"d-{digest(statement, length=10)}", "project": "shop", "evidence": (citation,)}
    return Record(statement=statement, **(known | fields))


def page(*records):
    return {f"docs/shop/{GUARD_FILE}": render_guarded(records, Renderer("shop"))[GUARD_FILE]}


def shop(root, *records):
    """A repository as CI has it: the records are in its page, and there is no home."""
    records = records or [record(BACKUPS, rationale="The disk is small.")]
    commit(root, "Start", {"app.py": "import os\n\nBACKUP_DAYS = 30\n", **page(*records)})
    return root


def extend_backups(root, name="app.py"):
    (root / name).write_text("import os\n\nBACKUP_DAYS = 90\n", encoding="utf-8")
