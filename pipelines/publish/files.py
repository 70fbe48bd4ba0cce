"""Pages on disk. Only a file with onrecord's mark is ever replaced or removed, and an edit to one is kept."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...knowledge.files import write_atomically
from ...knowledge.guarded import GUARD_FILE
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...renderers.page import is_ours, is_unedited
from ..progress import Counts, Progress


@dataclass(frozen=True)
class Written:
    """One folder of pages, as it was left."""

    project: str
    folder: Path
    version: str
    files: dict[str, str]  # name to hash


_REGISTER = TypeAdapter(list[Written])


def load_register(home: Home) -> list[Written]:
    """Where pages have been written. It is a file, not a table, as pages are written after the snapshot."""
    try:
        return _REGISTER.validate_json((home.path / "pages.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return []


def project_folders(home: Home) -> dict[str, Path]:
    """Returns where each project's pages went last."""
    return {written.project: written.folder for written in load_register(home)}


def save_register(home: Home, register: list[Written]) -> None:
    write_atomically(home.path / "pages.json", _REGISTER.dump_json(register, indent=1))


def read_page(path: Path) -> str | None:
    """A page of onrecord's with plain line ends, however git or an editor left it; None for any other file."""
    if path.is_symlink() or not path.is_file():
        return None
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    return text if is_ours(text) else None


def intact(written: Written) -> bool:
    return all(digest(read_page(written.folder / name)) == sum for name, sum in written.files.items())


def other_names(progress: Progress, folder: Path, names: Iterable[str]) -> dict[str, str]:
    """New names for the pages whose own are taken by somebody else's files."""
    renamed = {}
    for name in names:
        free = name
        while ((folder / free).exists() or (folder / free).is_symlink()) and read_page(folder / free) is None:
            free = free.removesuffix(".md") + ".onrecord.md"
        if free != name:
            renamed[name] = free
            progress.warn(f"{folder / name} was not written by onrecord and is left alone; the page is {free}.")
    return renamed


def put(progress: Progress, folder: Path, pages: Mapping[str, str]) -> Counts:
    """Makes these onrecord's only pages in a folder, and removes the folder if that empties it."""
    written = sum(write_page(progress, folder / name, text) for name, text in pages.items())
    kept = {folder / name for name in pages}
    stale = [(path, text) for path, text in _pages_in(folder) if path not in kept]
    for path, text in stale:
        keep_edits(progress, path, text)
        path.unlink()
    for directory in (*_subfolders(folder), folder) if stale else ():
        with suppress(OSError):
            directory.rmdir()
    return Counter({"pages written": written, "pages removed": len(stale)})


def write_page(progress: Progress, path: Path, text: str) -> bool:
    """Returns whether the file changed."""
    if (present := read_page(path)) != text:
        keep_edits(progress, path, present)
        write_atomically(path, text.encode())
    return present != text


def _pages_in(folder: Path) -> Iterator[tuple[Path, str]]:
    # A copy that the user made of a page, under a name of their own, is theirs.
    ours = {name.removesuffix(".md") for name in _page_files()}
    top = (path for path in folder.glob("*.md") if path.stem.replace(".onrecord", "") in ours)
    for path in sorted((*top, *(path for below in _subfolders(folder) for path in below.glob("*.md")))):
        if (text := read_page(path)) is not None:
            yield path, text


def _page_files() -> tuple[str, ...]:
    from ...renderers.project import PAGE_FILES  # a run with nothing new needs no renderer

    return (*PAGE_FILES, GUARD_FILE)


def _subfolders(folder: Path) -> set[Path]:
    """Pages lie directly in a project's folder, or in one of these below it."""
    return {folder / name.partition("/")[0] for name in _page_files() if "/" in name}


def keep_edits(progress: Progress, path: Path, present: str | None) -> None:
    if present is not None and not is_unedited(present):
        copy = path.with_name(f"{path.name}.edited-{digest(present, length=6)}")
        write_atomically(copy, path.read_bytes())
        progress.warn(
            f"{path} was edited by hand; your version is kept as {copy.name}. `onrecord review` makes edits last."
        )
