"""One piece of work gives one record, and records are grouped and ranked."""

from dataclasses import replace

import pytest
from planting import chat, consolidated

from onrecord.extractors.consolidation.importance import with_importance
from onrecord.extractors.consolidation.topics import with_topics
from onrecord.extractors.consolidation.work import Work
from onrecord.knowledge.conversation import Activity
from onrecord.knowledge.records import OTHER, Link

SAID = "Thumbnails are made in a background worker, so the upload request returns at once."
COMMITTED = "Generate upload thumbnails in a background worker"


def editing(planted, path="/home/kit/shop/src/app.py", **fields):
    turn = planted.conversation.turns[-1]
    edit = Activity("edit", "edit", path, turn.anchor, turn.at)
    return replace(planted, conversation=replace(planted.conversation, activities=(edit,), **fields))


def commit(text, n=1):
    return chat(f"commit| {text}", n=n)


@pytest.mark.parametrize("path", ["/home/kit/shop/src/app.py", "C:\\trees\\quiet-owl\\src\\app.py", "src/app.py"])
def test_an_edit_lands_in_the_next_commit_of_its_file_wherever_the_checkout_was(path):
    log, first, second = editing(chat(SAID), path), commit("One"), commit("Two", 2)
    done = Work(one.conversation for one in (second, log, first)).at(log.conversation.id, 0)
    assert (done.paths, done.commits) == (("src/app.py",), (first.conversation.id,))


def test_an_edit_outside_the_project_or_long_before_any_commit_lands_nowhere():
    notes, old = editing(chat(SAID), "/home/kit/notes/app.py", cwd="/home/kit/shop"), editing(chat(SAID, n=1))
    work = Work(one.conversation for one in (notes, old, commit("Late", 20)))
    assert work.at(notes.conversation.id, 0).paths == ()
    assert work.at(old.conversation.id, 0).commits == ()


def test_a_chat_and_the_commit_of_its_edits_are_one_record():
    landed = commit(COMMITTED)
    [record] = consolidated(editing(chat(SAID)), landed)
    assert (record.sha, record.by, record.seen_in) == (landed.conversation.id, "user", 2)
    assert record.statement in (SAID, COMMITTED)


def test_likeness_without_the_edit_joins_nothing():
    assert len(consolidated(chat(SAID), commit(COMMITTED))) == 2


@pytest.mark.parametrize(
    ("said", "committed"),
    [
        ("Limit uploads to 20 MB for free accounts.", "Limit uploads to 50 MB for free accounts"),
        (SAID, "Keep invoices for ten years"),
    ],
)
def test_another_value_or_subject_in_the_same_commit_stays_apart(said, committed):
    assert len(consolidated(editing(chat(said)), commit(committed))) == 2


def test_a_plan_that_a_new_log_opens_with_is_one_accepted_record():
    def holding(planted, act):
        turns = (replace(planted.conversation.turns[0], act=act),)
        return replace(planted, conversation=replace(planted.conversation, turns=turns))

    dismissed = holding(chat(f"proposed| {SAID}"), "plan")
    approved = holding(chat(f"assistant| {SAID}", n=1), "approved_plan")
    [record] = consolidated(dismissed, approved.changed(by="user", statement="Make thumbnails in a background worker"))
    assert (record.status, record.by) == ("accepted", "user")


def test_two_doubtful_readings_of_one_change_make_a_record_and_a_weak_one_alone_waits():
    log, landed = editing(chat(SAID)), commit(COMMITTED)
    assert len(consolidated(log.changed(confidence=0.42), landed.changed(confidence=0.42))) == 1
    assert consolidated(log.changed(confidence=0.5))
    assert not consolidated(log.changed(confidence=0.5), chat("commit talk| Tidy up", n=1))


SUBJECTS = {
    "invoice": ["are numbered by year", "are kept as PDF", "show the tax rate", "are sent monthly", "use euros"],
    "password": ["are hashed twice", "expire yearly", "need twelve letters", "reset by link", "lock after misses"],
    "backup": ["run nightly", "are encrypted", "go off site", "are tested weekly", "cover the uploads"],
}


def records_on(subjects):
    said = [(name, f"All {name}s {rest}.") for name, rests in subjects.items() for rest in rests]
    [one] = consolidated("Use Redis.")
    return [
        one.model_copy(update={"id": text, "statement": text, "paths": (f"app/{name}/{name}.py",)})
        for name, text in said
    ]


def test_topics_are_named_for_their_subject_and_stay_when_records_are_added():
    first = with_topics(records_on(SUBJECTS), [])
    assert all(record.topic.lower() == record.statement.split()[1] for record in first)
    more = {**SUBJECTS, "backup": [*SUBJECTS["backup"], "are kept a year"], "kiosk": ["sleep at dusk"]}
    now = {record.id: record.topic for record in with_topics(records_on(more), first)}
    assert all(now[record.id] == record.topic for record in first)
    assert (now["All backups are kept a year."], now["All kiosks sleep at dusk."]) == ("Backups", OTHER)


def test_a_handful_of_records_is_not_divided():
    assert {record.topic for record in with_topics(records_on(SUBJECTS)[:6], [])} == {OTHER}


def importance(record):
    return with_importance([record])[0].importance


def test_a_rule_outranks_a_newer_tweak():
    rule, tweak = consolidated("Never write card numbers to the logs or the database.", "Make the footer icon blue.")
    assert importance(rule) > importance(tweak)


@pytest.mark.parametrize(
    "sign",
    [
        {"links": (Link(type="supersedes", target="d-1"),)},
        {"rationale": "Two tills write at once."},
        {"in_code": "present"},
        {"kind": "requirement"},
    ],
)
def test_each_sign_raises_importance_and_age_does_not(sign):
    [record] = consolidated("Keep the orders in Postgres.")
    assert importance(record.model_copy(update=sign)) > importance(record)
    assert importance(record.model_copy(update={"as_of": "2001-01-01T00:00:00Z"})) == importance(record)
