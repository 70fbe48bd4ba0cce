"""A service's failure is never taken for an answer, and the user is told its terms."""

import json

import pytest
from support import conversation

from onrecord.extractors.llm.tasks import CHAT
from onrecord.interfaces.commands.plan import plan
from onrecord.knowledge.settings.llm import LlmSettings
from onrecord.models.batch_file import from_completion
from onrecord.models.clipping import unless_clipped
from onrecord.models.http import from_failure
from onrecord.models.provider import Reply, Request, Usage, offer_of

ONE = conversation("Decision: Adopt linting.")
TWO = conversation("Decision: Adopt linting. Decision: Adopt tracing.")
NOTHING = {"message": {"content": '{"items": []}'}}
CLIPPED = (200, {"choices": [NOTHING], "usage": {"prompt_tokens": 256}}, {})
TOO_LARGE = (429, {"error": {"message": "Request too large for m on tokens per min (TPM): Limit 9, Requested 10."}}, {})


def finished(reason):
    return (200, {"candidates": [{"finishReason": reason}]}, {})


def test_what_the_server_cannot_take_whole_is_halved_and_never_set_aside(server, store):
    server.fault = lambda call: CLIPPED if server.calls[1:] else TOO_LARGE
    done = store(TWO, extractor="openai")
    assert (len(set(server.texts())), len(server.calls), done.counts["requests answered"]) == (3, 3, 0)
    assert ("only part of 2 requests" in done.said, done.report.failed) == (True, True)
    assert not store(extractor="openai").report.skipped
    server.fault = lambda call: None
    assert store(extractor="openai").statements == ["Adopt linting.", "Adopt tracing."]


@pytest.mark.parametrize(
    ("text", "count", "ending"),
    [
        ("Several ordinary words. " * 2000, 2048, "too_long"),
        ("Several ordinary words. " * 500, 4096, "too_long"),
        ("Several ordinary words. " * 500, 4200, "complete"),
        ("Several ordinary words. " * 500, 1, "complete"),
        ("Оставляем прежнюю базу. " * 2000, 12_000, "complete"),
        ("保留原来的数据库" * 5000, 5000, "too_long"),
        ("-" * 50_000, 3000, "complete"),
    ],
    ids=range(7),
)
def test_a_clipped_prompt_is_told_from_a_thrifty_tokenizer(text, count, ending):
    request = Request("id", CHAT, text, halves=lambda: [request])
    assert unless_clipped(request, Reply("complete", "{}", Usage(count, 5))).ending == ending


def test_failures_in_openais_format():
    assert from_failure(429, "Rate limit reached for m; lower the context length").ending == "busy"
    assert from_completion({"choices": [NOTHING | {"finish_reason": "error"}]}).ending == "lost"
    assert from_completion({"choices": [NOTHING | {"error": {"code": 502}}]}).ending == "lost"
    assert from_completion({"choices": [NOTHING | {"finish_reason": "eos"}]}).ending == "complete"


def test_geminis_failures_set_no_text_aside_and_its_terms_come_once_and_first(server, store, configure, monkeypatch):
    told = []
    monkeypatch.setattr(
        "onrecord.pipelines.progress.Progress.warn", lambda _, message: told.append((message, len(server.calls)))
    )
    configure(attempts=3)
    server.fault = lambda call: finished("OTHER" if len(server.calls) < 7 else "PUP_LIMITED_DISABLED")
    for _ in range(3):
        assert not store(ONE, extractor="gemini").report.skipped
    assert [sent for message, sent in told if "Google train" in message] == [0]
    assert ("finish reason OTHER" in told[1][0], "disabled" in told[-1][0], len(server.calls)) == (True, True, 7)
    server.fault = lambda call: None
    assert store(extractor="gemini").candidates


def test_batch_errors_are_named_and_set_no_text_aside(server, store):
    batch = {"extractor": "gemini", "batch": True}
    server.fault = lambda call: 500
    assert "Google train" in store(ONE, **batch).said
    assert "1 with status INTERNAL" in store(**batch).said
    server.job_state, server.fault = "BATCH_STATE_EXPIRED", lambda call: None
    assert "JOB_STATE_EXPIRED" in store(**batch).said
    server.job_state = "BATCH_STATE_SUCCEEDED"
    assert store(**batch).candidates


def test_a_refused_batch_job_says_why_without_the_servers_words(server, store, monkeypatch):
    details = [{"fieldViolations": [{"field": "batch.model", "description": "Adopt linting."}]}]
    error = {"code": 400, "status": "INVALID_ARGUMENT", "message": "Adopt linting.", "details": details}
    monkeypatch.setattr("model_server.Handler.submit", lambda self, batch: self.reply(400, {"error": error}))
    said = store(ONE, extractor="gemini", batch=True).said
    assert "HTTP 400, INVALID_ARGUMENT, batch.model" in said
    assert ("leave out --batch" in said, "Adopt" in said) == (True, False)


def test_a_file_of_requests_names_a_model_that_its_service_has(store, tmp_path, monkeypatch, capsys):
    def model(**options):
        plan(requests=(file := tmp_path / "requests.jsonl"), **options)
        return json.loads(file.read_bytes())["body"]["model"]

    monkeypatch.delenv("OPENAI_MODEL", raising=False)
    store(ONE)
    assert model().startswith("gpt-")
    assert model(extractor="gemini").startswith("gemini-")
    monkeypatch.setenv("OPENAI_MODEL", "mine")
    assert model() == "mine"
    assert "name the model mine" in capsys.readouterr().out


def test_what_is_on_offer_is_known_without_sending(monkeypatch, tmp_path):
    for name in ("ANTHROPIC_API_KEY", "OLLAMA_HOST", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    offers = {name: offer_of(name, LlmSettings()) for name in ("gemini", "openai", "anthropic", "ollama", "claude")}
    assert not any(offer.available for offer in offers.values())
    assert [offer.payment for offer in offers.values()] == ["dollars", "dollars", "dollars", "free", "plan"]
    assert "Google train" in offers["gemini"].missing
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
    assert offer_of("anthropic", LlmSettings()).available
    assert "prices" in offer_of("anthropic", LlmSettings.model_validate({"anthropic": {"model": "dear"}})).missing
