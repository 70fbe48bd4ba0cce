import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import conversation

from onrecord.extractors.gate import admit
from onrecord.extractors.offline import OfflineExtractor
from onrecord.knowledge.conversation import COMMIT, Activity
from onrecord.knowledge.records import SURE

HASH = "ab12" * 10


def candidates(message, files=("app/main.py",), bot=False):
    turn = ("assistant", message, "automated") if bot else ("user", message)
    commit = conversation(turn, source=COMMIT, activities=tuple(Activity(path, "edit", path) for path in files))
    (extraction,) = OfflineExtractor().extract([commit])
    admitted, refused = admit(commit, extraction.candidates)
    assert not refused
    assert all(any(c.rationale in quote.quote for quote in c.evidence) for c in admitted if c.rationale)
    return admitted


def records(message, **options):
    return [c for c in candidates(message, **options) if c.confidence >= SURE and not c.signal]


def test_a_choice_is_stated_by_its_subject_and_explained_by_a_whole_sentence():
    reason = "Redis lost queued jobs\non every restart of the small host, so they\nhave to be on disk."
    (found,) = records(f"feat(jobs): use Postgres instead of Redis (#41)\n\n{reason} Also tidies imports.\n\nCloses #7")
    assert (found.kind, found.status, found.by) == ("decision", "accepted", "user")
    assert found.statement == "Use Postgres instead of Redis (jobs)"
    assert (found.rationale, found.replaces) == (reason, ("Redis",))


def test_a_reason_in_the_subject_is_parted_from_the_statement():
    (found,) = records("Store prices in paise because floats lose money")
    assert (found.statement, found.rationale) == ("Store prices in paise", "because floats lose money")


def test_no_rationale_is_made_from_a_description_or_a_trailer():
    (found,) = records(
        "Switch from MySQL to Postgres\n\nUpdates the compose file.\n\n"
        "🤖 Generated with [Claude Code](https://example.com)\n\nCo-Authored-By: Claude <noreply@example.com>"
    )
    assert (found.rationale, found.replaces) == (None, ("MySQL",))


@pytest.mark.parametrize(
    "message",
    [
        "Bump urllib3 from 2.1 to 2.2\n\nBecause the old one has a security problem that leaks memory.",
        "chore(deps): update Redis to v7.2\n\nOtherwise it crashes under load.",
        "Merge branch 'main' into use-postgres-instead-of-redis",
        "Fix typo in the retry limit error\n\nBecause it caused a crash.",
        "Add a search box\n\nIt sits in the header and filters the table.",
        "Use a helper in the tests\n\nThis is cleaner, so they are easier to read.",
        "feat: add export\n\n- Add a CSV writer\n- Update the menu\n- Use the new icon",
        "",
    ],
)
def test_routine_work_makes_nothing(message):
    assert candidates(message) == []


def test_bots_and_changes_to_tests_alone_make_no_record():
    message = "Stop retrying failed uploads\n\nEach retry caused duplicate charges, so one attempt is safer."
    assert records(message)
    assert not records(message, bot=True)
    assert not records("Disable the clock\n\nIt hangs because it is shared.", files=["tests/test_clock.py"])


def test_a_doubtful_change_waits_for_review():
    (found,) = candidates("Keep drafts for a week\n\nPeople come back later, so this helps. This means more rows.")
    assert 0.35 <= found.confidence < SURE


def test_each_commit_of_a_squash_is_weighed_alone():
    (found,) = records(
        "Checkout work (#9)\n\n* Add a basket icon\n\n* Never store card numbers\n\n"
        "We would fall under compliance rules because of it.\n\n* Fix typo"
    )
    assert found.statement == "Never store card numbers"
    assert found.rationale == "We would fall under compliance rules because of it."


def test_a_merge_is_read_from_its_title():
    (found,) = records("Merge pull request #3 from a/b\n\nUse SQLite for the cache")
    assert found.statement == found.evidence[0].quote == "Use SQLite for the cache"


def test_a_revert_names_what_it_undoes_and_why():
    (found,) = records(f'Revert "feat: cache prices"\n\nThis reverts commit {HASH}.\n\nStale prices caused refunds.')
    assert (found.statement, found.replaces) == ("Revert “cache prices”", (HASH,))
    assert found.rationale == "Stale prices caused refunds."


def test_a_revert_of_a_revert_restores_and_a_reverted_chore_is_only_a_signal():
    (found,) = records(f'Revert "Revert "Cache prices per shop""\n\nThis reverts commit {HASH}.')
    assert (found.statement, found.rationale) == ("Restore “Cache prices per shop”", None)
    (chore,) = candidates(f'Revert "Bump rack from 2.1 to 2.2"\n\nThis reverts commit {HASH}.')
    assert chore.signal


@pytest.mark.parametrize(
    ("line", "kind", "statement"),
    [
        ("Decision: one invoice per order", "decision", "One invoice per order"),
        ("We decided to bill in arrears.", "decision", "We decided to bill in arrears"),
        ("It turns out Stripe sends each event twice.", "learning", "Stripe sends each event twice"),
        ("TODO: backfill the March invoices", "promise", "Backfill the March invoices"),
        ("Blocked on: a tax number from finance", "blocker", "Blocked on a tax number from finance"),
        ("Invoice numbers must never be reused.", "requirement", "Invoice numbers must never be reused"),
        ("Open question: who signs credit notes?", "open_question", "Who signs credit notes?"),
        ("The run went from 40s to 3s.", "outcome", "The run went from 40s to 3s (Add invoices)"),
        ("The rates come from tax/rates.csv.", "data_source", "The rates come from tax/rates.csv"),
        ("The old biller still runs on bill.acme.lan.", "legacy_fact", "The old biller still runs on bill.acme.lan"),
    ],
)
def test_other_kinds_come_from_sentences_that_plainly_hold_them(line, kind, statement):
    assert [(c.kind, c.statement) for c in records(f"Add invoices\n\n{line}")] == [(kind, statement)]


PIECES = [
    "Use Redis",
    " because ",
    "Revert ",
    '"',
    "\n",
    "\n\n",
    "\r\n",
    "* ",
    "Why:",
    "Decision: ",
    "fix: ",
    "```",
    " ",
]


@given(st.lists(st.sampled_from([*PIECES, "Merge branch x", "it locks. ", "🎉"]) | st.text(max_size=4), max_size=14))
def test_any_message_gives_only_true_quotes(pieces):
    assert all(c.confidence >= 0.35 for c in candidates("".join(pieces)))
