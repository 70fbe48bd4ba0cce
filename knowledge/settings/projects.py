"""`[projects.NAME]`: where a project lives, and which conversations are its own."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, StringConstraints

from .section import Location, Section

# One value needs no brackets. An empty one would match everything.
Rules = Annotated[
    tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


class ProjectSettings(Section):
    repo: Location | None = None
    out: Path | None = None  # relative to `repo` when there is one
    corrections: Path | None = None  # likewise
    priority: int = 100  # lower numbers are sent to a model first

    conversations: Rules = ()  # ids, or their first eight or more characters
    collections: Rules = ()  # ChatGPT project ids and Slack channels
    titles: Rules = ()  # words in a title, or patterns with *
    remotes: Rules = ()  # repository addresses, or owner/name
    folders: Rules = ()  # names of first-level folders or of repositories, or paths in which an agent worked
    terms: Rules = ()  # words that mark a chat which nothing else places
