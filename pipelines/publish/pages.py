"""Renders each project's pages and puts them in its folder."""

from functools import cache
from pathlib import Path

from ... import __version__
from ...knowledge.errors import describe
from ...knowledge.hashing import digest
from ...renderers.names import folder_names
from ...renderers.page import TEMPLATES
from ...renderers.project import render_project
from ..context import Run
from . import files
from .files import Written


def write_pages(run: Run) -> None:
    before = files.load_register(run.home)
    projects = run.store.column("SELECT DISTINCT project FROM assignments ORDER BY 1")
    names = folder_names(projects)
    register = {written.folder: written for written in before}
    version = digest(run.store.revision, _templates_version())
    for project in projects:
        folder = _folder(run, project, names[project], before)
        if folder is None:
            continue
        if folder in run.report.folders.values():
            folder /= names[project]
        try:
            known = register.pop(folder, None)
            if not (known and (known.project, known.version) == (project, version) and files.intact(known)):
                known = _write(run, project, folder, version)
            register[folder] = known
            run.report.folders[project] = folder
        except OSError as error:
            run.report.failed = True
            run.warn(f"Cannot write pages to {folder}: {describe(error)}. Choose another folder with --out.")
    for written in list(register.values()):
        if written.project not in names:
            run.report.counts["pages removed"] += files.clear(run, written.folder)
            del register[written.folder]
    # The folder last written comes last, so that a refresh knows where each project's pages are.
    latest = set(run.report.folders.values())
    after = sorted(register.values(), key=lambda written: written.folder in latest)
    if after != before:
        files.save_register(run.home, after)


def _write(run: Run, project: str, folder: Path, version: str) -> Written:
    pages = render_project(run.store, project)
    if renamed := files.other_names(run, folder, pages):
        pages = {renamed.get(name, name): text for name, text in render_project(run.store, project, renamed).items()}
    return Written(project, folder, version, files.put(run, folder, pages))


def _folder(run: Run, project: str, name: str, before: list[Written]) -> Path | None:
    settings = run.home.settings.project(project)
    if run.options.out:
        return run.options.out.expanduser().resolve() / name
    last = [written.folder for written in before if written.project == project]
    if last and (run.refreshing or (run.unattended and not settings.out)):
        return last[-1]
    if settings.repo and not settings.repo.is_dir():
        run.warn(f"The repository of {project} is not at {settings.repo}, so its pages were not written.")
        return None
    if settings.out:
        return ((settings.repo or run.home.path) / settings.out.expanduser()).resolve()
    if run.refreshing or run.unattended:  # a project that is new since the last run goes beside the others
        beside = (w.folder.parent for w in reversed(before) if not run.home.settings.project(w.project).out)
        return next((parent / name for parent in beside), run.home.path / "pages" / name if run.unattended else None)
    return Path("docs", "knowledge", name).resolve()


@cache
def _templates_version() -> str:
    return digest(__version__, *(path.read_bytes() for path in sorted(TEMPLATES.iterdir())))
