"""Where issues are filed: GitHub, GitLab, a folder of Markdown files or a plug-in, behind one small interface.

What is registered under `onrecord.trackers` has `open(settings)`, which takes a `Destination` and returns a `Tracker`.
It may have a `Settings` model too, for its table `[issues.NAME]`, which `settings.table(NAME)` returns.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ..knowledge.errors import OnrecordError


class TrackerError(OnrecordError):
    """The tracker cannot be used now, and the request changed nothing. It never quotes the server."""


class NoTokenError(TrackerError):
    """It cannot be opened without a token. A dry run goes on without reading it."""


class RefusedError(TrackerError):
    """The tracker will not take this one issue, but may take others."""


class GoneError(TrackerError):
    """What was asked for is no longer there."""


class NoAnswerError(TrackerError):
    """The request may or may not have been carried out."""


@dataclass(frozen=True, slots=True)
class Issue:
    number: int
    url: str
    body: str  # raw
    open: bool = True
    at: str | None = None
    comments: int = 0
    declined: bool = False  # closed as not planned, or as a duplicate


@dataclass(frozen=True, slots=True)
class Comment:
    url: str  # unique to it
    text: str  # raw
    author: str | None  # None where the tracker has no accounts, and whoever can write there is an owner
    at: str | None = None


class Tracker(Protocol):
    """All that `issues sync` needs. It can neither edit, close nor reopen an issue."""

    name: str  # for people
    address: str  # equal for two trackers that hold the same issues

    def public(self) -> bool:
        """Whether people who were not given access can read its issues, if only once they are signed in."""
        ...

    def issues(self) -> Iterator[Issue]:
        """Every one, open or closed, whatever its labels. Raises rather than leave one out."""
        ...

    def comments(self, issue: Issue) -> Iterator[Comment]:
        """What people wrote, oldest first."""
        ...

    def create(self, title: str, body: str, labels: Sequence[str]) -> Issue: ...

    def close(self) -> None:
        """Lets go of its connections."""
        ...


@runtime_checkable
class Editable(Tracker, Protocol):
    """What `onrecord incident` needs besides."""

    def issue(self, number: int) -> Issue | None:
        """None if it is no longer there."""
        ...

    def edit(self, issue: Issue, body: str, reopen: bool) -> None: ...


@runtime_checkable
class Forge(Protocol):
    """It takes pull requests, and can merge none."""

    def offer(self, branch: str, base: str, title: str, body: str) -> str:
        """Opens a draft unless the branch has had one, and returns its address."""
        ...
