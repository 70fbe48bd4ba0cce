"""Reads the repository's copy of a file that was made in chat, to compare the two."""

from contextlib import suppress

from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...knowledge.store.artefacts import ChatFile
from ...knowledge.store.database import Database
from ...redaction import redactor_for
from ...sources.git import contents
from ...sources.git.repositories import open_repository
from ...text.decoding import decode
from ..ingest.assign import repositories_of


def saved_copy(home: Home, database: Database, file: ChatFile) -> str | None:
    """Returns it redacted, or None if no repository on this machine has it any more."""
    for root in repositories_of(database, home.settings).get(file.project, []) if file.saved_path else ():
        data, path = None, (root / str(file.saved_path)).resolve()
        with suppress(OnrecordError, OSError):
            if file.saved_commit and (repository := open_repository(root)):
                data = contents.git_output(repository, "cat-file", "blob", f"{file.saved_commit}:{file.saved_path}")
            elif path.is_relative_to(root.resolve()) and path.stat().st_size <= contents.LARGEST:
                data = path.read_bytes()
        if data is not None:
            return redactor_for(home).text(decode(data))
    return None
