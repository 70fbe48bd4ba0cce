"""What every client of a web service needs. Importing it loads no HTTP library."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from ..knowledge.errors import OnrecordError
from .provider import Ending, Reply
from .retries import TransientError

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_TOO_LONG = (
    *("context length", "context_length", "context size", "context window"),
    *("maximum number of tokens", "prompt is too long"),
)
_OVER_THE_RATE = "request too large"  # OpenAI's 429 for one request that exceeds a whole minute's tokens


def key_in(*variables: str) -> str:
    """Returns the value of the first of these environment variables that is set, or nothing."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in THIS_MACHINE


def never_connected(error: BaseException | None) -> bool:
    """Says whether a request failed before any of it was sent."""
    import httpx2

    return isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Returns the seconds that a server asks to wait. The header holds seconds or a date."""
    value = headers.get("retry-after", "")
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return None


def from_failure(status: int, body: object, delay: float | None = None) -> Reply:
    """Returns what a chat model's error response amounts to."""
    said = str(body).lower()
    ending: Ending = "refused"
    if status in (408, 504):
        ending = "lost"
    elif status == 413 or any(phrase in said for phrase in ((_OVER_THE_RATE,) if status == 429 else _TOO_LONG)):
        ending = "too_long"
    elif status in (409, 429, 499) or status >= 500:
        ending = "busy"
    elif "content_filter" in said or "content_policy" in said:
        ending = "blocked"
    if ending == "too_long":
        return Reply(ending, cause=f"HTTP {status}, too large for the model or the account")
    return Reply(ending, cause=f"HTTP {status}", delay=delay)


def embedding_key(*variables: str) -> str:
    if not (key := key_in(*variables)):
        raise OnrecordError(f"it needs a key in the variable {variables[0]}")
    return key


def embedding_failure(status: int) -> Exception:
    """Returns the error to raise for an embedding model's error response."""
    return (TransientError if status in (408, 429, 500, 502, 503, 504) else OnrecordError)(f"HTTP {status}")
