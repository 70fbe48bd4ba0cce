"""Ids, evidence, history and the links that take more than two remarks."""

import re
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from planting import Planted, chat, chats, consolidated, material

from onrecord.extractors.consolidation.project import consolidate_project
from onrecord.knowledge.conversation import DOCUMENT
from onrecord.text import echo

REMARKS = [
    "Use SendGrid for receipts.",
    "Switch receipts to Postmark.",
    "Go back to SendGrid for receipts.",
    "assistant| I moved receipts to Mailgun.",
    "proposed| I suggest Postmark for receipts.",
    "rejected| Use SendGrid for receipts.",
    "superseded| Use Postmark for receipts.",
    "unsure| Use Postmark for receipts.",
    "Do not use Postmark for receipts.",
    "Use Postmark for receipts with a dedicated address pool.",
    "open_question| Which email provider do we use for receipts?",
    "promise| I'll set up Postmark for receipts.",
    "signal| Set up Postmark for receipts, done.",
    "commit| Use Postmark for receipts",
]


@given(st.lists(st.sampled_from(REMARKS), max_size=9), st.randoms())
def test_any_history_gives_sound_records_whatever_the_order_of_import(said, random):
    given = material(*said)
    result = consolidate_project(given)
    shuffled = random.sample(given.candidates, len(given.candidates))
    conversations = dict(random.sample(list(given.conversations.items()), len(given.conversations)))
    assert consolidate_project(replace(given, candidates=shuffled, conversations=conversations)) == result

    by_id = {record.id: record for record in result.records}
    assert len({r.id for r in [*result.records, *result.pending]}) == len(result.records) + len(result.pending)
    assert not any(record.links or record.superseded_by for record in result.pending)
    for record in result.records:
        assert echo.RECORD_ID.fullmatch(record.id)
        assert record.history[-1].status == record.status
        assert [change.at for change in record.history] == sorted(change.at for change in record.history)
        for citation in record.evidence:
            turn = given.conversations[citation.conversation_id].turns[citation.turn]
            assert turn.text[citation.start : citation.end] == citation.quote
        for link in record.links:
            assert link.target in (given.conversations if link.type == "implemented_by" else by_id.keys() - {record.id})
        assert all(record.id in by_id[id].linked("conflicts_with") for id in record.linked("conflicts_with"))
        assert all(by_id[id].superseded_by == record.id for id in record.linked("supersedes"))
        assert not record.superseded_by or record.status == "superseded"
        line = [record]
        while line[-1].superseded_by:
            line.append(by_id[line[-1].superseded_by])
            assert len(line) <= len(by_id)


def test_an_id_hangs_on_its_passage_and_not_on_wording_or_project():
    planted = chat("Use Hugo for the blog.")
    (first,) = consolidated(planted)
    moved = chat("Use Hugo for the blog.", project="other").changed(statement="The blog is built with Hugo")
    (second,) = consolidate_project(replace(material(moved), project="other")).records
    assert first.id == second.id
    assert first.id.startswith("d-")


def test_one_passage_gives_two_ids_and_the_choice_settles_the_option():
    planted = chat("Skip Gatsby and go with Hugo.")
    (found,) = planted.candidates
    both = (
        found.model_copy(update={"status": "rejected", "statement": "Build the blog with Gatsby"}),
        found.model_copy(update={"statement": "Go with Hugo"}),
    )
    option, choice = consolidated(Planted(planted.conversation, both))
    assert choice.id == consolidated(planted)[0].id != option.id
    assert option.linked("settled_by") == [choice.id]


def test_the_users_word_leads_a_merged_record():
    (record,) = consolidated("assistant| I chose Hugo for the blog.", "We're going with Hugo for the blog.")
    assert (record.by, record.statement) == ("user", "We're going with Hugo for the blog.")
    assert [(c.role, c.purpose) for c in record.evidence] == [("user", "states"), ("assistant", "restates")]
    assert record.as_of.startswith("2026-01-08")


