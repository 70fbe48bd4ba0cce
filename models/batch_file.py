"""Requests and answers as OpenAI-batch JSON Lines, and the chat completion format that they share with live calls."""

import json
from collections.abc import Iterator
from typing import Any

from ..text.decoding import json_encoding
from .http import from_failure
from .provider import Ending, Reply, Request, Usage

_ENDINGS: dict[Any, Ending] = {"length": "too_long", "model_length": "too_long", "content_filter": "blocked"}
_FAILURES = ("error", "abort", "network_error", "insufficient_system_resource")  # finish reasons sent with status 200


def messages(request: Request) -> list[Any]:
    return [{"role": "system", "content": request.task.instructions}, {"role": "user", "content": request.text}]


def request_line(request: Request, model: str, max_tokens: int) -> str:
    shape = {"name": "Answer", "strict": True, "schema": request.task.schema}
    body = {
        "model": model,
        "messages": messages(request),
        "response_format": {"type": "json_schema", "json_schema": shape},
        "max_completion_tokens": max_tokens,
    }
    line = {"custom_id": request.id, "method": "POST", "url": "/v1/chat/completions", "body": body}
    return json.dumps(line, ensure_ascii=False)


def read_replies(data: bytes) -> Iterator[tuple[str, str, Reply] | None]:
    """Each line's request id, model and reply, or None for a line that is not in the format."""
    for line in data.decode(json_encoding(data), "replace").split("\n"):
        if line.strip():
            try:
                yield _reply_line(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                yield None


def from_completion(body: Any) -> Reply:
    """Reads a chat completion as it came over the wire."""
    counts = body.get("usage") or {}
    usage = None
    if counts.get("prompt_tokens"):
        thinking = int((counts.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0)
        usage = Usage(int(counts["prompt_tokens"]), int(counts.get("completion_tokens") or 0) - thinking, thinking)
    if not body.get("choices"):
        # OpenRouter reports a provider's failure with status 200.
        return Reply("busy", usage=usage, cause="a reply with no answer in it")
    choice = body["choices"][0]
    if choice.get("error") or choice.get("finish_reason") in _FAILURES:
        return Reply("lost", usage=usage, cause="an error in the middle of the answer")
    message = choice.get("message") or {}
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text") or "" for part in content)
    ending = "blocked" if message.get("refusal") else _ENDINGS.get(choice.get("finish_reason"), "complete")
    return Reply(ending, content if isinstance(content, str) else json.dumps(content), usage)


def _reply_line(line: Any) -> tuple[str, str, Reply]:
    id = str(line["custom_id"])
    if line.get("error"):
        return id, "", from_failure(400, line["error"])
    body, status = line["response"]["body"], line["response"].get("status_code") or 200
    return id, str(body.get("model") or ""), from_completion(body) if status == 200 else from_failure(status, body)
