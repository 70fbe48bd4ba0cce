"""The guard for one edit that an agent is about to make."""

from contextlib import suppress
from pathlib import Path

from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...sources.git import changes, pending
from ...sources.git.repositories import Repository, enclosing_repository
from ...text.decoding import with_lf
from ...text.echo import PAGE_START
from .change import FileChange
from .findings import findings
from .reading import is_read, text_of
from .records import from_home
from .wording import one_line


def undone_by_edit(home: Path, folder: Path, path: str, old: str, new: str) -> list[str]:
    """Returns a line for each record that replacing `old` by `new` in a file undoes.

    `path` is absolute, or starts at `folder` or at the repository's top. With no `old`, `new` is the whole file. A
    check that cannot run finds nothing.
    """
    with suppress(OnrecordError, OSError, ValueError):
        repository = enclosing_repository(str(folder.resolve()))
        if repository and (change := _change(repository, folder, path, with_lf(old), with_lf(new))):
            found = findings(repository, "HEAD", [change], from_home(Home.find(home), repository, None) or [])
            return [one_line(finding) for finding in found if finding.level == "undoes"]
    return []


def _change(repository: Repository, folder: Path, path: str, old: str, new: str) -> FileChange | None:
    file = next(filter(Path.exists, (folder / path, repository.root / path)), folder / path).resolve()
    if not file.is_relative_to(repository.root) or len(new) > changes.LARGEST:
        return None
    name, before = file.relative_to(repository.root).as_posix(), text_of(pending.on_disk(file))
    if before is None or not is_read(name) or before.startswith(PAGE_START):
        return None
    before = before if old in before else old
    return FileChange(name, before, before.replace(old, new, 1) if old else new)