def test_history_tells_what_held_on_a_date():
    old, new = consolidated(
        "proposed| I suggest Hugo for the blog.", "Use Hugo for the blog.", "Move the blog to Ghost."
    )
    days = ["2026-01-01", "2026-01-06", "2026-01-09", "2026-01-12"]
    assert [old.status_on(day) for day in days] == [None, "proposed", "accepted", "superseded"]
    assert [new.status_on(day) for day in days] == [None, None, None, "accepted"]


def test_going_back_supersedes_and_is_flagged():
    first, second, third = consolidated(*REMARKS[:3])
    assert (first.superseded_by, second.superseded_by, third.status) == (second.id, third.id, "accepted")
    assert third.linked("revives") == [first.id]


def test_an_agent_that_undoes_settled_work_is_flagged_and_overrules_nothing():
    first, second, third = consolidated(*REMARKS[:2], "assistant| I'll use SendGrid for receipts.")
    assert second.status == "accepted"
    assert (third.linked("revives"), third.linked("conflicts_with")) == ([first.id], [second.id])


def test_taking_up_a_rejected_option_is_flagged():
    option, choice = consolidated("rejected| Run an Elasticsearch cluster beside the shop.", "Let's use Elasticsearch.")
    assert (option.status, choice.linked("revives")) == ("rejected", [option.id])


def test_a_conflict_ends_when_the_user_settles_it():
    first, second, third = consolidated(REMARKS[0], REMARKS[3], "Switch receipts to Postmark.")
    assert (first.superseded_by, second.superseded_by) == (third.id, third.id)
    assert not any(record.linked("conflicts_with") for record in (first, second, third))


def test_a_proposal_is_rejected_only_in_words():
    proposal = "proposed| I suggest Mailgun for receipts."
    passed_over, choice = consolidated(proposal, "Use Postmark for receipts.")
    assert (passed_over.status, passed_over.linked("settled_by")) == ("proposed", [choice.id])
    refused, choice = consolidated(proposal, "Use Postmark for receipts, not Mailgun.")
    assert (refused.status, refused.linked("settled_by")) == ("rejected", [choice.id])
    assert refused.evidence[-1].purpose == "rejects"


def test_more_detail_refines():
    first, second = consolidated("Use Postmark for receipts.", REMARKS[9])
    assert (first.status, second.linked("refines")) == ("accepted", [first.id])


def test_dropping_an_option_that_has_two_uses_is_no_supersession():
    records = consolidated("Use Redis for sessions.", "Use Redis for rate limits.", "Replace Redis with Valkey.")
    assert [record.status for record in records] == ["accepted"] * 3
    assert len(records[2].linked("conflicts_with")) == 2


def test_a_models_word_for_what_is_replaced_counts():
    later = chat("Wristbands from now on.", n=1).changed(statement="Use wristbands", replaces=("paper tickets",))
    old, new = consolidated("Use paper tickets for entry.", later)
    assert old.superseded_by == new.id


def test_an_abandoned_turn_supersedes_nothing():
    later = chat(REMARKS[1], n=1)
    turns = tuple(replace(turn, abandoned=True) for turn in later.conversation.turns)
    old, new = consolidated(REMARKS[0], replace(later, conversation=replace(later.conversation, turns=turns)))
    assert (old.status, new.evidence[0].abandoned) == ("accepted", True)


def test_without_dates_nobody_knows_which_came_last():
    later = chat("Use Postmark for receipts.", n=1)
    turns = tuple(replace(turn, at=None) for turn in later.conversation.turns)
    undated = replace(later, conversation=replace(later.conversation, turns=turns, started_at=None))
    old, new = consolidated(REMARKS[0], undated)
    assert (old.status, old.linked("conflicts_with"), new.as_of) == ("accepted", [new.id], None)


def test_unsure_candidates_wait_and_signals_are_nothing():
    result = consolidate_project(material("unsure| Use Hugo for the blog.", "signal| The tests are done."))
    assert (result.records, [record.statement for record in result.pending]) == ([], ["Use Hugo for the blog."])


