"""The arguments of queries, with their bounds and the words that describe them to a model."""

import functools
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Annotated, Literal, ParamSpec, TypeVar

from pydantic import Field, ValidationError, validate_call

from ...knowledge.conversation import Role
from ...knowledge.errors import UsageError
from ...knowledge.records import Kind
from ...text.times import iso

P = ParamSpec("P")
T = TypeVar("T")

QueryText = Annotated[
    str,
    Field(
        description="A question, keywords or an identifier. A date phrase ('last week', 'Sept 20') favours that time; "
        "'as of Sept 20' gives what held then."
    ),
]
Project = Annotated[
    str | None,
    Field(
        description="A project's name, owner/repo, a remote URL, a path, or 'all'. "
        "Default: the repository that the server was started in, else all."
    ),
]
Kinds = Annotated[Kind | list[Kind] | None, Field(description="Only this kind of record, or these kinds.")]
FilePath = Annotated[str | None, Field(description="Only records about this file, folder or pattern with *.")]
Reach = Annotated[
    Literal["project", "global"] | None,
    Field(
        description="'global': only rules that go beyond one repository, from any project. 'project': none of those."
    ),
]
Since = Annotated[str | None, Field(description="Nothing from before this ISO 8601 date or time. Wins over days.")]
Days = Annotated[int | None, Field(ge=1, le=365, description="Nothing older than so many days.")]
Lately = Annotated[int, Field(ge=1, le=365, description="How many days before the last change count as lately.")]
Speaker = Annotated[Role | None, Field(description="Only what the user, or only what the assistant, said.")]
Budget = Annotated[
    int, Field(ge=200, le=20000, description="The size of the answer, as characters / 4. Results are never cut to fit.")
]
Superseded = Annotated[bool, Field(description="Also give records that were replaced, each naming its successor.")]
ConversationId = Annotated[
    str, Field(description="From a citation or a result, or a commit's hash. Its first characters are enough.")
]
TurnNumber = Annotated[int | None, Field(ge=0, le=10**9, description="The turn to read. Leave out for a summary.")]
Around = Annotated[int, Field(ge=0, le=20, description="How many turns to add on each side.")]
Offset = Annotated[int, Field(ge=0, description="Where to start in the turn's text: the cut.end of the last answer.")]
Subject = Annotated[
    str, Field(description="A record's id, a file or folder, or a name: a function, technology, host or variable.")
]
ErrorText = Annotated[str, Field(description="The error message or the whole stack trace, as printed.")]


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Checks a function's arguments against its annotations, and turns a fault into one plain line."""
    validated = functools.cache(lambda: validate_call(function))  # made on first use, to keep the start quick

    @functools.wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        try:
            return validated()(*arguments, **named)
        except ValidationError as error:
            if error.title != function.__qualname__:
                raise
            fault = error.errors()[0]
            place = fault["loc"][0]
            name = function.__code__.co_varnames[place] if isinstance(place, int) else place
            raise UsageError(f"{name}: {fault['msg']}.") from None

    return call


def earliest(since: str | None, days: int | None, now: datetime) -> float | None:
    """In epoch seconds."""
    if not since:
        return None if days is None else (now - timedelta(days)).timestamp()
    # `iso` would read a bare number as epoch seconds, so a year or a month is completed first.
    text = since.strip()
    text += {4: "-01-01", 7: "-01"}.get(len(text), "")
    if "-" not in text[4:5] or not (moment := iso(text)):
        raise UsageError("since: give an ISO 8601 date or time, such as 2026-03-02.")
    return datetime.fromisoformat(moment).timestamp()
