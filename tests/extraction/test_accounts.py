"""Choices from plans, commits and an agent's reports."""

import pytest
from support import conversation

from onrecord.extractors.gate import admit
from onrecord.extractors.offline.accounts.mood import names_a_goal, settles
from onrecord.extractors.offline.chat.extraction import from_chat
from onrecord.knowledge.conversation import Activity
from onrecord.knowledge.records import SURE

PLAN = """# Fix: Orders are charged twice

## Context

The payment form posts again when the network is slow, so some customers are charged twice for one order.
The handler in `pay.py` creates a new charge on every request.

## Approach

Require an idempotency key on every payment request and reject a repeated key instead of charging again.

## Verification

- Run the payment tests.
"""


def records(*turns, edits=()):
    made = conversation(*turns)
    changed = tuple(Activity(path, "edit", path, made.turns[turn].anchor) for turn, path in edits)
    made = conversation(*turns, activities=changed)
    admitted, refused = admit(made, from_chat(made))
    assert not refused
    return [candidate for candidate in admitted if candidate.confidence >= SURE and not candidate.signal]


def test_a_plan_gives_its_choice_and_its_reason_and_never_the_bug_alone():
    [record] = records(("assistant", PLAN, "approved_plan"))
    assert (record.status, record.by) == ("accepted", "user")
    assert record.statement.startswith("Require an idempotency key")
    assert record.statement.endswith("(Fix: Orders are charged twice)")
    assert record.rationale.startswith("The payment form posts again")


@pytest.mark.parametrize(
    ("edits", "status"), [([(1, "src/pay.py")], "accepted"), ([(1, "src/menu.py")], "proposed"), ([], "proposed")]
)
def test_a_dismissed_plan_is_judged_by_what_was_edited_next(edits, status):
    [record] = records("why the double charges?", ("assistant", PLAN, "plan"), edits=edits)
    assert (record.status, record.by) == (status, "assistant")


def test_a_plan_that_was_sent_back_and_revised_leaves_only_its_revision():
    turns = [("assistant", PLAN, "rejected_plan"), ("user", "No, say more.", "rejection")]
    [record] = records("fix it", *turns, ("assistant", PLAN, "approved_plan"))
    assert (record.status, record.evidence[0].turn) == ("accepted", 3)


def test_a_plans_choice_can_be_taken_back_later_in_its_chat():
    undone = ("No, undo the idempotency key, put it back as it was.", "I reverted the idempotency key.")
    found = records(("assistant", PLAN, "approved_plan"), "Done.", *undone)
    assert [record.status for record in found if "Require" in record.statement] == ["superseded"]


@pytest.mark.parametrize(("reply", "kept"), [("I rolled all of that back, look at the menu", 0), ("commit it all", 1)])
def test_a_plan_whose_edits_are_undone_wholesale_is_no_record(reply, kept):
    found = records(("assistant", PLAN, "approved_plan"), "Done.", reply, "Will do.", edits=[(1, "src/pay.py")])
    assert sum("idempotency" in record.statement for record in found) == kept


def test_asking_for_a_fix_is_not_choosing_how():
    report = (
        "Sessions are now stored in Redis instead of process memory, so they survive a restart of the server. "
        "All tests pass."
    )
    [record] = records("people get logged out, fix it", report, edits=[(0, "auth.py")])
    assert record.by == "assistant"
    [record] = records("the sessions vanish on restart", report, edits=[(0, "auth.py")])
    assert record.by == "assistant"
    assert not records("fix the typo", "Corrected the spelling in the footer. All tests pass.", edits=[(0, "a.html")])


@pytest.mark.parametrize(
    ("text", "in_a_plan", "afterwards"),
    [
        ("Store the drafts on disk", True, True),
        ("On failure, retry the upload once", True, True),
        ("Uploads must not block the page", True, True),
        ("Stores the drafts on disk", False, True),
        ("The drafts now live on disk", False, True),
        ("The cache is full after an hour", False, False),
        ("Cache is full after an hour", False, False),
    ],
)
def test_grammar_tells_a_choice_from_a_description(text, in_a_plan, afterwards):
    assert (settles(text, done=False), settles(text, done=True)) == (in_a_plan, afterwards)


def test_a_title_that_names_a_bug_or_an_aim_is_no_choice():
    titles = ("Improve search", "Blank page after login", "Hide prices from guests")
    assert [names_a_goal(title) for title in titles] == [True, True, False]