def test_a_stale_quote_moves_with_its_text_or_takes_its_candidate_away():
    planted = chat("Use Hugo for the blog.")
    grown = replace(planted, conversation=chat("talk| Hello.", "talk| x").conversation)
    turn = replace(planted.conversation.turns[0], text="Right. Use Hugo for the blog.")
    moved = replace(planted.conversation, turns=(replace(turn, anchor="new", text="Hello."), turn))
    (record,) = consolidated(replace(planted, conversation=moved))
    assert (record.evidence[0].turn, record.evidence[0].start) == (1, 7)
    result = consolidate_project(material(grown))
    assert (result.records, result.stale) == ([], 1)


def test_a_revert_supersedes_its_commit_and_reverting_that_goes_backwards():
    change, revert, again = chats("commit| Scale the geocoder", 'commit| Revert "Scale it"', "commit| Bring it back")
    revert = revert.changed(replaces=(change.conversation.id,))
    first, second, third = consolidated(change, revert, again.changed(replaces=(revert.conversation.id,)))
    assert (first.superseded_by, second.superseded_by, third.linked("revives")) == (second.id, third.id, [first.id])
    assert (first.sha, first.paths) == (change.conversation.id, ("src/app.py",))


def test_a_revert_does_not_overrule_the_chat_that_the_commit_carried_out():
    said, change, revert = chats("Use Hugo for the blog.", "commit| Use Hugo for the blog", "commit| Undo the last one")
    decision, undone = consolidated(said, change, revert.changed(replaces=(change.conversation.id,)))
    assert (decision.status, decision.linked("conflicts_with")) == ("accepted", [undone.id])
    assert not decision.linked("implemented_by")


def test_a_commit_with_no_candidate_implements_a_decision():
    said = chats(
        "commit talk| Store prices as integer paise",
        "Store prices as integer paise.",
        "commit talk| Add tests for prices as integer paise",
        "commit talk| Format prices on the basket page",
        "commit talk| feat(db): store prices as integer paise (#12)",
    )
    (record,) = consolidated(*said)
    assert record.linked("implemented_by") == [record.sha] == [said[-1].conversation.id]
    assert [citation.purpose for citation in record.evidence] == ["states", "implements"]


def adr(number, remark, n):
    return chat(remark, n=n, id=f"doc:shop:docs/adr/{number:04}-choice.md", source=DOCUMENT)


def test_decision_records_supersede_by_number_from_either_side():
    old, new = consolidated(adr(2, "One zone.", 0), adr(7, "Split names by stack.", 1).changed(replaces=("adr:2",)))
    assert old.superseded_by == new.id
    marked = adr(2, "superseded| «One zone.»\n\nSuperseded by [Naming](0007-choice.md)", 0)
    old, new = consolidated(marked, adr(7, "Split names by stack.", 4))
    assert (old.superseded_by, old.status_on("2026-01-10"), old.as_of) == (new.id, "accepted", new.as_of)


def test_a_commit_that_says_it_follows_a_decision_record_implements_it():
    citing, following = (
        chat(f"commit talk| Rename zones\n\n{body}", n=n)
        for n, body in [(1, "See ADR 2."), (2, "In line with ADR-002.")]
    )
    (record,) = consolidated(adr(2, "One zone.", 0), citing, following)
    assert record.linked("implemented_by") == [following.conversation.id]


def test_decision_records_that_name_each_other_make_no_circle():
    first, second = adr(1, "One zone.", 0), adr(2, "Split names by stack.", 1)
    records = consolidated(first.changed(replaces=("adr:2",)), second.changed(replaces=("adr:1",)))
    assert sorted(record.status for record in records) == ["accepted", "superseded"]


def test_records_get_entities():
    (record,) = consolidated("Use Postgres for `orders.sql`.")
    assert any(re.match("Postgre", entity.name) for entity in record.entities)
