"""`[projects.NAME]`: where a project lives, and which conversations are its own."""

from pathlib import Path

from .section import Location, Section


class ProjectSettings(Section):
    repo: Location | None = None
    out: Path | None = None  # relative to `repo` when there is one
    corrections: Path | None = None  # likewise
    priority: int = 100  # lower numbers are sent to a model first
