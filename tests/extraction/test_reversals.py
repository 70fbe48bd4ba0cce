"""What a reply does to an offer, and what a later turn does to what was settled."""

import pytest
from support import conversation

from onrecord.extractors.consolidation.project import Material, consolidate_project
from onrecord.extractors.offline.chat.extraction import from_chat

OFFER = "The feed is rebuilt on every visit. I recommend caching the feed for ten minutes. Shall I?"


def records(*chats):
    """Each chat is a tuple of turns, and a month later than the one before."""
    held = [conversation(*turns, id=f"chat-{n}", project="p", day=f"2026-0{n + 1}-05") for n, turns in enumerate(chats)]
    candidates = [candidate for chat in held for candidate in from_chat(chat)]
    return consolidate_project(Material("p", candidates, {chat.id: chat for chat in held})).records


def standing(*chats):
    return sorted((record.status, record.statement) for record in records(*chats))


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("yeah that'd be grand", "accepted"),
        ("no objection, go", "accepted"),
        ("nice thought but no", "rejected"),
        ("I'd really rather not", "rejected"),
        ("whatever, I have other worries", "proposed"),
        ("ok, next thing, the footer is crooked", "proposed"),
        ("oh great, just what we need, more caching 🙄", "proposed"),
    ],
)
def test_only_words_that_approve_it_make_an_offer_the_users_decision(reply, status):
    found = records(("the feed is slow", OFFER, reply))
    assert [record.status for record in found if "aching the feed" in record.statement] == [status]


def test_an_option_that_is_named_only_to_be_refused_is_not_picked():
    options = "Two ways:\n\nA) Print the tickets at home.\nB) Collect the tickets at the door.\n\nWhich do you prefer?"
    assert standing(("tickets?", options, "B would annoy everyone")) == []
    assert standing(("tickets?", options, "not B, A please")) == [("accepted", "Print the tickets at home")]


@pytest.mark.parametrize("undoing", ["no, put that back", "that's worse, revert it", "I take that back"])
def test_a_reversal_that_only_points_back_ends_what_was_just_settled(undoing):
    [record] = records(("the feed is slow", OFFER, "yes", "Done.", undoing, "Reverted."))
    assert record.status == "superseded"
    assert [c.quote for c in record.evidence if c.purpose == "supersedes"] == [undoing]


def test_a_later_reversal_ends_the_record_that_it_names_and_no_other():
    chat = (
        *("We'll use Leaflet for the trail map.", "Done."),
        *("We'll use Caddy for TLS.", "Done."),
        *("Leaflet was a mistake, take it out again", "I've taken Leaflet out."),
    )
    assert standing(chat) == [
        ("accepted", "We'll use Caddy for TLS"),
        ("superseded", "We'll use Leaflet for the trail map"),
    ]


def test_undoing_other_work_ends_nothing():
    chat = ("We'll use Caddy for TLS.", "Noted.", "fix the lint error", "Renamed a variable.", "undo that", "Reverted.")
    assert standing(chat) == [("accepted", "We'll use Caddy for TLS")]


def test_a_reversal_that_could_mean_either_of_two_leaves_both_for_review():
    assert standing(("We'll use Caddy for TLS. We'll use Hugo for the blog.", "Done.", "undo that", "Reverted.")) == []


@pytest.mark.parametrize(
    ("rule", "change", "whole"),
    [
        (
            "Rule: loans last 21 days and need a card.",
            "We're extending loans to 28 days.",
            "Loans last 28 days and need a card",
        ),
        (
            "Never release on Mondays.",
            "One exception to the Monday release rule: hotfixes can ship.",
            "Never release on Mondays; except that hotfixes can ship",
        ),
    ],
)
def test_an_amended_rule_is_replaced_by_the_whole_rule_which_quotes_both(rule, change, whole):
    old, new = records((rule, "Noted."), (change, "Noted."))
    assert (old.status, old.superseded_by, new.status, new.statement) == ("superseded", new.id, "accepted", whole)
    assert [citation.quote for citation in new.evidence] == [change, rule]


def test_a_like_rule_on_another_subject_amends_nothing():
    chats = (
        ("Door codes must expire after 30 days.", "Noted."),
        ("Gift vouchers expire after 90 days from now on.", "Ok."),
    )
    assert [status for status, _ in standing(*chats)] == ["accepted", "accepted"]


def test_neighbouring_choices_on_different_subjects_share_no_quote():
    found = records(("Forget Heroku, we'll use Fly for hosting. Let's use Bulma for the styles.", "Noted."))
    assert [len(record.evidence) for record in found] == [1, 1]
