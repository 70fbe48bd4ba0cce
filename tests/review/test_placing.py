"""Merging records, pinning and dropping them, and the order of the queue."""

import pytest
from planting import chat, consolidated, store
from stored import perform

from onrecord.knowledge.store.records import find_record, load_records
from onrecord.pipelines import stages
from onrecord.pipelines.review import actions
from onrecord.pipelines.review.queue import in_order
from onrecord.pipelines.session import open_session
from onrecord.renderers.project import current_page, render_project


@pytest.fixture
def run(home):
    with open_session(home) as run:
        yield run


def records(run, *said):
    if said:
        store(run, *said)
    perform(run, stages.RECORDS)
    return sorted(load_records(run.store), key=lambda record: record.history[0].at)


def corrected(run, action, record, **details):
    actions.correct(stages.corrections(run), action, [record.id], **details)
    return records(run)


def test_a_merged_record_keeps_both_quotes_takes_later_corrections_whole_and_comes_apart_again(run):
    before = first, second = records(run, "Use Hugo for the blog.", "Articles are built as static files.")
    corrected(run, "explain", first, text="It needs\n no server.")
    (merged,) = corrected(run, "merge", first, other=second.id)
    assert (merged.id, merged.statement, merged.rationale) == (second.id, second.statement, "It needs no server.")
    assert {first.statement, second.statement} <= {citation.quote for citation in merged.evidence}
    assert (merged.seen_in, find_record(run.store, first.id)) == (2, merged)
    assert corrected(run, "reject", merged) == []
    for _ in range(3):
        actions.undo(stages.corrections(run))
    assert records(run) == before


@pytest.mark.parametrize("kept", [0, 2])
def test_merging_the_ends_of_a_chain_makes_no_circle(run, kept):
    chain = records(run, "Use SendGrid for receipts.", "Switch receipts to Postmark.", "Switch receipts to Mailgun.")
    assert [record.status for record in chain] == ["superseded", "superseded", "accepted"]
    after = {r.id: (r.status, r.superseded_by) for r in corrected(run, "merge", chain[2 - kept], other=chain[kept].id)}
    assert after == {chain[kept].id: ("accepted", None), chain[1].id: ("superseded", chain[kept].id)}


def test_a_pin_wins_a_place_on_a_full_page_and_a_drop_brings_no_other_line_in(run):
    padding = "and keep every one of its old entries readable for the auditors who come each spring"
    said = [f"Store table{n} in shard{n} of cluster{n} {padding}." for n in range(60)]
    found = records(run, chat(*said), chat("legacy_fact| The till runs on host alder.", n=1))
    shown, page = current_page(run.store, "shop", found)
    assert page == render_project(run.store, "shop")["CURRENT.md"]
    assert {record.id for record in found if record.id in page} == set(shown)
    left_out = [record for record in found if record.id not in shown]
    assert len(left_out) > 2
    book = stages.corrections(run)
    actions.correct(book, "drop", shown[:1])
    after = records(run)
    assert current_page(run.store, "shop", after).ids == shown[1:]
    assert not any(record.reviewed for record in after)
    assert shown[0] in render_project(run.store, "shop")["DECISIONS.md"]
    actions.correct(book, "accept", shown)
    actions.correct(book, "pin", pins := [left_out[0].id, left_out[-1].id])
    assert set(current_page(run.store, "shop", records(run)).ids[:2]) == set(pins)


def test_a_rejected_record_does_not_come_back_in_the_words_of_its_commit(run):
    (record,) = records(run, "Use Hugo for the blog.", "commit| Use Hugo for the blog")
    assert [citation.purpose for citation in record.evidence] == ["states", "implements"]
    assert corrected(run, "reject", record) == []


def test_no_harmful_group_hides_another_and_answers_do_not_reorder_the_rest():
    (base,) = consolidated("Use Hugo for the blog.")
    offered = (base.evidence[0].model_copy(update={"role": "assistant", "purpose": "proposes"}),)
    agreed = (*offered, base.evidence[0].model_copy(update={"purpose": "accepts"}))

    def some(name, count, **fields):
        return [base.model_copy(update={"id": f"{name}{n}", **fields}) for n in range(count)]

    page, plans = some("page", 40, importance=0.9), some("plan", 30, evidence=offered, importance=0.5)
    found = [*some("minor", 50), *page, *plans, *some("yes", 2, evidence=agreed), *some("no", 2, status="rejected")]
    shown = [record.id for record in page]
    order = [item.record.id for item in in_order(found, some("unsure", 9), shown)]
    assert order[:8] == ["yes0", "page0", "no0", "yes1", "page1", "plan0", "page2", "no1"]
    assert {id.rstrip("0123456789") for id in order[74:]} == {"minor", "unsure"}
    answered = [record.model_copy(update={"reviewed": record.id in order[:4]}) for record in found]
    assert [item.record.id for item in in_order(answered, some("unsure", 9), shown)] == order[4:]
