"""Gathers from the store the evidence on which logs join a repository of another name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...knowledge.store import projects
from ...knowledge.store.database import Database
from ...redaction.forgotten import Forgotten
from ...sources.git.contents import commits_among, paths_at_head
from ...sources.git.repositories import open_repository
from ...sources.projects.evidence import History, Traces
from ...sources.projects.held_in import Held, Place, place_of, repositories_held_in
from ...sources.projects.joining import Join, join_logs, join_repositories, strays
from ...sources.projects.model import Header, folded


def find_joins(home: Home, database: Database, headers: Sequence[Header]) -> dict[Place, Join]:
    forgotten, named = Forgotten.load(home), set(map(folded, home.settings.projects))

    def is_kept(name: str) -> bool:
        """Under another name, the logs of a forgotten project would be let back in."""
        return folded(name) in named or forgotten.has_thing(home.key, "project", folded(name))

    held_in = repositories_held_in(headers)
    if not (places := strays(headers, held_in, is_kept)):
        return {}
    traces = _traces(database, headers, set(places))
    histories = _histories(database, headers, held_in, sorted({id for place in places for id in traces[place].hashes}))
    joins = join_repositories(places, held_in, traces, histories)
    return joins | join_logs(places, headers, held_in, traces, joins, histories)


def _traces(database: Database, headers: Sequence[Header], stray: set[Place]) -> dict[Place, Traces]:
    logs = {header.id: header for header in headers if header.is_chat and header.cwd}
    traces = {place_of(header): Traces() for header in logs.values()}
    for header in logs.values():
        traces[place_of(header)].branches.update(filter(None, [header.branch]))
    for id, command, output, cwd in projects.git_calls(database):
        if header := logs.get(id):
            traces[place_of(header)].add_command(command, output, cwd or header.cwd or "", header.cwd or "")
    ids = [id for id, header in logs.items() if place_of(header) in stray]
    for id, kind, path, at, cwd in projects.files_touched(database, ids):
        traces[place_of(logs[id])].add_file(kind, path, at, cwd or logs[id].cwd or "")
    return traces


def _histories(
    database: Database, headers: Sequence[Header], held_in: Mapping[Place, Held], sought: Sequence[str] = ()
) -> dict[Place, History]:
    """One for each repository, under the first of the places in which it was read."""
    by_id = {header.id: header for header in headers}
    first: dict[str, Place] = {}
    histories: dict[Place, History] = {}
    for id, subject, at, paths in sorted(projects.commits(database)):
        if held := held_in.get(place := place_of(by_id[id])):
            history = histories.setdefault(first.setdefault(folded(held.name), place), History())
            history.add_commit(id, subject, at, paths)
    for (_, root, _), history in histories.items():
        if root and (repository := open_repository(Path(root))):
            history.branches |= repository.branches
            with suppress(OnrecordError, OSError):
                history.hashes += commits_among(repository, sought)
                history.add_files(paths_at_head(repository))  # a large commit is stored only in part
    for header in headers:
        held = held_in.get(place_of(header))
        if header.is_chat and held and (place := first.get(folded(held.name))):
            histories[place].add_log(header.cwd, header.branch)
    return histories
