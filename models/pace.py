"""When the next request may go: within the limits for a minute, and not before the server's own delay has passed."""

from collections import deque

from ..knowledge.settings.llm import LlmSettings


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

    def hold(self, now: float, pause: float) -> None:
        self.not_before = max(self.not_before, now + pause)
