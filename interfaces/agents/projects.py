"""The project that an agent works on, and where its pages are."""

from collections.abc import Sequence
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
    found, _ = _meant(home, folder, asked)
    if len(found) != 1:
        raise UsageError("Say which project the note belongs to, with --project. `onrecord projects` lists them.")
    return found[0]


def project_for_backlog(home: Home, folder: Path, asked: str | None) -> str:
    """The one asked for, else the folder's, else the only one: an agent is not shown all chats unless it asks."""
    found, known = _meant(home, folder, asked)
    if len(found := found if found or asked else known) != 1:
        raise UsageError("Ask the user what to read: --project NAME, or --all. `onrecord backlog` lists the projects.")
    if found[0] in home.settings.llm.exclude:
        raise UsageError(f"{found[0]} is in `exclude` under [llm] in onrecord.toml, so no model may read it.")
    return found[0]


def _meant(home: Home, folder: Path, asked: str | None) -> tuple[Sequence[str], list[str]]:
    """Returns the projects that the name or else the folder stands for, and all that there are."""
    home.require_store()
    with closing(Library(home)) as library, library.open() as catalog:
        known, settings = sorted({*names(catalog.database), *home.settings.projects}), home.settings
        if asked:
            return resolve(catalog, settings, asked, known, folder), known
        return of_folder(catalog, settings, folder, known), known
