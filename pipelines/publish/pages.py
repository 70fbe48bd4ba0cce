"""Renders each project's pages and puts them in its folder."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Literal

from ... import __version__
from ...knowledge.errors import describe
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...knowledge.store import projects
from ...knowledge.store.database import Database
from ...knowledge.store.records import records_of
from ...renderers.names import folder_names
from ...renderers.page import TEMPLATES, Renderer
from ..progress import Counts, Progress
from . import files
from .files import Written

# Without --out, pages go to their project's own `out`, else below the working folder (`here`) or where they went
# last (`unattended`). With `last`, they go where they went last whatever the settings say.
Placing = Literal["here", "last", "unattended"]


def is_due(home: Home, database: Database) -> bool:
    versions = _versions(database)
    current = {
        written.project for written in files.load_register(home) if written.version == versions.get(written.project)
    }
    return current != set(versions)


def write_pages(home: Home, database: Database, progress: Progress, out: Path | None, placing: Placing) -> Counts:
    counts: Counts = Counter()
    before = saved = files.load_register(home)
    names = folder_names(projects.names(database))
    register, latest = {written.folder: written for written in before}, set[Path]()
    versions = _versions(database)
    for project, name in sorted(names.items()):
        version = versions[project]
        folder = out.expanduser().resolve() / name if out else _folder(home, progress, placing, project, name, before)
        if folder is None:
            continue
        if folder in latest:
            folder /= name
        try:
            known = register.pop(folder, None)
            if known is None:  # noted first, or what a killed run wrote there would never be found again
                files.save_register(home, saved := [Written(project, folder, "", {}), *saved])
            if not (known and (known.project, known.version) == (project, version) and files.intact(known)):
                pages = pages_for(database, progress, project, folder)
                counts += files.put(progress, folder, pages)
                known = Written(project, folder, version, {name: digest(text) for name, text in pages.items()})
            register[folder] = known
            latest.add(folder)
        except OSError as error:
            progress.fail(f"Cannot write pages to {folder}: {describe(error)}. Choose another folder with --out.")
    for written in list(register.values()):
        if written.project not in names:
            counts += files.put(progress, register.pop(written.folder).folder, {})
    # The folder last written comes last, so that a refresh knows where each project's pages are.
    after = sorted(register.values(), key=lambda written: written.folder in latest)
    if after != saved:
        files.save_register(home, after)
    return counts


def pages_for(database: Database, progress: Progress, project: str, folder: Path) -> dict[str, str]:
    """Renders a project's pages, under names that are free in the folder."""
    from ...renderers.guarded import render_guarded
    from ...renderers.project import render_project

    records = records_of(database, project)

    def render(renamed: dict[str, str]) -> dict[str, str]:
        return render_project(database, project, renamed) | render_guarded(records, Renderer(project, renamed))

    pages = render({})
    if renamed := files.other_names(progress, folder, pages):
        return {renamed.get(name, name): text for name, text in render(renamed).items()}
    return pages


def _folder(
    home: Home, progress: Progress, placing: Placing, project: str, name: str, before: list[Written]
) -> Path | None:
    settings = home.settings.project(project)
    last = [written.folder for written in before if written.project == project]
    if last and (placing == "last" or (placing == "unattended" and not settings.out)):
        return last[-1]
    if settings.repo and not settings.repo.is_dir():
        progress.warn(f"The repository of {project} is not at {settings.repo}, so its pages were not written.")
        return None
    if settings.out:
        return home.within(project, settings.out)
    if placing == "here":
        return Path("docs", "knowledge", name).resolve()
    # A project that is new since the last run goes beside the others.
    beside = (written.folder.parent for written in reversed(before) if not home.settings.project(written.project).out)
    return next((parent / name for parent in beside), home.path / "pages" / name if placing == "unattended" else None)


def _versions(database: Database) -> dict[str, str]:
    sums = projects.sums(database)
    return {project: digest(sums.get(project), renderers_version()) for project in projects.names(database)}


@cache
def renderers_version() -> str:
    sources = sorted((*TEMPLATES.iterdir(), *TEMPLATES.parent.glob("*.py")))
    return digest(__version__, *(path.read_bytes() for path in sources))
