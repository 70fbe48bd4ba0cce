"""Gemini's Batch API, through the real SDK."""

import pytest
from support import conversation

from onrecord.knowledge import ledger
from onrecord.knowledge.errors import UsageError

CHATS = [conversation(f"Decision: Adopt {word}.", id=word) for word in ("linting", "paging", "tracing")]
BATCH = {"extractor": "gemini", "batch": True}


def test_one_run_submits_and_a_later_one_collects_at_half_price(server, store, home):
    server.job_state = "BATCH_STATE_RUNNING"
    assert "Submitted 3 requests" in store(*CHATS, **BATCH).said
    assert "evidence" in str(server.calls[0].body["generationConfig"]["responseJsonSchema"])
    assert "written memory" in str(server.calls[0].body["systemInstruction"])
    for options in ({}, BATCH, {"extractor": "gemini"}, {"extractor": "openai"}):
        assert "1 batch job" in store(**options).said
    assert len(server.calls) == 3
    server.job_state = "BATCH_STATE_SUCCEEDED"
    grown = conversation("Decision: Adopt linting.", "Good.", id="linting")
    done = store(grown, extractor="gemini")
    assert [(c.evidence[0].conversation_id, c.statement) for c in done.candidates] == [
        (chat.id, f"Adopt {chat.id}.") for chat in CHATS
    ]
    charge = ledger.charges(home)[0]
    assert charge.usd == pytest.approx((charge.input_tokens * 0.15 + (charge.output_tokens + 50) * 1.25) / 1e6)


@pytest.mark.parametrize("fault", ["hang up", 503])
def test_a_submission_of_unknown_fate_is_paid_for_once(server, store, fault):
    server.submit_fault = fault
    assert store(*CHATS, **BATCH).report.failed
    server.submit_fault = None
    store(**BATCH)
    assert len(store(**BATCH).candidates) == 3
    assert len(server.texts()) == 3


def test_what_a_job_left_unanswered_goes_into_the_next(server, store):
    server.fault = lambda call: 500 if "paging" in call.text else None
    store(*CHATS, **BATCH)
    server.fault = lambda call: None
    assert "no usable answer to 1 request" in store(**BATCH).said
    server.job_state = "BATCH_STATE_EXPIRED"
    store(**BATCH)
    server.job_state = "BATCH_STATE_SUCCEEDED"
    assert len(store(**BATCH).candidates) == 3
    assert ["paging" in text for text in server.texts()[3:]] == [True, True]


def test_only_what_the_budget_covers_is_submitted(server, store):
    assert "Stopped before" in store(*CHATS, **BATCH, budget=0.025).said
    assert len(server.calls) == 2


def test_batch_is_for_gemini(server, store):
    with pytest.raises(UsageError, match="--batch needs"):
        store(extractor="openai", batch=True)


def test_a_job_that_was_refused_holds_nothing_back(server, store):
    server.submit_fault = 404
    assert "retired" in store(*CHATS, **BATCH).said
    assert len(store(extractor="openai").candidates) == 3
