"""Gemini through google-genai, live and by its Batch API. The SDK retries nothing, so that each attempt is counted."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import httpx2
from google import genai
from google.genai import errors, types

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.settings.llm import LlmSettings
from .batch_file import from_failure
from .exchange import Ending, RefusedError, Reply, Request, Usage
from .pace import retry_after

_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("MAX_TOKENS", "CONTINUATION"), "too_long"),
    **dict.fromkeys(("SAFETY", "RECITATION", "SPII", "PROHIBITED_CONTENT", "BLOCKLIST", "LANGUAGE"), "blocked"),
}
_ENDED = {f"JOB_STATE_{state}" for state in ("SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")}
_RETRY_DELAY = re.compile(r"'retryDelay': '(\d+(?:\.\d+)?)s'")
_KEYS = "https://aistudio.google.com/apikey"


class Gemini:
    def __init__(self, settings: LlmSettings) -> None:
        key = (os.environ.get("GEMINI_API_KEY") or os.environ.get("GOOGLE_API_KEY") or "").strip()
        if not key:
            raise OnrecordError(f"The gemini extractor needs a key. Make one at {_KEYS} and set GEMINI_API_KEY to it.")
        self.settings, self.model = settings, settings.gemini.model
        options = types.HttpOptions(base_url=settings.gemini.base_url, timeout=round(settings.timeout * 1000))
        self.client = genai.Client(api_key=key, vertexai=False, http_options=options)

    def send(self, request: Request) -> Reply:
        config = self._config(request)
        # Left on, the SDK would follow an unfinished answer with further requests that no budget has allowed.
        config.automatic_continuation = False
        config.automatic_function_calling = types.AutomaticFunctionCallingConfig(disable=True)
        try:
            return _reply(self.client.models.generate_content(model=self.model, contents=request.text, config=config))
        except errors.APIError as error:
            return self._failure(error)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            return Reply("busy", cause="no connection")
        except Exception as error:  # a time-out, a broken connection, or a body that the SDK cannot read
            return Reply("lost", cause=describe(error))

    def submit(self, label: str, requests: Sequence[Request]) -> str:
        """Starts a batch job and returns its name."""
        inlined = [
            types.InlinedRequest(contents=request.text, config=self._config(request), metadata={"key": request.id})
            for request in requests
        ]
        with self._explained("submit the batch job"):
            return self.client.batches.create(model=self.model, src=inlined, config={"display_name": label}).name or ""

    def find(self, label: str) -> str | None:
        """The name of the job that was submitted under a label, if it arrived."""
        with self._explained("list the batch jobs"):
            return next((job.name for job in self.client.batches.list() if job.display_name == label), None)

    def collect(self, name: str, ids: Sequence[str]) -> dict[str, Reply] | None:
        """A job's replies by request id, or None while it runs. A job that failed or is gone has none."""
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
        return {
            (result.metadata or {}).get("key") or id: _reply(result.response)
            for id, result in zip(in_order, results, strict=True)
            if result.response
        }

    def _config(self, request: Request) -> types.GenerateContentConfig:
        level = self.settings.gemini.thinking_level
        return types.GenerateContentConfig(
            system_instruction=request.instructions,
            response_mime_type="application/json",
            response_json_schema=request.schema,
            max_output_tokens=self.settings.max_output_tokens,
            thinking_config=level and types.ThinkingConfig(thinking_level=types.ThinkingLevel(level.upper())),
        )

    def _failure(self, error: errors.APIError) -> Reply:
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
        reply = from_failure(error.code, said, retry_after(getattr(error.response, "headers", None) or {}))
        asked = _RETRY_DELAY.search(said)
        return replace(reply, delay=max(float(asked[1]), reply.delay or 0)) if asked else reply

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = self._failure(error).cause if isinstance(error, errors.APIError) else describe(error)
            kind = RefusedError if isinstance(error, errors.ClientError) and error.code != 408 else OnrecordError
            raise kind(f"Could not {action} ({cause}). Run again later; nothing is sent twice.") from None


def _reply(response: types.GenerateContentResponse) -> Reply:
    usage = None
    if (counts := response.usage_metadata) and counts.prompt_token_count:
        usage = Usage(counts.prompt_token_count, counts.candidates_token_count or 0, counts.thoughts_token_count or 0)
    if response.prompt_feedback and response.prompt_feedback.block_reason:
        return Reply("blocked", usage=usage)
    candidate = response.candidates[0] if response.candidates else types.Candidate()
    parts = (candidate.content.parts if candidate.content else None) or []
    ending = _ENDINGS.get(candidate.finish_reason.value if candidate.finish_reason else "", "complete")
    return Reply(ending, "".join(part.text or "" for part in parts if not part.thought), usage)
