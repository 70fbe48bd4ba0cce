"""What Gemini's responses, batch results and errors amount to."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from .. import http
from ..provider import Ending, Reply, Usage

if TYPE_CHECKING:
    from google.genai import types

DISABLED = "the account is limited or disabled under Google's Prohibited Use Policy"
_FILTERS = ("SAFETY", "RECITATION", "SPII", "PROHIBITED_CONTENT", "BLOCKLIST", "LANGUAGE", "ESCALATION", "MODEL_ARMOR")
_ENDINGS: dict[str, Ending] = {
    "STOP": "complete",
    **dict.fromkeys(("MAX_TOKENS", "CONTINUATION"), "too_long"),
    **dict.fromkeys(_FILTERS, "blocked"),
}
# A batch result's error has a gRPC code.
_STATUSES = {
    1: "CANCELLED",
    3: "INVALID_ARGUMENT",
    4: "DEADLINE_EXCEEDED",
    5: "NOT_FOUND",
    7: "PERMISSION_DENIED",
    8: "RESOURCE_EXHAUSTED",
    9: "FAILED_PRECONDITION",
    13: "INTERNAL",
    14: "UNAVAILABLE",
}
_NAME = re.compile(r"'(?:status|reason|quotaId|field)': '([\w.\[\]-]{1,120})'")


def from_response(response: "types.GenerateContentResponse") -> Reply:
    usage = None
    if (counts := response.usage_metadata) and counts.prompt_token_count:
        usage = Usage(counts.prompt_token_count, counts.candidates_token_count or 0, counts.thoughts_token_count or 0)
    if response.prompt_feedback and response.prompt_feedback.block_reason:
        return Reply("blocked", usage=usage)
    if not response.candidates:
        return Reply("lost", usage=usage, cause="a reply with no answer in it")
    candidate = response.candidates[0]
    reason = candidate.finish_reason.value if candidate.finish_reason else "STOP"
    if reason == "PUP_LIMITED_DISABLED":
        return Reply("refused", usage=usage, cause=DISABLED)
    if reason not in _ENDINGS:
        return Reply("lost", usage=usage, cause=f"finish reason {reason}")
    parts = (candidate.content.parts if candidate.content else None) or []
    return Reply(_ENDINGS[reason], "".join(part.text or "" for part in parts if not part.thought), usage)


def from_result(result: "types.InlinedResponse") -> Reply:
    """Reads one request's part of a batch job."""
    if result.response:
        return from_response(result.response)
    code, message = (result.error.code, result.error.message) if result.error else (None, "")
    return replace(http.from_failure(400, message), cause=f"status {_STATUSES.get(code or 0, code or 'UNKNOWN')}")


def names_in(details: object) -> str:
    """Returns the status, reasons, quotas and fields that an error names. Its message may quote the request."""
    return ", ".join(list(dict.fromkeys(_NAME.findall(str(details))))[:4])
