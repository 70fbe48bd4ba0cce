"""The project that an agent works on, and where its pages are."""

from contextlib import closing
from pathlib import Path

from ...knowledge.errors import UsageError
from ...knowledge.home import Home
from ...knowledge.store.projects import names
from ...knowledge.store.snapshot import current_path, read_snapshot
from ...pipelines.ingest.assign import repositories_of
from ...pipelines.publish.files import load_register
from ...renderers.names import safe_name
from ...search.library import Library
from ...search.questions.projects import of_folder, resolve


def current_page(home: Home, root: Path, project: str | None) -> tuple[str, Path]:
    register = load_register(home)
    known = {*(written.project for written in register), *home.settings.projects}
    if project and known and project not in known:
        raise UsageError("No project has that name. `onrecord projects` lists them.")
    project = project or _project_of(home, root)
    settings = home.settings.project(project)
    if written := [written for written in register if written.project == project]:
        best = max(reversed(written), key=lambda written: written.folder.is_relative_to(root))
        return project, best.folder / next((name for name in best.files if name.startswith("CURRENT")), "CURRENT.md")
    if settings.out:
        return project, home.within(project, settings.out) / "CURRENT.md"
    return project, root / "docs" / "knowledge" / safe_name(project) / "CURRENT.md"


def _project_of(home: Home, root: Path) -> str:
    named = [
        name for name, project in home.settings.projects.items() if project.repo and project.repo.resolve() == root
    ]
    if not named and current_path(home):
        with read_snapshot(home) as snapshot:
            named = [name for name, roots in repositories_of(snapshot, home.settings).items() if root in roots]
    if len(named) > 1 and root.name not in named:
        raise UsageError(f"{' and '.join(named)} share this repository. Choose one with --project.")
    return named[0] if len(named) == 1 else root.name


def project_for_note(home: Home, folder: Path, asked: str | None) -> str:
    """Never a guess and never a new name, since nobody is watching."""
    home.require_store()
    with closing(Library(home)) as library, library.open() as catalog:
        known, settings = sorted({*names(catalog.database), *home.settings.projects}), home.settings
        found = (
            resolve(catalog, settings, asked, known, folder) if asked else of_folder(catalog, settings, folder, known)
        )
    if len(found) != 1:
        raise UsageError("Say which project the note belongs to, with --project. `onrecord projects` lists them.")
    return found[0]
