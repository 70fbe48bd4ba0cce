"""The guard for one edit that an agent is about to make."""

from pathlib import Path

from ...knowledge.home import Home
from ...sources.git import changes, pending
from ...sources.git.repositories import enclosing_repository
from ...text.decoding import with_lf
from .change import FileChange
from .findings import findings
from .reading import is_read, text_of
from .records import from_home
from .wording import one_line


def undone_by_edit(home: Path, folder: Path, path: str, old: str, new: str) -> list[str]:
    """Returns a line for each record that replacing `old` by `new` in a file undoes.

    `path` is absolute or starts at `folder`. With no `old`, `new` is the whole file.
    """
    repository, file = enclosing_repository(str(folder.resolve())), (folder / path).resolve()
    if repository is None or not file.is_relative_to(repository.root):
        return []
    name, before = file.relative_to(repository.root).as_posix(), text_of(pending.on_disk(file))
    if before is None or not is_read(name) or len(new) > changes.LARGEST:
        return []
    old, new = with_lf(old), with_lf(new)
    if old not in before:
        before = old
    change = FileChange(name, before, before.replace(old, new, 1) if old else new)
    found = findings(repository, "HEAD", [change], from_home(Home.find(home), repository, None) or [])
    return [one_line(finding) for finding in found if finding.level == "undoes"]
