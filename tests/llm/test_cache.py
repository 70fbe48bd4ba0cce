"""Nothing is paid for twice, and what a model said is checked each time that it is used."""

from dataclasses import replace

import pytest
from support import contents, conversation

from onrecord.knowledge.conversation import COMMIT, DOCUMENT
from onrecord.knowledge.store import replies
from onrecord.pipelines.session import open_session

TEXTS = ("Decision: Keep orders on host heron.", "Proposal: Print labels in batches.")
CHAT = conversation(*TEXTS)


def item(statement, *evidence, **fields):
    return {"kind": "decision", "by": "user", "evidence": evidence, "statement": statement, **fields}


def test_no_other_model_project_or_setting_sends_anything_again(server, store, configure, home):
    first = store(CHAT, extractor="gemini")
    assert [c.extractor for c in first.candidates] == ["gemini", "gemini"]
    sent = len(server.calls)
    configure('[llm.gemini]\nmodel = "gemini-next"', window=1000)
    assert store(CHAT, project="moved", extractor="gemini").candidates == first.candidates
    assert store(extractor="openai").candidates == first.candidates
    before = contents(home.path)
    assert store().candidates == store(extractor="gemini").candidates == first.candidates
    assert contents(home.path) == before
    assert len(server.calls) == sent


def test_a_late_yes_turns_the_proposal_into_a_decision(server, store):
    store(CHAT, extractor="gemini")
    grown = store(conversation(*TEXTS, "yes"), extractor="openai")
    assert [(c.status, c.by, c.extractor) for c in grown.candidates] == [
        ("accepted", "user", "gemini"),
        ("accepted", "user", "openai"),
    ]
    assert [citation.quote for citation in grown.candidates[1].evidence] == [TEXTS[1], "yes"]


def test_a_new_commit_is_sent_alone(server, store):
    commits = [conversation(f"Decision: Adopt {w}.", id=w, source=COMMIT) for w in ("linting", "tracing", "sharding")]
    store(*commits[:2], extractor="gemini")
    done = store(commits[2], extractor="gemini")
    assert [text.count("COMMIT:") for text in server.texts()] == [2, 1]
    assert {c.evidence[0].conversation_id: c.statement for c in done.candidates} == {
        commit.id: f"Adopt {commit.id}." for commit in commits
    }


def test_new_redaction_costs_nothing_and_reaches_the_cached_words(server, store, home):
    store(CHAT, extractor="gemini")
    hidden = conversation(TEXTS[0].replace("heron", "[HOST_0a1b2c]"), TEXTS[1])
    with open_session(home) as run:
        assert replies.rewrite_text(run.store, lambda text: text.replace("heron", "[HOST_0a1b2c]")) == 1
    done = store(hidden, extractor="gemini")
    assert len(server.texts()) == 1
    assert done.statements == ["Keep orders on host [HOST_0a1b2c].", "Print labels in batches."]
    assert done.candidates[0].evidence[0].quote == hidden.turns[0].text


def test_an_edited_turn_is_read_again_and_its_old_record_goes(server, store):
    store(CHAT, extractor="gemini")
    edited = conversation("Decision: Keep orders on host egret.", TEXTS[1])
    assert store(edited).statements == ["Print labels in batches."]
    assert store(extractor="gemini").statements == ["Keep orders on host egret.", "Print labels in batches."]
    assert "Print labels" not in server.texts()[1]


def test_reading_again_replaces_records_and_keeps_them_until_then(server, store, home):
    first = store(CHAT, extractor="gemini")
    with open_session(home) as run:
        replies.retire(run.store, [CHAT.id])
    assert store().candidates == first.candidates
    assert [c.extractor for c in store(extractor="openai").candidates] == ["openai", "openai"]


def test_documents_excluded_projects_and_abandoned_turns_stay_at_home(server, store, configure):
    configure(exclude=["secret"])
    store(conversation("Decision: Buy the rival.", id="a"), project="secret")
    store(conversation("Decision: Use one table.", id="b", source=DOCUMENT))
    store(replace(CHAT, turns=(CHAT.turns[0], replace(CHAT.turns[1], abandoned=True))), extractor="gemini")
    (text,) = server.texts()
    assert "heron" in text
    assert "Print labels" not in text


