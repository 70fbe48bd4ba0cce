"""Each provider's request and its reading of the response, against a loopback server."""

import json
import socket

import pytest

from onrecord.extractors.llm.tasks import CHAT
from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.settings.llm import LlmSettings
from onrecord.models.provider import Request, Usage, provider_named

TEXT, NOTHING = "Read ${{ secrets.NAME }}.", '{"items": []}'


@pytest.fixture
def asking(server, monkeypatch):
    """Returns a connected provider's `send`, which takes the response that the server is to give."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
    # The server looks for the user's text where OpenAI has it, so it is given a plainer handler.
    monkeypatch.setattr("model_server.Handler.do_POST", respond)

    def connect(name, **settings):
        provider = provider_named(name, LlmSettings.model_validate({name: {"base_url": server.url, **settings}}))
        provider.connect()

        def send(body, status=200, text=TEXT):
            server.fault = lambda call: (status, body, {"retry-after": 7})
            return provider.send(Request("id", CHAT, text))

        return send

    return connect


def respond(self):
    body = json.loads(self.rfile.read(int(self.headers["content-length"])))
    self.reply(*self.server.note(self.path, body, "").fault)


def message(stop):
    content = [{"type": "thinking", "thinking": "{", "signature": ""}, {"type": "text", "text": NOTHING}]
    usage = {"input_tokens": 5, "cache_read_input_tokens": 2000, "output_tokens": 9}
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": stop, "usage": usage}


def chat(**more):
    said = {"message": {"role": "assistant", "content": NOTHING}, "done": True, "done_reason": "stop"}
    return said | {"prompt_eval_count": 2300, "eval_count": 9} | more


def test_anthropic(server, asking):
    send = asking("anthropic")
    reply, body = send(message("end_turn")), server.calls[0].body
    assert (reply.ending, reply.answer.items, reply.usage) == ("complete", [], Usage(2005, 9))
    assert (body["model"], body["max_tokens"], body["messages"][0]["content"]) == ("claude-haiku-5-5", 8192, TEXT)
    assert body["system"][0]["text"] == CHAT.instructions
    assert "evidence" in body["output_config"]["format"]["schema"]["properties"]["items"]["items"]["required"]
    for stop, ending in {"max_tokens": "too_long", "refusal": "blocked", "schema_enforcement_failed": "lost"}.items():
        assert send(message(stop)).ending == ending
    assert send({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}, 400).ending == "too_long"
    assert (send({}, 529).ending, send({}, 429).delay, len(server.calls)) == ("busy", 7, 7)
    for status, said, advice in [
        (401, "", "ANTHROPIC_API_KEY"),
        (404, "", "retired"),
        (400, "credit balance", "credit"),
    ]:
        with pytest.raises(OnrecordError, match=advice):
            send({"error": {"message": said}}, status)


def test_ollama_is_given_its_context_and_never_trusted_to_have_used_it(server, asking):
    send = asking("ollama", context=8000)
    reply, call = send(chat()), server.calls[0]
    assert (reply.ending, reply.answer.items, reply.usage) == ("complete", [], Usage(2300, 9))
    assert (call.path, call.body["truncate"], call.body["messages"][1]["content"]) == ("/api/chat", False, TEXT)
    assert call.body["options"] == {"num_ctx": 8000, "num_predict": 8000 - Request("", CHAT, TEXT).input_tokens}
    assert call.body["format"] == CHAT.schema
    assert (send(chat(), text="words " * 4000).ending, len(server.calls)) == ("too_long", 1)
    assert send(chat(prompt_eval_count=256)).ending == send(chat(done_reason="length")).ending == "too_long"
    assert send({"error": "the input length exceeds the context length"}, 400).ending == "too_long"
    assert (send(chat(done=False)).ending, send({}, 503).ending) == ("lost", "busy")
    for status, said, advice in [(404, "", "ollama pull"), (500, "model requires more system memory", "Lower")]:
        with pytest.raises(OnrecordError, match=advice):
            send({"error": said}, status)


def test_an_ollama_that_is_not_running_is_named(asking):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(OnrecordError, match="Start it"):
            asking("ollama", base_url=f"127.0.0.1:{closed.getsockname()[1]}")(chat())


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::1]:7", "http://[::1]:7"),
        ("https://box.example/v1/", "https://box.example"),
    ],
)
def test_ollamas_address_is_read_and_a_remote_one_is_told(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    provider = provider_named("ollama", LlmSettings())
    assert (provider._url, "box.example" in provider.offer().notice) == (url, "box" in host)
