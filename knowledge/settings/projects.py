"""`[projects.NAME]`: where a project lives, and which conversations are its own."""

from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from .section import Listed, Location, Section, Unescaped

# An empty one would match everything.
Rules = Annotated[tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), Unescaped], ...], Listed]


class ProjectSettings(Section):
    repo: Location | None = None
    out: Annotated[Path, Unescaped] | None = None  # relative to `repo` when there is one
    corrections: Annotated[Path, Unescaped] | None = None  # likewise
    priority: int = 100  # lower numbers are sent to a model first

    conversations: Rules = ()  # ids, or their first eight or more characters
    collections: Rules = ()  # ChatGPT project ids and Slack channels
    titles: Rules = ()  # words in a title, or patterns with *
    remotes: Rules = ()  # repository addresses, or owner/name
    folders: Rules = ()  # names of first-level folders or of repositories, or paths in which an agent worked
    terms: Rules = ()  # words that mark a chat which nothing else places
