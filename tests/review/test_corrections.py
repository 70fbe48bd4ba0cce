"""What each correction does to the records, and what it survives."""

import json

import pytest
from planting import chat, store
from stored import perform

from onrecord.knowledge.errors import UsageError
from onrecord.knowledge.home import Home
from onrecord.knowledge.rulings import Ruling
from onrecord.knowledge.store import rulings
from onrecord.knowledge.store.records import load_records
from onrecord.pipelines import stages
from onrecord.pipelines.review import actions
from onrecord.pipelines.review.queue import queue
from onrecord.pipelines.session import open_session

HUGO = "Use Hugo for the blog."
REVERSAL = ("Use SendGrid for receipts.", "Switch receipts to Postmark.")
CONFLICT = ("Use Postgres for the ledger.", "assistant| I switched the ledger to MongoDB.")


@pytest.fixture
def run(home):
    with open_session(home) as run:
        yield run


def records(run, *said, table="records"):
    """In the order in which they were first stated. Every quote is checked against the stored turns."""
    if said:
        store(run, *said)
    perform(run, stages.RECORDS)
    found = load_records(run.store, table=table)
    for citation in (citation for record in found for citation in record.evidence):
        sql = "SELECT text FROM turns JOIN assignments USING (conversation_id) WHERE conversation_id = ? AND turn = ?"
        text = run.store.value(sql, [citation.conversation_id, citation.turn])
        assert text[citation.start : citation.end] == citation.quote
    return sorted(found, key=lambda record: record.history[0].at or "~")


def corrected(run, action, record, **details):
    actions.correct(stages.corrections(run), action, [record.id], **details)
    return records(run)


def test_accepting_makes_a_candidate_a_record_and_an_offer_the_users_choice(run):
    proposal, assumed = records(run, "proposed| I suggest Vite.", "assistant| I chose Ruff.", f"unsure| {HUGO}")
    (unsure,) = records(run, table="pending")
    actions.correct(stages.corrections(run), "accept", [proposal.id, assumed.id, unsure.id[:7]])
    after = records(run)
    assert [(r.id, r.status, r.by, r.reviewed) for r in after] == [
        (r.id, "accepted", "user", True) for r in (proposal, assumed, unsure)
    ]
    assert {(r.evidence[-1].source, r.evidence[-1].role) for r in after} == {("correction", "user")}
    assert (records(run, table="pending"), queue(run.store)) == ([], [])


def test_a_wrong_record_goes_with_all_that_it_did_and_undo_brings_it_back(run):
    before = records(run, *REVERSAL)
    (left,) = corrected(run, "reject", before[1])
    assert (left.id, left.status, len(left.evidence)) == (before[0].id, "accepted", 1)
    actions.undo(stages.corrections(run), before[1].id)
    assert records(run) == before
    assert run.store.value("SELECT count(*) FROM conversations") == 2


def test_a_vetoed_choice_stays_as_rejected(run):
    (choice,) = records(run, "assistant| I chose MongoDB for the ledger.")
    actions.correct(stages.corrections(run), "veto", [choice.id], text="No document stores.")
    (vetoed,) = records(run)
    assert (vetoed.status, vetoed.evidence[-1].purpose, vetoed.evidence[-1].quote) == (
        "rejected",
        "rejects",
        "No document stores.",
    )
    again = records(run, chat("assistant| I'll use MongoDB for the ledger.", n=9000))[1]
    assert again.linked("revives") == [choice.id]


def test_an_answer_closes_its_question_and_is_filed_once(run):
    (question,) = records(run, "open_question| How long do we keep receipts?")
    origin = actions.Origin("2026-02-01T10:00:00Z", "owner", "https://example.com/issues/4#note-9")
    for _ in range(2):
        actions.correct(stages.corrections(run), "answer", [question.id], text="Seven years.", origin=origin)
        closed, decision = records(run)
    assert (closed.status, closed.linked("settled_by"), closed.as_of) == ("closed", [decision.id], origin.at)
    assert (decision.statement, decision.by) == ("How long do we keep receipts? — Seven years.", "user")
    assert (run.home.path / "corrections.jsonl").read_text(encoding="utf-8").count("\n") == 1


def test_closing_and_restoring(run):
    (promise,) = records(run, "promise| I'll renew the lease.")
    assert corrected(run, "close", promise)[0].status == "closed"
    assert corrected(run, "restore", promise)[0].status == "open"


