"""Which project an error belongs to, and where that project's repository is."""

from contextlib import suppress
from pathlib import Path

from ...knowledge.errors import UsageError
from ...knowledge.home import Home
from ...knowledge.store.snapshot import NothingPublishedError, read_snapshot
from ...search.questions.projects import of_folder
from ...search.retrieval.catalog import Catalog
from ...sources.git.repositories import Repository, enclosing_repository, open_repository
from ...sources.projects.model import folded
from ..ingest.assign import repositories_of


class Places:
    """A home that has had no run, as in CI, knows the projects of its settings and the repository that it is in."""

    def __init__(self, home: Home, folder: Path, project: str | None = None) -> None:
        settings, self._asked = home.settings, project
        self._settings = settings.incidents
        self._roots = {name: [own.repo] if own.repo else [] for name, own in settings.projects.items()}
        here, names = open_repository(folder) or enclosing_repository(str(folder)), []
        with suppress(NothingPublishedError), read_snapshot(home) as snapshot:
            catalog = Catalog(snapshot, settings.search)
            self._roots |= {name: [] for name in catalog.projects} | repositories_of(snapshot, settings)
            names = of_folder(catalog, settings, folder, catalog.projects)
        self._here = None
        if here:
            names += [name for name, roots in self._roots.items() if here.root in map(Path.resolve, roots)]
            chosen = project or self._settings.project
            self._here = names[0] if names else chosen if chosen and not self._known(chosen) else here.name
            self._roots[self._here] = [here.root]

    def project(self, service: str) -> str:
        services = {folded(name): project for name, project in self._settings.services.items()}
        only = next(iter(self._roots)) if len(self._roots) == 1 else None
        named = self._asked or services.get(folded(service)) or self._known(service) or self._settings.project
        if not (name := named or self._here or only):
            raise UsageError("Whose error is it? Give --project, or set `project` or `services` under [incidents].")
        if self._roots and not self._known(name):
            raise UsageError(f"No project is named {name}. `onrecord projects` lists them.")
        return self._known(name) or name

    def repository(self, project: str) -> Repository | None:
        return next(filter(None, map(open_repository, self._roots.get(project, ()))), None)

    def _known(self, name: str) -> str | None:
        return next((known for known in self._roots if folded(known) == folded(name)), None)
