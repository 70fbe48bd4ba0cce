"""After a commit that undoes a decision, the record and the page say so."""

import pytest
from guarding import BACKUPS, extend_backups, record
from planting import chat, store
from stored import perform
from support import commit, conversation, git, onrecord

from onrecord.extractors.consolidation.undoing import named_by, undoing_in
from onrecord.knowledge.store.records import load_records
from onrecord.pipelines import stages
from onrecord.pipelines.consolidate.code import heads_of
from onrecord.pipelines.consolidate.code.cache import Cache
from onrecord.pipelines.consolidate.code.undone import Undone
from onrecord.pipelines.session import open_session
from onrecord.sources.git import commits

QUEUE = "Use Postgres for the job queue"
RETRIES = "Never retry failed payments automatically"
OUTBOX = "Send all mail through the outbox table instead of calling SMTP directly"
RECORDS = [record(statement) for statement in (QUEUE, RETRIES, OUTBOX, BACKUPS, "Use Postgres for the ledger")]


def said(message):
    return undoing_in(conversation(message, title=message.partition("\n")[0]))


@pytest.mark.parametrize(
    ("message", "statement"),
    [
        ("Queue on Redis\n\nThis reverses the earlier decision to use Postgres for the job queue.", QUEUE),
        (
            "Tidy\n\nWe went back on the choice from the March chat to use Postgres for the job queue; it was slow.",
            QUEUE,
        ),
        ("feat: use MySQL for the job queue\n\nThis overturns our earlier decision.", QUEUE),
        ("Retry payments\n\nReverses our decision not to retry failed payments automatically.", RETRIES),
        ("Call SMTP directly again\n\nThat decision is reversed here.", OUTBOX),
        ("Keep backups for 90 days\n\nUndoes the earlier decision.", BACKUPS),
        ("Tune\n\nThis does not reverse the decision to use Postgres for the job queue.", None),
        ("Tune\n\nIf it stays slow we may reverse the decision to use Postgres for the job queue.", None),
        ("Tune\n\nReverse the decision to use Postgres for the job queue?", None),
        ("Use Postgres for the job queue\n\nThis reverses the decision to use Redis for the job queue.", None),
        ("Use Postgres for the job queue\n\nThis reverses the earlier decision.", None),
        ("Tidy\n\nThis reverses the decision to use Postgres for the audit log.", None),
        ("Tidy\n\nThis reverses the Postgres decision.", None),
        ("Tidy\n\nThis reverses the decision to retry failed payments automatically.", None),
        ("Reverse the decision tree for failed payments", None),
        ("Tidy\n\n> This reverses the decision to use Postgres for the job queue.", None),
    ],
)
def test_a_message_must_declare_it_and_fit_one_record(message, statement):
    undoing = said(message)
    named = named_by(undoing, RECORDS) if undoing.declares else None
    assert (named and named.statement) == statement


def test_a_few_words_of_a_long_statement_do_not_name_it():
    long = record("Rework the job screen with filters, paging, export, colours, shortcuts, a queue badge and dark mode")
    assert named_by(said("Tidy\n\nThis reverses the decision about the job queue."), [long]) is None


def test_an_id_counts_only_where_it_is_said_to_be_undone():
    a, b = (one.id for one in RECORDS[:2])
    assert said(f"Tidy\n\nUndoes: {a}, {b}").ids == (a, b)
    assert said(f"Tidy\n\nThis reverses {a}.").ids == (a,)
    assert said(f"Tidy\n\nFollows {a}, which undoes {b}.\n\nundoes {a}  {QUEUE}").ids == ()


class Shop:
    def __init__(self, root):
        self.root, self.stored = root, {}
        commit(root, "Start", {"app.py": "import os\n\nBACKUP_DAYS = 30\n", "jobs.py": "import psycopg, postgres\n"})

    @property
    def commits(self):
        return list(commits.read(self.root, ()))

    def undone(self, records=RECORDS, reverts=None):
        [(repository, head)] = heads_of([self.root]).items()
        caches = Cache(b"key", self.stored), Cache(b"key", {})
        found = [Undone(repository, head, cache, self.commits, reverts or {}).of(records, ()) for cache in caches]
        assert found[0] == found[1]
        self.stored = caches[0].used
        return {one.statement: found[0][one.id].quote for one in records if one.id in found[0]}


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


def test_a_silent_commit_counts_while_it_stands_and_only_beyond_doubt(shop):
    extend_backups(shop.root)
    commit(shop.root, "Tune", {"jobs.py": "import mysql\n"})
    assert shop.undone() == {BACKUPS: "Tune"}
    later = RECORDS[3].evidence[0].model_copy(update={"at": "2026-04-01T00:00:00Z", "purpose": "restates"})
    assert shop.undone([RECORDS[3].model_copy(update={"evidence": (*RECORDS[3].evidence, later)})]) == {}
    commit(shop.root, "Tune again", {"app.py": "import os\n\nBACKUP_DAYS = 30\n"})
    assert shop.undone() == {}


def test_a_message_that_goes_back_bears_out_the_change(shop):
    commit(shop.root, "Go back to MySQL for the job queue", {"jobs.py": "import mysql\n"})
    assert shop.undone().keys() == {QUEUE}


def test_a_commit_on_another_branch_or_a_reverted_one_does_not_count(shop):
    git(shop.root, "checkout", "-qb", "side")
    undoing = commit(shop.root, f"Retry\n\nUndoes: {RECORDS[1].id}")
    assert shop.undone() == {RETRIES: "Retry"}
    assert shop.undone(reverts={undoing: commit(shop.root, "Revert")}) == {}
    git(shop.root, "checkout", "-q", "main")
    assert shop.undone() == {}


def test_the_record_and_the_page_say_so_and_a_branch_is_still_told(shop, home, tmp_path):
    git(shop.root, "checkout", "-qb", "side")
    message = "Try again\n\nThis reverses our decision not to retry failed payments automatically."
    sha = commit(shop.root, message, {"app.py": "retry(payments)\n"})
    with open_session(home) as session:
        store(session, chat(f"{RETRIES}."))
        perform(session, stages.TURNS, stages.PROJECTS, paths=(shop.root,), project="shop")
        perform(session, stages.RECORDS, stages.SNAPSHOT, stages.PAGES, out=tmp_path / "pages")
        [undone] = load_records(session.store)
    assert (undone.holds, undone.removed_in) == (False, sha)
    page = (tmp_path / "pages/shop/DECISIONS.md").read_text(encoding="utf-8")
    assert f"**undone** in `{sha[:8]}`" in page
    assert "Undone by this:\n> This reverses our decision" in page
    assert RETRIES not in (tmp_path / "pages/shop/CURRENT.md").read_text(encoding="utf-8")
    onrecord("verify")
    assert [row["level"] for row in onrecord("guard", "--repo", shop.root, "--base", "main", "--json").rows] == [
        "undoes"
    ]
