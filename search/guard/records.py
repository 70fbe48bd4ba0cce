"""The records of a repository's project: from the home, or else from the GUARD.md that a run left in the repository."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from pydantic import ValidationError

from ...knowledge.errors import OnrecordError
from ...knowledge.guarded import GUARD_FILE, guarded
from ...knowledge.home import Home
from ...knowledge.records import Record
from ...knowledge.store.records import records_of
from ...knowledge.store.snapshot import NothingPublishedError, read_snapshot
from ...sources.git import changes
from ...sources.git.contents import git_output
from ...sources.git.repositories import Repository
from ...text.echo import PAGE_START
from ..questions.projects import of_folder, resolve
from ..retrieval.catalog import Catalog

# A page takes another name where its own is somebody's file.
_PAGE = re.compile(rf"(?:^|/){GUARD_FILE.removesuffix('.md')}(?:\.onrecord)*\.md$")


def from_home(
    home: Home, repository: Repository, project: str | None, own: Collection[str] = ()
) -> list[Record] | None:
    """Returns them as they stood before the `own` commits of a change, or None if the home has no such project."""
    with suppress(NothingPublishedError), read_snapshot(home) as snapshot:
        catalog = Catalog(snapshot, home.settings.search)
        if project:
            names = resolve(catalog, home.settings, project, catalog.projects, repository.root)
        else:
            names = of_folder(catalog, home.settings, repository.root, catalog.projects)
        if names:
            return [record for name in names for record in guarded(_before(records_of(snapshot, name), own))]
    return None


def from_pages(
    repository: Repository, base: str, project: str | None, own: Collection[str] = ()
) -> list[Record] | None:
    """Reads the page as it was at `base`, so that a change cannot write its own pass, or else in the work tree."""
    for texts in _pages(repository, base):
        records = [record for path, text in texts for record in _read(path, text)]
        if records := [r for r in records if not project or r.project.casefold() == project.casefold()]:
            return _before(list({record.id: record for record in records}.values()), own)
    return None


def _before(records: Sequence[Record], commits: Collection[str]) -> list[Record]:
    """A run may have read the change's own commits. What they state is left out, and what they ended holds again."""
    kept = []
    for record in (record for record in records if record.evidence[0].conversation_id not in commits):
        if any(c.purpose == "supersedes" and c.conversation_id in commits for c in record.evidence):
            record = record.model_copy(update={"status": "accepted", "superseded_by": None})
        kept.append(record.model_copy(update={"in_code": "unknown"}) if record.removed_in in commits else record)
    return kept


def _pages(repository: Repository, commit: str) -> Iterator[list[tuple[str, bytes]]]:
    paths = _named(git_output(repository, "ls-tree", "-r", "-z", "--name-only", "--full-tree", commit))
    contents = changes.blobs(repository, [f"{commit}:{path}" for path in paths])
    yield [(path, content) for path, (_, content) in zip(paths, contents, strict=True)]
    paths = _named(git_output(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    files = ((path, repository.root / path) for path in paths)
    yield [(path, file.read_bytes()) for path, file in files if file.is_file() and not file.is_symlink()]


def _named(listing: bytes) -> list[str]:
    return sorted(
        path for path in listing.decode(errors="replace").split("\0") if _PAGE.search(path) and "\n" not in path
    )


def _read(path: str, content: bytes) -> list[Record]:
    text = content.decode("utf-8-sig", "replace")
    rows = [row for row in text.split("\n") if row.startswith("{")] if text.startswith(PAGE_START) else []
    with suppress(ValidationError):
        records = [Record.model_validate_json(row) for row in rows]
        if all(record.evidence for record in records):
            return records
    raise OnrecordError(f"{path} is damaged, or a newer onrecord wrote it. `onrecord run` writes it again.")
