"""Any server that speaks OpenAI's chat completions, through instructor: llama.cpp, vLLM, OpenRouter."""

import os
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field

from ...knowledge.errors import OnrecordError
from ...knowledge.settings.llm import LlmSettings
from ...knowledge.settings.search import EmbeddingSettings
from ...knowledge.settings.section import Section
from .. import http
from ..batch_file import from_completion
from ..clipping import unless_clipped
from ..provider import Offer, Price, Provider, Reply, Request
from ..typed import ask

_MODES = {"json_schema": "JSON_SCHEMA", "json": "JSON", "text": "MD_JSON"}
_BATCH_MODEL = "gpt-6-luna"


class OpenAiSettings(Section):
    base_url: str | None = None  # none: OPENAI_BASE_URL
    model: str | None = None  # none: OPENAI_MODEL; a server that holds one model needs neither
    key_variable: str = "OPENAI_API_KEY"
    input_price: float | None = Field(default=None, ge=0)  # none: free, for a server on this machine only
    output_price: float | None = Field(default=None, ge=0)
    mode: Literal["json_schema", "json", "text"] = "json_schema"  # how the server is asked for JSON

    @property
    def chosen_model(self) -> str | None:
        return self.model or os.environ.get("OPENAI_MODEL")


def batch_model(settings: LlmSettings) -> str:
    """Returns the model for a file of requests. The file is in OpenAI's format, so by default it is one of OpenAI's."""
    return settings.table("openai").chosen_model or _BATCH_MODEL


class OpenAiCompatible(Provider):
    Settings = OpenAiSettings
    settings: OpenAiSettings
    embedding_needs = ("base_url",)

    def price(self) -> Price:
        prices = (self.settings.input_price, self.settings.output_price)
        if None in prices and not http.is_local(self._url):
            raise OnrecordError(
                "A budget cannot be kept without prices. Set `input_price` and `output_price` under [llm.openai] in "
                "onrecord.toml, in dollars for a million tokens; 0 if the server is free."
            )
        return Price(self._model, prices[0] or 0, prices[1] or 0)

    def offer(self) -> Offer:
        return Offer(payment="dollars" if any(self.price()[1:]) or not http.is_local(self._url) else "free")

    def connect(self) -> None:
        import instructor
        import openai

        key = http.key_in(self.settings.key_variable) or "none"
        server = openai.OpenAI(base_url=self._url, api_key=key, timeout=self.limits.timeout, max_retries=0)
        self.client = instructor.from_openai(server, mode=instructor.Mode[_MODES[self.settings.mode]])
        # OpenAI's own newer models refuse the older name, and most other servers ignore the newer one.
        cap = "max_completion_tokens" if urlsplit(self._url).hostname == "api.openai.com" else "max_tokens"
        self.options: dict[str, Any] = {"model": self._model, cap: self.limits.max_output_tokens}

    def send(self, request: Request) -> Reply:
        return unless_clipped(request, ask(self.client, request, from_completion, self._failure, **self.options))

    @staticmethod
    def embed(settings: EmbeddingSettings, texts: list[str], query: bool, timeout: float) -> list[Any]:
        import httpx2  # not the SDK, whose import would add most of a second to each search

        body = {"input": texts} | settings.model_dump(include={"model", "dimensions"}, exclude_none=True)
        # No key is sent unasked, since the endpoint may be anybody's.
        key = settings.api_key_env and http.embedding_key(settings.api_key_env)
        url, headers = f"{(settings.base_url or '').rstrip('/')}/embeddings", {"Authorization": f"Bearer {key}"}
        response = httpx2.post(url, json=body, headers=headers if key else None, timeout=timeout)
        if not response.is_success:
            raise http.embedding_failure(response.status_code)
        return [item["embedding"] for item in sorted(response.json()["data"], key=lambda item: item.get("index", 0))]

    @property
    def _model(self) -> str:
        return self.settings.chosen_model or "default"

    @property
    def _url(self) -> str:
        """There is no default, so that chats never go to a host that the user did not name."""
        url = self.settings.base_url or os.environ.get("OPENAI_BASE_URL") or ""
        try:
            usable = urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname and urlsplit(url).port != 0
        except ValueError:
            usable = False
        if not usable:
            raise OnrecordError(
                "The openai extractor needs a server. Set `base_url` under [llm.openai] in onrecord.toml, or "
                "OPENAI_BASE_URL, to an address such as http://localhost:8080/v1."
            )
        return url

    def _failure(self, error: BaseException) -> Reply:
        import openai

        if http.never_connected(error.__cause__):
            return Reply("busy", cause="no connection")
        if not isinstance(error, openai.APIStatusError):
            raise error
        status, said = error.status_code, str(error.body)
        if status == 403 and "moderation" in said:
            return Reply("blocked")
        if status in (401, 403):
            variable = self.settings.key_variable
            raise OnrecordError(f"The server wants a valid key (HTTP {status}). Set {variable} to it.")
        if status == 402 or "insufficient_quota" in said:
            raise OnrecordError("The account at the model's server has run out of credit. Add some and run again.")
        if status in (404, 410) or "model_not_found" in said:
            raise OnrecordError(
                f"The server has no model {self._model}; it may have been retired. Set `model` under [llm.openai] in "
                "onrecord.toml, and check `base_url`, which usually ends in /v1."
            )
        return http.from_failure(status, said, http.retry_after(error.response.headers))
