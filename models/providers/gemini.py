"""Gemini through google-genai, live and by its Batch API. The SDK retries nothing, so that each attempt is counted."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.settings.search import EmbeddingSettings
from ...knowledge.settings.section import Section
from .. import http
from ..provider import Offer, Price, Provider, RefusedError, Reply, Request
from . import gemini_replies as replies

if TYPE_CHECKING:
    from google.genai import Client, errors

_ENDED = {f"JOB_STATE_{state}" for state in ("SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")}
_RETRY_DELAY = re.compile(r"'retryDelay': '(\d+(?:\.\d+)?)s'")
_KEYS = "https://aistudio.google.com/apikey"
_KEY_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_BATCH_ADVICE: dict[object, str] = {
    400: "Check that the model under [llm.gemini] takes batch jobs and these settings, or leave out --batch",
    429: "Wait for the open jobs to end, submit fewer with a lower --budget, or leave out --batch",
}
_TERMS = (
    "Unless the key's project has billing turned on, Gemini's terms let Google train on what is sent and have people "
    "read it (except in the EEA, Switzerland and the UK). Redaction removes secrets, not what your chats are about. "
    "See https://ai.google.dev/gemini-api/terms."
)


class GeminiSettings(Section):
    model: str = "gemini-3.5-flash-lite"
    input_price: float = Field(default=0.30, ge=0)
    output_price: float = Field(default=2.50, ge=0)
    thinking_level: Literal["minimal", "low", "medium", "high"] | None = None  # none: the model's own default
    base_url: str | None = None  # none: GOOGLE_GEMINI_BASE_URL, else Google's


class Gemini(Provider):
    Settings = GeminiSettings
    settings: GeminiSettings
    batch_share = 0.5

    def price(self) -> Price:
        return Price(self.settings.model, self.settings.input_price, self.settings.output_price)

    def offer(self) -> Offer:
        missing = f"The gemini extractor needs a key. Make one at {_KEYS} and set GEMINI_API_KEY to it. {_TERMS}"
        return Offer("" if http.key_in(*_KEY_VARIABLES) else missing, "dollars", _TERMS)

    def connect(self) -> None:
        super().connect()
        key = http.key_in(*_KEY_VARIABLES)
        self.model, self.client = self.settings.model, _client(key, self.settings.base_url, self.limits.timeout)

    def send(self, request: Request) -> Reply:
        import httpx2
        from google.genai import errors

        # Left on, the SDK would follow an unfinished answer with further requests that no budget has allowed.
        config = self._config(request, automatic_continuation=False, automatic_function_calling={"disable": True})
        try:
            response = self.client.models.generate_content(model=self.model, contents=request.text, config=config)
        except errors.APIError as error:
            return self._failure(error)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            return Reply("busy", cause="no connection")
        if (reply := replies.from_response(response)).cause == replies.DISABLED:
            raise RefusedError(f"Gemini answers that {replies.DISABLED}. Look into it at {_KEYS}.")
        return reply

    def submit(self, label: str, requests: Sequence[Request]) -> str:
        inlined: Any = [{"contents": r.text, "config": self._config(r), "metadata": {"key": r.id}} for r in requests]
        with self._explained("submit the batch job"):
            return self.client.batches.create(model=self.model, src=inlined, config={"display_name": label}).name or ""

    def find(self, label: str) -> str | None:
        with self._explained("list the batch jobs"):
            return next((job.name for job in self.client.batches.list() if job.display_name == label), None)

    def collect(self, name: str, ids: Sequence[str]) -> dict[str, Reply] | None:
        from google.genai import errors

        with self._explained("fetch the batch job"):
            try:
                job = self.client.batches.get(name=name)
            except errors.ClientError as error:
                if error.code != 404:
                    raise
                return {}
        if not job.state or job.state.value not in _ENDED:
            return None
        results = (job.dest.inlined_responses if job.dest else None) or []
        # Order is relied on only where a result has lost its key and none is missing.
        in_order = ids if len(results) == len(ids) else [""] * len(results)
        unanswered = dict.fromkeys(ids, Reply("refused", cause=f"the job in state {job.state.value}"))
        return unanswered | {
            (result.metadata or {}).get("key") or id: replies.from_result(result)
            for id, result in zip(in_order, results, strict=True)
        }

    @staticmethod
    def embed(settings: EmbeddingSettings, texts: list[str], query: bool, timeout: float) -> list[Any]:
        from google.genai import errors

        key = http.embedding_key(*([settings.api_key_env] if settings.api_key_env else _KEY_VARIABLES))
        model = settings.model or ""
        # Only the first generation takes a task type. Later ones are told their task by a prefix.
        task = ("RETRIEVAL_QUERY" if query else "RETRIEVAL_DOCUMENT") if model.endswith("-001") else None
        # Bare strings would be joined into one content, and give one vector.
        contents: Any = [{"parts": [{"text": text}]} for text in texts]
        config: Any = {"task_type": task, "output_dimensionality": settings.dimensions}
        try:
            with _client(key, settings.base_url, timeout) as client:
                reply = client.models.embed_content(model=model, contents=contents, config=config)
        except errors.APIError as error:
            raise http.embedding_failure(error.code) from None
        return [embedding.values for embedding in reply.embeddings or ()]

    def _config(self, request: Request, **more: Any) -> Any:
        level = self.settings.thinking_level
        return more | {
            "system_instruction": request.task.instructions,
            "response_mime_type": "application/json",
            "response_json_schema": request.task.schema,
            "max_output_tokens": self.limits.max_output_tokens,
            "thinking_config": level and {"thinking_level": level.upper()},
        }

    def _failure(self, error: "errors.APIError") -> Reply:
        said = str(error.details)
        if error.code in (401, 403) or "API_KEY_INVALID" in said or "API key not valid" in said:
            raise RefusedError(f"Gemini refused the key (HTTP {error.code}). Check GEMINI_API_KEY at {_KEYS}.")
        if error.code in (404, 410):
            raise RefusedError(
                f"Gemini has no model {self.model}; it may have been retired. Set `model`, `input_price` and "
                "`output_price` under [llm.gemini] in onrecord.toml to those of a current Flash-Lite."
            )
        if error.code == 429 and "PerDay" in said:
            raise RefusedError("Gemini's quota for the day is used up. Run again tomorrow, or turn on billing.")
        if error.status == "FAILED_PRECONDITION":
            raise RefusedError("Gemini does not offer this to the key's project. Check its region and billing.")
        reply = http.from_failure(error.code, said, http.retry_after(getattr(error.response, "headers", None) or {}))
        if named := replies.names_in(error.details):
            reply = replace(reply, cause=f"{reply.cause}, {named}")
        asked = _RETRY_DELAY.search(said)
        return replace(reply, delay=max(float(asked[1]), reply.delay or 0)) if asked else reply

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        from google.genai import errors

        try:
            yield
        except Exception as error:
            cause = self._failure(error).cause if isinstance(error, errors.APIError) else describe(error)
            kind = RefusedError if isinstance(error, errors.ClientError) and error.code != 408 else OnrecordError
            advice = _BATCH_ADVICE.get(getattr(error, "code", None), "Run again later")
            raise kind(f"Could not {action} ({cause}). {advice}; nothing is sent twice.") from None


def _client(key: str, url: str | None, timeout: float) -> "Client":
    from google.genai import Client

    return Client(api_key=key, vertexai=False, http_options={"base_url": url, "timeout": round(timeout * 1000)})