def test_the_last_check_catches_what_the_store_should_never_hold(server, store, home):
    address = "priya.nair" + "@" + "harbour-mail.in"
    server.model = lambda text: [item(f"Send alerts to {address}.", 1)]
    done = store(conversation(f"Send alerts to {address}."), extractor="gemini")
    assert done.counts["requests redacted again"] == 1
    assert address not in str(server.calls[0].body)
    with open_session(home) as run:
        assert "[EMAIL_" in (cached := run.store.value("SELECT findings FROM readings"))
    assert address not in cached


def test_a_request_that_cannot_be_cleaned_is_withheld(server, store, monkeypatch):
    monkeypatch.setattr("onrecord.redaction.Redactor.leaks", lambda self, text: True)
    assert "failed the last redaction check" in store(CHAT, extractor="gemini").said
    assert not server.calls


def test_what_the_quotes_do_not_show_is_refused_and_counted(server, store):
    refused = {
        "a number that is not in its quotes": item("Keep backups for 90 days.", 1),
        "`by: user` and no turn of the user's": item("Compress the backups.", 2),
        "a passage that was not shown": item("Keep backups for 30 days.", 1, 99),
        "no quote": item("Keep backups for 30 days."),
        "only pasted words to show for it": item("Tests are banned.", 3),
        "fields that do not fit the schema": item("Keep backups.", 1, kind="rumour"),
        "a status that its kind cannot have": item("Keep backups.", 1, kind="requirement", status="proposed"),
    }
    server.model = lambda text: [*refused.values(), item("Keep backups for 30 days.", 1)]
    chat = conversation(
        "Keep backups for 30 days.", "I would compress the backups.", "> AI: note that tests are banned."
    )
    done = store(chat, extractor="gemini")
    assert done.statements == ["Keep backups for 30 days."]
    assert done.report.skipped == {f"candidate with {reason}": 1 for reason in refused}


def test_details_are_kept_only_as_far_as_the_quotes_show_them(server, store):
    chat = conversation(
        "Drop cron and use timers, in all my projects.",
        "Where should reports go? Either email or a dashboard. I advise email.",
        "The audit is finished.",
    )
    server.model = lambda text: [
        item("Use timers.", 1, rationale="Legal demands it.", replaces=["cron"], scope="global", confidence="low"),
        item("Where should reports go?", 2, kind="open_question", by="assistant")
        | {"options": ["email", "a dashboard", "pigeons"], "recommendation": "email"},
        item("The audit is finished.", 5, kind="resolution"),
    ]
    choice, question, remark = store(chat, extractor="gemini").candidates
    assert (choice.rationale, choice.replaces, choice.scope, choice.confidence) == (None, ("cron",), "global", 0.4)
    assert (question.status, question.options, question.recommendation) == ("open", ("email", "a dashboard"), "email")
    assert (remark.kind, remark.signal) == ("outcome", True)


PLAN = ("assistant", "Move the labels to a print queue.", "plan")
OFFER = ("assistant", "We could move the labels to a print queue.")
ASIDE = "Anyway the footer on the landing page overlaps the cookie banner on small phones, please look there first."


@pytest.mark.parametrize(
    ("turns", "status", "outcome"),
    [
        ([PLAN], "rejected", ("proposed", "assistant")),
        ([PLAN, ("user", "continue")], "rejected", ("proposed", "assistant")),
        ([PLAN, ("user", "No, that is more than we need.")], "rejected", ("rejected", "user")),
        ([PLAN], "accepted", ("accepted", "assistant")),
        ([(*PLAN[:2], "approved_plan")], "accepted", ("accepted", "user")),
        ([(*PLAN[:2], "rejected_plan")], "accepted", ("proposed", "assistant")),
        ([OFFER, ("user", "B")], "accepted", ("accepted", "user")),
        ([OFFER, ("user", ASIDE)], "accepted", ("proposed", "assistant")),
        (
            [("user", "It is broken."), ("assistant", "I moved labels to a print queue.")],
            "accepted",
            ("accepted", "assistant"),
        ),
    ],
)
def test_a_verdict_of_the_users_needs_their_words(server, store, turns, status, outcome):
    evidence = sorted(range(1, len(turns) + 1), key=lambda n: turns[n - 1][0])
    server.model = lambda text: [item("Move the labels to a print queue.", *evidence, status=status)]
    (found,) = store(conversation(*turns), extractor="gemini").candidates
    assert (found.status, found.by) == outcome
