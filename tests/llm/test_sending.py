"""Live requests, through the real SDKs."""

import itertools

import pytest
from support import conversation

from onrecord.knowledge import ledger
from onrecord.knowledge.settings.llm import LlmSettings
from onrecord.knowledge.store import replies
from onrecord.models.http import retry_after
from onrecord.models.pace import Pace
from onrecord.models.retries import TransientError, retrying
from onrecord.pipelines.session import open_session

WORDS = ("linting", "tracing", "sharding", "paging", "signing", "queueing")
CHATS = [conversation(f"Decision: Adopt {word}.", id=f"chat-{n}") for n, word in enumerate(WORDS)]
both = pytest.mark.parametrize("extractor", ["gemini", "openai"])


def in_turn(*faults):
    left = iter(faults)
    return lambda call: next(left, None)


def test_gemini_is_held_to_the_schema_and_to_a_length(server, store, configure):
    configure('[llm.gemini]\nthinking_level = "low"')
    store(CHATS[0], extractor="gemini")
    (call,) = server.calls
    config = call.body["generationConfig"]
    assert call.path.endswith("/models/gemini-3.5-flash-lite:generateContent")
    assert (config["responseMimeType"], config["maxOutputTokens"]) == ("application/json", 8192)
    assert "evidence" in config["responseJsonSchema"]["properties"]["items"]["items"]["required"]
    assert list(config["thinkingConfig"].values()) == ["LOW"]


@pytest.mark.parametrize(("mode", "asked"), [("json_schema", "json_schema"), ("json", "json_object"), ("text", None)])
def test_each_way_to_ask_an_openai_server_for_json(server, store, configure, mode, asked):
    configure(f'[llm.openai]\nmode = "{mode}"\nmodel = "small"')
    done = store(conversation("Decision: Read ${{ secrets.NAME }} in the workflow."), extractor="openai")
    (call,) = server.calls
    assert done.statements == ["Read ${{ secrets.NAME }} in the workflow."]
    assert (call.body["model"], call.body["max_tokens"]) == ("small", 8192)
    assert call.body.get("response_format", {}).get("type") == asked
    assert "additionalProperties" in str(call.body)
    assert call.body.get("response_format", {}).get("json_schema", {"strict": True})["strict"]


@both
def test_passing_faults_change_no_record(server, store, configure, extractor, capfd):
    configure(timeout=0.3, attempts=9)
    server.fault = in_turn(429, 503, "hang", "hang up", "bad json", (200, [], {}), "truncated", 500)
    done = store(conversation("Decision: Adopt linting.", "Proposal: Adopt tracing.", "yes"), extractor=extractor)
    assert [(c.statement, c.status) for c in done.candidates] == [
        ("Adopt linting.", "accepted"),
        ("Adopt tracing.", "accepted"),
    ]
    assert not [warning for warning in done.report.warnings if "Gemini's terms" not in warning]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("extractor", "fault"),
    [
        ("openai", (429, {}, {"retry-after": "0.3"})),
        ("gemini", (429, {"error": {"details": [{"@type": "google.rpc.RetryInfo", "retryDelay": "0.3s"}]}}, {})),
    ],
)
def test_the_servers_delay_is_honoured(server, store, extractor, fault):
    server.fault = in_turn(fault)
    assert store(CHATS[0], extractor=extractor).candidates
    assert server.calls[1].at - server.calls[0].at >= 0.3