def test_restoring_lifts_a_wrong_supersession_but_not_a_later_one(run):
    old, new = records(run, *REVERSAL)
    actions.correct(stages.corrections(run), "restore", [old.id], origin=actions.Origin("2026-02-01"))
    assert [(r.status, r.links) for r in records(run)] == [("accepted", ()), ("accepted", ())]
    first, _, third = records(run, chat("Drop SendGrid for receipts.", n=30))
    assert (first.superseded_by, new.status) == (third.id, "accepted")


@pytest.mark.parametrize("winner", [0, 1])
def test_superseding_settles_a_conflict_either_way(run, winner):
    both = records(run, *CONFLICT)
    assert [(item.reason, item.other) for item in queue(run.store)] == [("conflict", both[0])]
    after = corrected(run, "supersede", both[1 - winner], other=both[winner].id)
    assert (after[1 - winner].superseded_by, after[winner].by) == (both[winner].id, "user")
    assert queue(run.store) == []


def test_superseding_can_turn_a_link_round(run):
    old, new = records(run, *REVERSAL)
    first, second = corrected(run, "supersede", new, other=old.id)
    assert (first.status, first.superseded_by, second.superseded_by) == ("accepted", None, old.id)


@pytest.mark.parametrize("said", [CONFLICT, REVERSAL])
def test_unlinking_lets_both_stand(run, said):
    first, second = records(run, *said)
    assert [(r.status, r.links) for r in corrected(run, "unlink", first, other=second.id)] == [("accepted", ())] * 2


def test_a_reassigned_record_keeps_its_id_and_takes_its_corrections_along(run):
    hugo, _ = records(run, HUGO, "Use Vite.")
    corrected(run, "reword", hugo, text="The blog is built with Hugo")
    corrected(run, "reassign", hugo, to="blog")
    moved, stayed = corrected(run, "accept", hugo)
    assert (moved.id, moved.project, moved.statement) == (hugo.id, "blog", "The blog is built with Hugo")
    assert stayed.project == "shop"
    assert [r.project for r in corrected(run, "reassign", hugo, to="SHOP")] == ["shop", "shop"]


def test_an_added_record_is_cited_and_takes_part_like_any_other(run):
    records(run, REVERSAL[0])
    correction = actions.add(stages.corrections(run), None, "Switch receipts to Postmark.", why="Fewer bounces.")
    old, added = records(run)
    assert (added.id, added.rationale, added.reviewed) == (actions.record_of(correction), "Fewer bounces.", True)
    assert old.superseded_by == added.id
    old, moved = corrected(run, "reassign", added, to="mail")
    assert (old.status, moved.id, moved.project, moved.rationale) == ("accepted", added.id, "mail", "Fewer bounces.")
    assert corrected(run, "reject", moved) == [old]


def test_corrections_survive_another_extractor(run):
    said = [chat(HUGO), chat("Use Vite for the bundle.", n=1), chat("Use Ruff.", n=2)]
    hugo, vite, ruff = records(run, *said)
    actions.correct(stages.corrections(run), "accept", [hugo.id, ruff.id])
    actions.correct(stages.corrections(run), "reject", [vite.id])
    reread = [
        said[0].changed(kind="requirement", statement="The blog must be generated by Hugo", extractor="gemini"),
        said[1].changed(statement="Bundle the front end with Vite", extractor="gemini"),
        chat("talk| Use Ruff.", n=2),
    ]
    first, second = records(run, *reread)
    assert (first.statement, first.reviewed, actions.look_up(run.store, hugo.id)) == (HUGO, True, first)
    assert (second.id, second.extractor, second.evidence[0].quote) == (ruff.id, "review", "Use Ruff.")


def test_rejecting_one_claim_of_a_passage_spares_the_other(run):
    planted = chat("Use Hugo for the blog and Vite for the shop.")
    claims = [planted.changed(statement=text).candidates[0] for text in (HUGO, "Use Vite for the shop.")]
    both = records(run, type(planted)(planted.conversation, tuple(claims)))
    assert corrected(run, "reject", both[0]) == [both[1]]


