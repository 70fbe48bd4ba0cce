"""When the next request may go: within the limits for a minute, and not before the server's own delay has passed."""

import random
from collections import deque
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from ...knowledge.settings.llm import LlmSettings

_LONGEST_BACKOFF = 60


class Pace:
    """Times are seconds on any one clock. A pause holds for all requests, since they share one server."""

    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings
        self.not_before = float("-inf")
        self.sent: deque[tuple[float, int]] = deque()

    def wait(self, now: float, tokens: int) -> float:
        while self.sent and self.sent[0][0] <= now - 60:
            self.sent.popleft()
        start = self.not_before
        if (limit := self.settings.tokens_per_minute) is not None:
            used = tokens + sum(count for _, count in self.sent)
            for at, count in self.sent:
                if used <= limit:
                    break
                start, used = max(start, at + 60), used - count
        return max(start - now, 0)

    def started(self, now: float, tokens: int) -> None:
        self.sent.append((now, tokens))
        if limit := self.settings.requests_per_minute:
            self.not_before = max(self.not_before, now + 60 / limit)

    def back_off(self, now: float, failures: int, asked: float | None) -> float:
        """Pauses after a request's latest failure, and returns the length of the pause."""
        own = min(self.settings.backoff * 2 ** min(failures - 1, 16), _LONGEST_BACKOFF) * random.uniform(0.75, 1)
        pause = max(own, asked or 0)
        self.not_before = max(self.not_before, now + pause)
        return pause


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The header holds seconds or a date."""
    value = headers.get("retry-after", "")
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return None
