"""Sends requests, a few at a time. Threads only wait on the network: every choice is made on the caller's thread."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Generic, Protocol, TypeVar

from ..knowledge.errors import OnrecordError, describe
from ..knowledge.readings import Outcome
from .budget import Budget
from .clipping import CLIPPED
from .notices import tell_once
from .pace import Pace
from .provider import Provider, Reply, Request, UsageLimitError
from .retries import TransientError, retrying

R = TypeVar("R", bound=Request)
Taken = TypeVar("Taken", bound=Request, contravariant=True)

_MALFORMED_ATTEMPTS = 3
# With no answer in between, this many failed requests, or useless replies, mean that going on would only cost.
_FAILURES_IN_A_ROW, _USELESS_IN_A_ROW = 4, 24
_LONGEST_WAIT, _NOTICEABLE_WAIT = 300, 10


class Inbox(Protocol[Taken]):
    def take(self, request: Taken, reply: Reply) -> Outcome:
        """Stores a reply durably, unless it is malformed."""
        ...

    def give_up(self, request: Taken) -> None:
        """Notes that this run got only malformed replies to a request."""
        ...


@dataclass
class Tally:
    failures: Counter[str] = field(default_factory=Counter)  # requests left for the next run, by cause
    clipped: int = 0  # requests of which the server read only a part
    attempts: int = 0
    shortfall: float | None = None  # what the next request could have cost, if the budget stopped the sending
    error: OnrecordError | None = None  # whatever else stopped it


class _Job(Generic[R]):
    def __init__(self, request: R, attempts: int, backoff: float) -> None:
        self.request, self.malformed, self._pause = request, 0, 0.0
        # The policy's pauses are handed back, not slept, so that other replies are taken in meanwhile.
        self._attempts = iter(retrying(attempts, backoff, lambda pause: setattr(self, "_pause", pause)))
        self._attempt = next(self._attempts)

    def pause_after(self, failure: Reply) -> float | None:
        """Returns the seconds until the next attempt, or None if there is to be none."""
        with self._attempt:
            raise TransientError(failure.cause, failure.delay)
        with suppress(TransientError):
            self._attempt = next(self._attempts)
            return self._pause
        return None


@dataclass
class Dispatcher(Generic[R]):
    provider: Provider
    inbox: Inbox[R]
    budget: Budget
    warn: Callable[[str], None]
    check: Callable[[R], R | None]  # has the last word on every request, halves included

    def __post_init__(self) -> None:
        self.provider.connect()
        self.settings = self.provider.limits
        self.pace = Pace(self.settings)
        self.tally = Tally()
        self._next: deque[_Job[R]] = deque()  # retries and halves go first, so that priorities hold
        self._flying: dict[Future[Reply], _Job[R]] = {}
        self._failed_in_a_row = self._useless_in_a_row = 0

    @property
    def stopped(self) -> bool:
        return self.tally.shortfall is not None or self.tally.error is not None

    def send(self, requests: Iterable[R], advance: Callable[[float], None]) -> None:
        source = iter(requests)
        with ThreadPoolExecutor(self.settings.concurrency) as pool:
            try:
                while True:
                    while not self._next and not self.stopped and (request := next(source, None)):
                        self._queue([request])
                        advance(1)
                    pause = self._start(pool)
                    if self._flying:
                        self._land(pause)
                    elif pause is None:
                        return
                    else:
                        time.sleep(pause)
            finally:
                # After Ctrl-C too: what is under way is paid for, so it is worth waiting for.
                while self._flying:
                    self._land(None)

    def _queue(self, requests: Sequence[R]) -> None:
        safe = filter(None, map(self.check, reversed(requests)))
        self._next.extendleft(_Job(request, self.settings.attempts, self.settings.backoff) for request in safe)

    def _start(self, pool: ThreadPoolExecutor) -> float | None:
        """Starts the next attempt if it may go. Returns when to ask again: None for once a reply is in."""
        if self.stopped or not self._next or len(self._flying) == self.settings.concurrency:
            return None
        if self.tally.attempts == self.settings.max_requests:
            self.tally.error = UsageLimitError(
                f"Stopped at this run's cap on requests, {self.tally.attempts:,}. Run again to go on, or raise "
                "`max_requests` under [llm] in onrecord.toml."
            )
            return None
        request = self._next[0].request
        ceiling = self.budget.ceiling(request)
        if not self.budget.allows(ceiling + sum(self.budget.ceiling(job.request) for job in self._flying.values())):
            self.tally.shortfall = None if self._flying else ceiling
            return None
        if pause := self.pace.wait(time.monotonic(), request.input_tokens):
            return pause
        if not self.tally.attempts:
            tell_once(self.budget.home, self.provider.offer(), self.warn)
        self.tally.attempts += 1
        self.pace.started(time.monotonic(), request.input_tokens)
        self._flying[pool.submit(self.provider.send, request)] = self._next.popleft()
        return 0

    def _land(self, timeout: float | None) -> None:
        # In slices of a second, since Windows lets no Ctrl-C into an endless wait.
        done, _ = wait(self._flying, 1 if timeout is None else min(timeout, 1), FIRST_COMPLETED)
        for future in [future for future in self._flying if future in done]:
            job = self._flying.pop(future)
            try:
                reply = future.result()
            except OnrecordError as error:
                self.tally.error = error
                continue
            except Exception as error:  # a time-out, a broken connection, or a body that the SDK cannot read
                reply = Reply("lost", cause=describe(error))
            self.budget.charge(job.request, reply)
            self.tally.clipped += reply.cause == CLIPPED
            if reply.ending == "too_long" and reply.cause and not job.request.halves():
                # The server's limit is at fault and not the text, which must not be set aside for it.
                self._failed(job, replace(reply, ending="refused"))
            elif reply.failed:
                self._failed(job, reply)
            else:
                self._answered(job, reply)

    def _answered(self, job: _Job[R], reply: Reply) -> None:
        outcome = self.inbox.take(job.request, reply)
        self._failed_in_a_row = 0
        self._useless_in_a_row = self._useless_in_a_row + 1 if outcome in ("too_long", "malformed") else 0
        if outcome == "too_long":
            self._queue(job.request.halves() or [job.request])
        elif outcome == "malformed":
            job.malformed += 1
            if job.malformed < _MALFORMED_ATTEMPTS:
                self._next.appendleft(job)
            else:
                self.inbox.give_up(job.request)
                self.tally.failures[reply.cause or "replies that are not the JSON asked for"] += 1
        if self._useless_in_a_row >= _USELESS_IN_A_ROW:
            self.tally.error = OnrecordError(
                f"{_USELESS_IN_A_ROW} replies in a row were cut off or not the JSON asked for. Lower `window` or raise "
                "`max_output_tokens` under [llm] in onrecord.toml, or choose a stronger model."
            )

    def _failed(self, job: _Job[R], reply: Reply) -> None:
        if (reply.delay or 0) > _LONGEST_WAIT:
            minutes = round((reply.delay or 0) / 60)
            self.tally.error = OnrecordError(f"The server asks for a pause of {minutes:,} minutes. Run again then.")
        elif reply.ending != "refused" and (pause := job.pause_after(reply)) is not None:
            self._next.appendleft(job)
            self.pace.hold(time.monotonic(), pause)
            if pause >= _NOTICEABLE_WAIT and not self._flying:
                self.warn(f"No answer from the model ({reply.cause}); trying again in {pause:.0f} s.")
        else:
            self.tally.failures[reply.cause] += 1
            self._failed_in_a_row += 1
            if self._failed_in_a_row >= _FAILURES_IN_A_ROW:
                advice = "Check the model's settings in onrecord.toml" if reply.ending == "refused" else "Try later"
                self.tally.error = OnrecordError(f"Request after request failed ({reply.cause}). {advice}.")