@pytest.mark.parametrize(
    ("extractor", "fault", "advice"),
    [
        ("gemini", 404, "under [llm.gemini]"),
        ("gemini", (400, {"error": {"details": [{"reason": "API_KEY_INVALID"}]}}, {}), "Check GEMINI_API_KEY"),
        ("gemini", (429, {"error": {"details": [{"quotaId": "RequestsPerDayPerProject"}]}}, {}), "tomorrow"),
        ("openai", 404, "under [llm.openai]"),
        ("openai", 401, "Set OPENAI_API_KEY"),
        ("openai", 402, "credit"),
        ("openai", (429, {}, {"retry-after": "7200"}), "120 minutes"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once_and_says_what_to_do(server, store, configure, extractor, fault, advice):
    configure(concurrency=1)
    server.fault = lambda call: fault
    done = store(*CHATS, extractor=extractor)
    assert done.report.failed
    assert advice in done.said
    assert "Adopt" not in done.said
    assert len(server.calls) == 1


def test_missing_settings_are_named(server, store, configure, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "set GEMINI_API_KEY" in store(CHATS[0], extractor="gemini").said
    assert "Set `base_url`" in store(extractor="openai").said
    assert not server.calls


def test_a_server_that_is_down_is_left_alone_and_nothing_is_lost(server, store, configure):
    configure(concurrency=1, attempts=2)
    server.fault = lambda call: 503
    assert store(*CHATS, extractor="gemini").report.failed
    assert len(server.calls) == 8
    server.fault = lambda call: 400 if "paging" in call.text else None
    done = store(extractor="gemini")
    assert (len(done.candidates), done.report.failed) == (5, False)
    assert "1 request failed (HTTP 400)" in done.said


@both
def test_what_is_blocked_is_sent_once_until_the_user_asks(server, store, extractor, home):
    server.fault = lambda call: "blocked"
    done = store(CHATS[0], extractor=extractor)
    assert done.report.skipped == {"part of a conversation that the model's filter blocked": 1}
    server.fault = lambda call: None
    assert not store(extractor=extractor).candidates
    with open_session(home) as run:
        replies.forgive(run.store)
    assert store(extractor=extractor).candidates
    assert len(server.calls) == 2


@pytest.mark.parametrize("fault", ["bad json", "truncated"])
def test_a_text_that_never_gets_a_usable_answer_is_given_up(server, store, fault):
    server.fault = lambda call: fault
    store(CHATS[0], extractor="gemini")
    assert "no usable answer" in str(store(extractor="gemini").report.skipped)
    sent = len(server.calls)
    store(extractor="gemini")
    assert len(server.calls) == sent <= 7


@pytest.mark.parametrize("fault", ["truncated", (400, {"error": {"message": "exceeds the context size"}}, {})])
def test_a_window_is_halved_until_it_fits(server, store, fault):
    server.fault = lambda call: fault if call.text.rpartition("\nNEW\n")[2].count("Decision") > 2 else None
    done = store(conversation(" ".join(chat.turns[0].text for chat in CHATS)), extractor="openai")
    assert done.statements == [f"Adopt {word}." for word in WORDS]


def test_concurrency_is_bounded(server, store, configure):
    configure(concurrency=2)
    server.fault = lambda call: "slow"
    assert len(store(*CHATS, extractor="gemini").candidates) == 6
    assert server.busiest <= 2


@both
def test_the_budget_counts_retries_and_thinking_and_the_next_run_goes_on(server, store, configure, home, extractor):
    configure("[llm.openai]\ninput_price = 0.3\noutput_price = 2.5", max_output_tokens=100)
    faults = itertools.cycle(["bad json", None])
    server.fault = lambda call: next(faults)
    done = store(*CHATS, extractor=extractor, budget=0.004)
    charges = ledger.charges(home)
    assert 0 < len(done.candidates) < 6
    assert (len(charges), done.report.failed) == (len(server.calls), False)
    assert {charge.thinking_tokens for charge in charges} == {50}
    billed = sum(c.input_tokens * 0.3 + (c.output_tokens + c.thinking_tokens) * 2.5 for c in charges) / 1e6
    assert ledger.total(home) == pytest.approx(billed)
    assert billed <= 0.004
    assert "Stopped before this run's budget of $0.0040" in done.said
    server.fault = lambda call: None
    assert len(store(extractor=extractor).candidates) == 6
    answered = [call.text for call in server.calls if not call.fault]
    assert len(answered) == len(set(answered))


def test_a_lost_reply_is_charged_at_its_ceiling_and_the_total_budget_spans_runs(server, store, configure, home):
    configure(total_budget=0.03)
    server.fault = in_turn("hang up")
    assert "total budget" in store(CHATS[0], extractor="gemini").said
    assert "total budget" in store(extractor="gemini", budget=9).said
    assert len(server.calls) == 1
    assert "upper estimate" in ledger.spending_lines(home)[1]


def test_a_budget_of_nothing_sends_nothing(server, store):
    store(CHATS[0], extractor="openai", budget=0)
    assert not server.calls


def test_projects_go_in_the_users_order(server, store, configure):
    configure("[projects.zoo]\npriority = 1", concurrency=1)
    store(CHATS[0], project="attic")
    store(CHATS[1], project="zoo", extractor="gemini")
    assert ["tracing" in text for text in server.texts()] == [True, False]


def test_the_ledger_outlives_a_torn_line(server, store, home):
    assert ledger.spending_lines(home) == []
    (home.path / "spending.jsonl").write_text('{"at": "20', encoding="utf-8")
    store(CHATS[0], extractor="gemini")
    assert "gemini-3.5-flash-lite (gemini): $0.0008 for 1 request" in ledger.spending_lines(home)[1]


def test_the_limits_for_a_minute():
    pace = Pace(LlmSettings(requests_per_minute=30, tokens_per_minute=1000))
    assert pace.wait(0, 5000) == 0
    pace.started(0, 600)
    assert (pace.wait(1, 300), pace.wait(2, 300), pace.wait(2, 500), pace.wait(60, 500)) == (1, 0, 58, 0)


def test_pauses_double_up_to_a_minute():
    def fail():
        raise TransientError("HTTP 503")

    pauses = []
    with pytest.raises(TransientError):
        retrying(41, 1, pauses.append)(fail)
    assert len(pauses) == 40
    assert 3 <= pauses[2] <= 4
    assert 45 <= pauses[-1] <= 60
    assert retry_after({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}) < 0
    assert retry_after({"retry-after": "soon"}) is None
