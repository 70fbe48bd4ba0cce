"""Any server that speaks OpenAI's chat completions, through instructor: Ollama, llama.cpp, vLLM, OpenRouter."""

import copy
import logging
import os
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
import instructor
import openai
from instructor.core.hooks import Hooks
from pydantic import BaseModel

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.settings.llm import LlmSettings
from .batch_file import from_completion, from_failure, messages
from .exchange import Reply, Request, Task, schema_for
from .pace import retry_after
from .tariffs import openai_model, openai_url

_MODES = {"json_schema": instructor.Mode.JSON_SCHEMA, "json": instructor.Mode.JSON, "text": instructor.Mode.MD_JSON}


class OpenAiCompatible:
    def __init__(self, settings: LlmSettings) -> None:
        self.settings, self.model = settings, openai_model(settings)
        url = openai_url(settings)
        key = os.environ.get(settings.openai.key_variable, "").strip()
        server = openai.OpenAI(base_url=url, api_key=key or "none", timeout=settings.timeout, max_retries=0)
        self.client = instructor.from_openai(server, mode=_MODES[settings.openai.mode])
        # OpenAI's own newer models refuse the older name, and most other servers ignore the newer one.
        cap = "max_completion_tokens" if urlsplit(url).hostname == "api.openai.com" else "max_tokens"
        self.limits: dict[str, Any] = {cap: settings.max_output_tokens}
        # Without a handler, each failed attempt that instructor logs would be printed between our own messages.
        logging.getLogger("instructor").addHandler(logging.NullHandler())

    def send(self, request: Request) -> Reply:
        """The reply is taken from a hook, since instructor drops the token counts of an attempt that fails."""
        replies: list[Any] = []
        failures: list[BaseException] = []
        hooks = Hooks()
        hooks.on("completion:response", replies.append)
        hooks.on("completion:error", lambda error, **_: failures.append(error))
        try:
            self.client.create(
                _shape(request.task), messages(request), max_retries=0, hooks=hooks, model=self.model, **self.limits
            )
        except Exception as error:
            if not replies:
                return self._failure(failures[0] if failures else error)
        try:
            return from_completion(replies[0].model_dump(warnings=False))
        except (ValueError, LookupError, TypeError, AttributeError):
            return Reply("lost", cause="a reply that is no chat completion")

    def _failure(self, error: BaseException) -> Reply:
        if not isinstance(error, openai.APIStatusError):
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                return Reply("busy", cause="no connection")
            return Reply("lost", cause=describe(error))
        status, said = error.status_code, str(error.body)
        if status == 403 and "moderation" in said:
            return Reply("blocked")
        if status in (401, 403):
            variable = self.settings.openai.key_variable
            raise OnrecordError(f"The server wants a valid key (HTTP {status}). Set {variable} to it.")
        if status == 402 or "insufficient_quota" in said:
            raise OnrecordError("The account at the model's server has run out of credit. Add some and run again.")
        if status in (404, 410) or "model_not_found" in said:
            raise OnrecordError(
                f"The server has no model {self.model}; it may have been retired. Set `model` under [llm.openai] in "
                "onrecord.toml, and check `base_url`, which usually ends in /v1."
            )
        return from_failure(status, said, retry_after(error.response.headers))


@cache
def _shape(task: Task) -> type[BaseModel]:
    """Asks for the whole schema but accepts any items, which are checked one by one so that one cannot void all."""

    class Answer(BaseModel):
        items: list[Any]

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return {"title": "Answer", **copy.deepcopy(schema_for(task))}

    return Answer
