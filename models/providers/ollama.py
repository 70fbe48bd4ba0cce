"""Ollama, through instructor. It is asked at `/api/chat`, since its OpenAI endpoint cannot set the context size."""

import os
from typing import Any, ClassVar
from urllib.parse import urlsplit

from pydantic import Field

from ...knowledge.errors import OnrecordError
from ...knowledge.programs import is_installed
from ...knowledge.settings.section import Section
from .. import http
from ..batch_file import from_completion
from ..clipping import unless_clipped
from ..provider import Offer, Price, Provider, Reply, Request
from ..typed import ask

_PORT = 11434


class OllamaSettings(Section):
    model: str = "qwen3:8b"
    context: int = Field(default=32_768, ge=4_096)  # tokens, for the request and its answer together
    think: bool | str = False  # or a level, for a model that takes one
    base_url: str | None = None  # none: OLLAMA_HOST, else this machine


class Ollama(Provider):
    Settings = OllamaSettings
    settings: OllamaSettings
    default_limits: ClassVar = {"concurrency": 1, "timeout": 900}  # it answers one request at a time, often on a CPU

    def price(self) -> Price:
        return Price(self.settings.model)

    def offer(self) -> Offer:
        model, url = self.settings.model, self._url
        found = self._address or is_installed("ollama")
        missing = "" if found else f"Install Ollama from https://ollama.com, and run `ollama pull {model}`."
        if model.endswith((":cloud", "-cloud")):
            return Offer(missing, "plan", f"{model} runs on Ollama's servers, under your account there and its terms.")
        return Offer(missing, "free", "" if http.is_local(url) else f"Text is sent to {urlsplit(url).hostname}.")

    def connect(self) -> None:
        """Asks for no program on PATH, as the server may run in a container."""
        import httpx2
        from instructor import Instructor, Mode, patch

        direct = http.is_local(self._url)  # a proxy must not see what is meant to stay on this machine
        self.server = httpx2.Client(base_url=self._url, timeout=self.limits.timeout, trust_env=not direct)
        self.client = Instructor(None, patch(create=self._chat, mode=Mode.JSON_SCHEMA), Mode.JSON_SCHEMA)

    def send(self, request: Request) -> Reply:
        context = self.settings.context
        room = min(self.limits.max_output_tokens, context - request.input_tokens)
        if room < min(self.limits.max_output_tokens, context // 8):
            return Reply("too_long", cause="more text than `context` under [llm.ollama] holds")
        reply = ask(self.client, request, from_completion, self._failure, model=self.settings.model, room=room)
        return unless_clipped(request, reply, context, context // 2)

    def _chat(self, model: str, messages: Any, response_format: Any, room: int, **_: Any) -> Any:
        """Takes and returns a chat completion in OpenAI's form, which is what instructor works on."""
        from openai.types.chat import ChatCompletion

        body = {
            "model": model,
            "messages": messages,
            "format": response_format["json_schema"]["schema"],
            "options": {"num_ctx": self.settings.context, "num_predict": room},
            "think": self.settings.think,
            "stream": False,
            # Fail rather than drop text. Older servers ignore these two, and a model may hold less than was asked for.
            "truncate": False,
            "shift": False,
        }
        said = self.server.post("/api/chat", json=body).raise_for_status().json()
        reason = said.get("done_reason", "stop") if said.get("done") else "error"
        choice: Any = {"message": said.get("message") or {}, "finish_reason": reason}
        usage: Any = {"prompt_tokens": said.get("prompt_eval_count", 0), "completion_tokens": said.get("eval_count", 0)}
        return ChatCompletion.construct(choices=[choice], usage=usage)

    def _failure(self, error: BaseException) -> Reply:
        import httpx2

        model = self.settings.model
        if http.never_connected(error):
            raise OnrecordError("Ollama does not answer. Start it, or set `base_url` under [llm.ollama].")
        if not isinstance(error, httpx2.HTTPStatusError):
            raise error
        status, said = error.response.status_code, error.response.text
        if status == 404:
            raise OnrecordError(
                f"Ollama has no model {model}. Run `ollama pull {model}`, or set `model` under [llm.ollama] in "
                "onrecord.toml to one that `ollama list` shows."
            )
        if status in (401, 403):
            raise OnrecordError(f"Ollama refused the request (HTTP {status}). A cloud model needs `ollama signin`.")
        if "more system memory" in said or "out of memory" in said:
            raise OnrecordError(f"{model} does not fit in memory. Lower `context` under [llm.ollama], or the model.")
        return http.from_failure(status, said, http.retry_after(error.response.headers))

    @property
    def _address(self) -> str:
        return self.settings.base_url or os.environ.get("OLLAMA_HOST", "").strip()

    @property
    def _url(self) -> str:
        """Reads an address as Ollama does: without a scheme, the port is its own. `0.0.0.0` is where it listens."""
        given = self._address
        try:
            parts = urlsplit(given if "://" in given else f"http://{given}")
            port = parts.port or (None if "://" in given else _PORT)
        except ValueError:
            raise OnrecordError("`base_url` under [llm.ollama], or OLLAMA_HOST, is no address.") from None
        host = "127.0.0.1" if parts.hostname in (None, "0.0.0.0", "::") else parts.hostname or ""
        place = (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
        return f"{parts.scheme}://{place}{parts.path.rstrip('/').removesuffix('/v1')}"
