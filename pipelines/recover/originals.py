"""Reads a file's true content from the export or log that it came from. It is held in memory only."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...knowledge.conversation import Skip
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import content_digest
from ...knowledge.home import Home
from ...knowledge.store.artefacts import ChatFile
from ...knowledge.store.conversations import load_provenance
from ...knowledge.store.database import Database
from ...knowledge.store.inputs import load_inputs
from ...redaction.view import TAG
from ...sources import intake
from ..ingest.inputs import input_key


def find_originals(home: Home, database: Database, files: Sequence[ChatFile], given: Sequence[Path]) -> dict[str, str]:
    """Digest to content, for those that are found."""
    wanted = {file.digest for file in files}
    found: dict[str, str] = {}
    if not wanted:
        return found
    for source in _inputs(home, database, files, given):
        # An original that cannot be read costs only exactness, which the caller reports file by file.
        with suppress(Exception):
            for text in _texts(source):
                if (digest := content_digest(home.key, text)) in wanted:
                    found[digest] = text
                if len(found) == len(wanted):
                    return found
    return found


def _inputs(home: Home, database: Database, files: Sequence[ChatFile], given: Sequence[Path]) -> Iterator[intake.Input]:
    """Where the conversations were read from, then the paths given, then the configured sources."""
    keys = {origin.input_key for origin in load_provenance(database, [file.conversation_id for file in files]).values()}
    labels = {key: row["label"] for key, row in sorted(load_inputs(database).items()) if key in keys}
    recorded = [path for key, label in labels.items() for path in _paths(label) if input_key(home.key, path) == key]
    seen: set[Path] = set()
    for path in (*recorded, *given, *home.settings.sources):
        with suppress(OnrecordError, OSError):
            for source in intake.discover([path]):
                if not isinstance(source, Skip) and source.kind != "repository" and source.path not in seen:
                    seen.add(source.path)
                    yield source


def _paths(label: str) -> Iterator[Path]:
    """A stored path is redacted, so a tag in it, such as one for the user's name, may stand for any text."""
    pattern = "*".join(map(glob.escape, TAG.split(label)))
    return map(Path, glob.iglob(pattern, include_hidden=True))  # noqa: PTH207 - Path.glob takes no absolute pattern


def _texts(source: intake.Input) -> Iterator[str]:
    for conversation in intake.read(source, ()):
        for artefact in () if isinstance(conversation, Skip) else conversation.artefacts:
            yield from artefact.earlier
            if artefact.content is not None:
                yield artefact.content
