"""What a model's rulings do to records, and what they may not do."""

import pytest
from planting import consolidated, material

from onrecord.extractors.consolidation.grades import with_grades
from onrecord.extractors.consolidation.project import consolidate_project
from onrecord.knowledge.records import OTHER
from onrecord.knowledge.rulings import Ruling

BOOK, TABLET, BADGE = "Visitors sign the paper book.", "Guests check in on a tablet.", "Reception prints badges."
KEPT, LONGER = "Invoices are archived as PDF for 7 years.", "Make the retention 10 years."


def ruled(said, *rulings):
    """A ruling is a relation, the position of its record, that of the earlier one, and any wording."""
    ids = [record.id for record in consolidated(*said)]
    assert len(ids) == len(said)
    given = [Ruling(relation, ids[record], ids[earlier], *text) for relation, record, earlier, *text in rulings]
    return consolidate_project(material(*said, rulings=given))


def statuses(result):
    return [record.status for record in result.records]


def test_a_proposal_a_chat_and_a_commit_become_one_record_in_the_best_words():
    said = [f"proposed| {BADGE}", BOOK, "commit| Log arrivals by hand", f"assistant| {TABLET}"]
    result = ruled(said, ("same", 2, 0), ("same", 2, 1), ("same", 2, 3))
    (record,) = result.records
    assert (record.id, record.status, record.by) == (consolidated(*said)[0].id, "accepted", "user")
    assert (record.statement, record.seen_in) == ("Log arrivals by hand", 4)
    assert record.linked("implemented_by") == [record.sha]
    assert [change.status for change in record.history] == ["proposed", "accepted"]
    assert list(result.merged.values()) == [record.id] * 3


def test_a_chain_leaves_its_last_link_standing():
    first, second, third = ruled([BOOK, TABLET, BADGE], ("replaces", 1, 0), ("replaces", 2, 1)).records
    assert (first.superseded_by, second.superseded_by, third.status) == (second.id, third.id, "accepted")
    assert (first.evidence[-1].purpose, first.evidence[-1].quote) == ("supersedes", TABLET)


def test_a_restatement_ends_with_its_twin_but_a_return_stands():
    assert statuses(ruled([BOOK, BADGE, TABLET], ("replaces", 2, 0), ("same", 1, 0))) == ["superseded", "accepted"]
    result = ruled([BOOK, TABLET, BADGE], ("replaces", 1, 0), ("replaces", 2, 1), ("same", 2, 0))
    assert statuses(result) == ["superseded", "superseded", "accepted"]
    assert result.records[2].linked("revives") == [result.records[0].id]


def test_a_commit_that_lands_late_does_not_shield_a_choice():
    result = ruled([BOOK, TABLET, "commit| Log arrivals by hand"], ("same", 0, 2), ("replaces", 1, 0))
    assert statuses(result) == ["superseded", "accepted"]


@pytest.mark.parametrize(
    ("said", "ruling", "reason"),
    [
        ([BOOK, TABLET], ("replaces", 0, 1), "not the later one"),
        ([BOOK, f"assistant| {TABLET}"], ("replaces", 1, 0), "user's word"),
        ([BOOK, f"proposed| {TABLET}"], ("replaces", 1, 0), "kinds or statuses"),
        ([f"learning| {BOOK}", TABLET], ("same", 1, 0), "kinds or statuses"),
        ([BOOK, TABLET], ("closes", 1, 0), "kinds or statuses"),
        (["open_question| Who signs?", f"assistant| {TABLET}"], ("closes", 1, 0), "user's word"),
        ([TABLET, "open_question| Who signs?"], ("closes", 0, 1), "not the later one"),
        ([KEPT, LONGER], ("amends", 1, 0, "Invoices are archived as PDF for 12 years."), "a number"),
        ([KEPT, f"assistant| {LONGER}"], ("amends", 1, 0, "Invoices are archived for 10 years."), "user's word"),
    ],
)
def test_a_ruling_that_breaks_a_rule_is_counted_and_ends_nothing(said, ruling, reason):
    result = ruled(said, ruling)
    assert [(r.status, r.statement) for r in result.records] == [(r.status, r.statement) for r in consolidated(*said)]
    assert [reason in counted for counted in result.refused] == [True]


def test_no_circle_closes():
    result = ruled([BOOK, TABLET], ("replaces", 1, 0), ("replaces", 0, 1))
    assert statuses(result) == ["superseded", "accepted"]
    assert statuses(ruled([BOOK, TABLET], ("replaces", 1, 0), ("same", 0, 1))) == ["accepted"]


def test_a_partial_replacement_leaves_the_earlier_record_unless_the_whole_rule_is_given():
    said = [KEPT, LONGER, "Write them as TIFF from here on."]
    old, new, _ = ruled(said, ("amends", 1, 0)).records
    assert (old.status, new.statement, new.linked("refines")) == ("accepted", LONGER, [old.id])
    rules = ["Invoices are archived as PDF for 10 years.", "Invoices are archived as TIFF for 10 years."]
    result = ruled(said, ("amends", 1, 0, rules[0]), ("amends", 2, 1, rules[1]))
    assert statuses(result) == ["superseded", "superseded", "accepted"]
    assert [record.statement for record in result.records[1:]] == rules
    assert {c.quote for c in result.records[2].evidence if c.purpose == "amended"} == {KEPT, LONGER}


def test_an_answer_closes_a_question():
    question, answer = ruled(["open_question| Who signs?", TABLET], ("closes", 1, 0)).records
    assert (question.status, question.linked("settled_by")) == ("closed", [answer.id])


def test_a_wrong_guess_of_the_rules_is_taken_back():
    said = ["Use SendGrid for receipts.", "Use Postmark for receipts."]
    assert statuses(ruled(said)) == ["superseded", "accepted"]
    old, new = ruled(said, ("unrelated", 1, 0)).records
    assert (old.status, old.superseded_by, len(old.evidence), new.links) == ("accepted", None, 1, ())


def test_names_and_grades_replace_the_offline_ones():
    offline = [("a", 0.0), ("a", 1.0), ("b", 0.5), ("b", 1.0), (OTHER, 0.0)]
    made = consolidated(BOOK, TABLET, BADGE, KEPT, "Use Vite.")
    records = [r.model_copy(update={"topic": t, "importance": n}) for r, (t, n) in zip(made, offline, strict=True)]
    assert with_grades(records, [], {}) == records
    said = [Ruling("name", made[0].id, text="Front desk"), Ruling("name", "merged", text="front desk")]
    said += [Ruling("grade", record.id, grade=grade) for record, grade in zip(made, (5, 4, 4), strict=False)]
    after = with_grades(records, said, {"merged": made[2].id})
    assert [record.topic for record in after] == ["Front desk"] * 4 + [OTHER]
    assert [record.importance for record in after] == [0.8, 0.798, 0.699, 0.794, 0.2]