def test_a_file_in_the_repository_serves_a_fresh_home(tmp_path):
    (tmp_path / "shop").mkdir()
    homes = [Home.find(tmp_path / name) for name in ("first", "second", "third")]
    for home in homes:
        home.create()
        home.settings_file.write_text(
            "[projects.shop]\nrepo = '../shop'\ncorrections = 'fixes.jsonl'", encoding="utf-8"
        )
    with open_session(homes[0]) as run:
        hugo, vite = records(run, HUGO, "Use Vite.")
        corrected(run, "reject", vite)
        wanted = corrected(run, "accept", hugo)
    assert (tmp_path / "shop" / "fixes.jsonl").exists()
    with open_session(homes[1]) as run:
        assert records(run, HUGO, "Use Vite.") == wanted
        revision = run.store.revision
        assert (records(run), run.store.revision) == (wanted, revision)
    with open_session(homes[2]) as run:  # a teammate who has none of the chats
        (alone,) = records(run)
        assert (alone.id, alone.statement, alone.evidence[0].source) == (hugo.id, HUGO, "correction")


def test_a_broken_or_missing_file_loses_nothing(run):
    hugo, vite = records(run, HUGO, "Use Vite.")
    wanted = corrected(run, "reject", vite)
    file = run.home.path / "corrections.jsonl"
    broken = b"<<<<<<< HEAD\r\n" + file.read_bytes()[:40] + b'\r\n{"action": "reword"}\r\n\xff'
    file.write_bytes(broken)
    assert records(run) == wanted
    assert [warning.split(": ")[1][:22] for warning in run.progress.warnings] == [
        "line 1 is a merge conf",
        "line 2 is not a JSON o",
        "line 3 is not a correc",
        "line 4 is not a JSON o",
    ]
    corrected(run, "accept", hugo)
    assert file.read_bytes().startswith(broken)
    file.unlink()
    assert len(corrected(run, "reword", hugo, text="Hugo builds the blog")) == 1
    assert len(file.read_bytes().splitlines()) == 3
    file.write_bytes(b"")
    assert records(run) == [hugo, vite]


def test_private_values_reach_neither_the_file_nor_the_store(run):
    address = "@".join(["meera.k", "northmill.org"])
    actions.add(stages.corrections(run), "shop", f"Send alerts to {address}")
    file = run.home.path / "corrections.jsonl"
    assert address not in file.read_text(encoding="utf-8")
    by_hand = json.dumps({"action": "add", "project": "shop", "text": f"Copy invoices to {address}"})
    file.write_text(f"# a comment\n{by_hand}\n", encoding="utf-16")
    (record,) = records(run)
    assert record.statement.startswith("Copy invoices to [EMAIL_")
    assert "holds a private value" in run.progress.warnings[-1]


@pytest.mark.parametrize(
    ("action", "details"),
    [
        ("close", {}),
        ("answer", {"text": "x"}),
        ("restore", {}),
        ("reword", {"text": " "}),
        ("reassign", {"to": "shop"}),
    ],
)
def test_an_action_that_does_not_suit_writes_nothing(run, action, details):
    (hugo,) = records(run, HUGO)
    with pytest.raises(UsageError):
        actions.correct(stages.corrections(run), action, [hugo.id], **details)
    assert not (run.home.path / "corrections.jsonl").exists()


def ruled(run, relation, later, *earlier, text=""):
    said = [Ruling(relation, later.id, one.id, text, conversations=("chat-0",)) for one in earlier]
    rulings.save(run.store, said, "test")
    return records(run)


@pytest.mark.parametrize(("action", "left"), [("reject", []), ("veto", ["rejected"]), ("accept", ["accepted"])])
@pytest.mark.parametrize("best", [1, 2])
def test_a_correction_reaches_all_that_a_model_merged(run, action, left, best):
    said = ("Visitors sign the paper book.", "Guests write their names by hand.", "commit| Log arrivals in a ledger")
    others = records(run, *said)
    (merged,) = ruled(run, "same", others.pop(best), *others)
    assert [record.status for record in corrected(run, action, merged)] == left


def test_a_review_outlasts_a_ruling_and_keeps_an_amendment(run):
    old, new = records(run, "Invoices are archived as PDF for 7 years.", "Make the retention 10 years.")
    _, whole = ruled(run, "amends", new, old, text="Invoices are archived as PDF for 10 years.")
    old, whole = corrected(run, "accept", whole)
    assert (old.status, old.reviewed) == ("superseded", False)
    assert whole.statement == "Invoices are archived as PDF for 10 years."
    assert [record.status for record in corrected(run, "restore", old)] == ["accepted", "accepted"]
