"""Which edits undo a record, which touch it, and which pass in silence."""

import pytest
from guarding import BACKUPS, record
from support import commit

from onrecord.knowledge.records import CodeSpan
from onrecord.search.guard.change import FileChange
from onrecord.search.guard.findings import findings
from onrecord.sources.git.repositories import open_repository

PLAIN = "def sell(crate):\n    price = crate.weight * rate\n    return charge(price)\n"
ROUNDED = PLAIN.replace("crate.weight * rate", "round_to_cents(crate.weight) * rate")
CHECKED = ROUNDED.replace("    return", "    refuse_bruised_fruit(crate, grader)\n    return")
QUEUE = "Use Postgres for the job queue, not Redis"
LOANS = "Use SQLite for the loan records"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    commit(root, "Start", {"till.py": PLAIN, "cache.py": "import memcache\n"})
    records = [
        record("Round weights to cents before pricing", sha=commit(root, "Round", {"till.py": ROUNDED})),
        record("Refuse bruised fruit at the till", sha=commit(root, "Refuse", {"till.py": CHECKED})),
    ]
    return open_repository(root), records


def levels(history, records, *files):
    found = findings(history[0], "HEAD", [FileChange(*file) for file in files], records)
    return [(one.level, one.record.statement) for one in found if one.shown]


@pytest.mark.parametrize(
    ("statement", "before", "after", "level"),
    [
        (BACKUPS, "BACKUP_DAYS = 30", "BACKUP_DAYS = 90", "undoes"),
        (BACKUPS, "BACKUP_DAYS = 90", "BACKUP_DAYS = 30", "touches"),
        (BACKUPS, "BACKUP_DAYS = 30\n\n\n\nLOG_DAYS = 30", "BACKUP_DAYS = 30\n\n\n\nLOG_DAYS = 60", "touches"),
        (BACKUPS, "PAGE_SIZE = 30", "PAGE_SIZE = 90", None),
        (BACKUPS, "BACKUP_DAYS = 30\r\n", "BACKUP_DAYS   =  30\n", None),
        (QUEUE, "", "import redis", "undoes"),
        (QUEUE, "", "# redis lost jobs", None),
        (QUEUE, "", 'hint = "do not use redis here"', "touches"),
        (LOANS, "import sqlite3", "import pymongo", "undoes"),
        (LOANS, "import sqlite3", "import sqlite3\nimport json", None),
        ("Cache pages in Redis instead of Memcached", "", "import memcache", "touches"),
        ("Make the export format csv instead of xml", 'export_format = "csv"', 'export_format = "xml"', "undoes"),
        (
            "Disable the response cache for admins",
            "ADMIN_RESPONSE_CACHE = False",
            "ADMIN_RESPONSE_CACHE = True",
            "undoes",
        ),
        (
            "Disable the response cache for admins",
            "ADMIN_RESPONSE_CACHE = True",
            "ADMIN_RESPONSE_CACHE = False",
            "touches",
        ),
        ("Sign links with `url_signer`", "link = url_signer(link)", "link = str(link)", "undoes"),
        ("Sign links with `url_signer`", "def url_signer(link):", "def link_seal(link):", "touches"),
    ],
)
def test_a_record_with_no_code_goes_by_its_words(history, statement, before, after, level):
    found = [found for found, _ in levels(history, [record(statement)], ("app.py", before, after))]
    assert found == [level] * bool(level)


def test_what_was_turned_down_or_replaced_may_not_come_back(history):
    change = ("jobs.py", "", "from celery import Celery")
    assert levels(history, [record("Use Celery for jobs", status="rejected")], change)[0][0] == "undoes"
    now = record("Use Dramatiq for jobs")
    earlier = record("Use Celery for jobs", status="superseded", superseded_by=now.id)
    assert levels(history, [now, earlier], change) == [("undoes", now.statement)]


@pytest.mark.parametrize("path", ["tests/test_app.py", "docs/setup.md"])
def test_a_test_or_a_doc_undoes_nothing(history, path):
    assert "undoes" not in dict(levels(history, [record(BACKUPS)], (path, "BACKUP_DAYS = 30", "BACKUP_DAYS = 90")))


def test_a_lesson_is_only_touched(history):
    lesson = record("Backups filled the disk after 30 days", kind="learning")
    assert dict(levels(history, [lesson], ("app.py", "BACKUP_DAYS = 30", "BACKUP_DAYS = 9"))).keys() == {"touches"}


def test_each_commits_lines_lead_to_its_own_record(history):
    rounding, refusing = (one.statement for one in history[1])
    assert levels(history, history[1], ("till.py", CHECKED, ROUNDED))[0] == ("undoes", refusing)
    unrounded = CHECKED.replace("round_to_cents(crate.weight)", "crate.weight")
    assert levels(history, history[1], ("till.py", CHECKED, unrounded))[0] == ("undoes", rounding)


def test_moved_renamed_and_reordered_lines_are_not_undone(history):
    moved = [("till.py", CHECKED, ROUNDED), ("grading.py", "", "refuse_bruised_fruit(crate, grader)\n")]
    first, second, third, last = CHECKED.splitlines()
    reordered = [("till.py", CHECKED, "\n".join([first, third, second, last, ""]))]
    for files in (moved, reordered):
        assert dict(levels(history, history[1], *files)).keys() == {"touches"}
    assert "undoes" not in dict(levels(history, history[1], ("till.py", CHECKED, CHECKED.replace("price", "due"))))


def test_a_span_stands_in_for_a_commit_that_the_clone_lacks(history):
    span = CodeSpan(path="till.py", start=3, end=3)
    lacking = history[1][1].model_copy(update={"sha": "1" * 40, "code": (span,)})
    assert levels(history, [lacking], ("till.py", CHECKED, ROUNDED)) == [("undoes", lacking.statement)]
