"""The one retry policy, shared by chat models, remote embeddings and trackers."""

import random
from collections.abc import Callable

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

_LONGEST_BACKOFF = 60


class TransientError(Exception):
    """An attempt failed, and another may work."""

    def __init__(self, cause: str, delay: float | None = None) -> None:
        super().__init__(cause)  # a status code or a class name, never the server's words
        self.delay = delay  # seconds that the server asked for


def retrying(attempts: int, backoff: float, sleep: Callable[[float], None]) -> Retrying:
    """Returns a policy that tries again after a `TransientError`, and raises the last one when it gives up.

    Pauses start at `backoff` seconds and double up to a minute. None is shorter than the server asked for.
    """
    doubling = wait_exponential(backoff, _LONGEST_BACKOFF)

    def pause(state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        return max(doubling(state) * random.uniform(0.75, 1), getattr(error, "delay", None) or 0)

    return Retrying(sleep, stop_after_attempt(attempts), pause, retry_if_exception_type(TransientError), reraise=True)
