"""Gives each file made in chat a state, by comparing it with its project's repositories."""

import posixpath
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ...extractors.artefacts.appraisal import Appraisal, Made, appraise
from ...extractors.artefacts.matching import Sought
from ...knowledge.conversation import Artefact, Skip
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import digest, keyed
from ...knowledge.store.artefacts import State
from ...knowledge.store.database import Row
from ...sources.git import contents
from ...sources.git.repositories import Repository, enclosing_repository, open_repository
from ..context import Run
from ..ingest.assign import repositories_of
from ..skips import save_skips
from .copies import Copy, Search, file_key

VERSION = 1  # raise it when the rules change
_STAGE = "files"
_TABLES = ("artefact_states", "artefact_checks", "repository_files")
_COPY = ("basis", "saved_path", "saved_commit", "saved_file", "saved_root", "likeness")
_NO_COPY: Row = dict.fromkeys(_COPY)


@dataclass(frozen=True)
class _Places:
    """Where a project's files may have been saved, as far as that can be seen today."""

    roots: Sequence[Path]
    tips: dict[Repository, str]
    tree: Sequence[contents.File]
    failed: bool  # a repository is there, or should be, and cannot be read


def compare_artefacts(run: Run) -> None:
    store = run.store
    wanted = store.mapping(
        """SELECT project, md5(string_agg(id || digest, '' ORDER BY id))
           FROM conversations JOIN assignments ON conversation_id = id
           WHERE id IN (SELECT conversation_id FROM artefacts) GROUP BY 1 ORDER BY 1"""
    )
    stamps = store.mapping("SELECT project, stamp FROM artefact_checks")
    if emptied := sorted(stamps.keys() - wanted.keys()):
        with store.transaction():
            for project in emptied:
                _clear(run, project)
    if not wanted:
        return
    repositories = repositories_of(store, run.home.settings)
    for project, chats in wanted.items():
        places = _look(run, project, repositories.get(project, []))
        tree = [(file.path, file.version) for file in places.tree]
        rules = VERSION, run.redactor.fingerprint
        stamp = keyed(run.home.key, rules, chats, places.roots, places.tips, tree, places.failed)
        if stamp != stamps.get(project):
            with run.listener.task("Looking for lost files"):
                _compare(run, project, places, stamp)


def _look(run: Run, project: str, roots: Sequence[Path]) -> _Places:
    configured = run.home.settings.project(project).repo
    failed = configured is not None and not configured.is_dir()
    tips: dict[Repository, str] = {}
    tree: list[contents.File] = []
    for root in roots:
        repository = open_repository(root) or enclosing_repository(str(root))
        try:
            if repository and all(repository.common_dir != other.common_dir for other in tips):
                tips[repository] = contents.tips(repository)
        except (OnrecordError, OSError):
            failed = True
        if not (repository and repository.bare):
            tree += contents.working_tree(root, without={run.home.path})
    return _Places(roots, tips, tree, failed)


def _compare(run: Run, project: str, places: _Places, stamp: str) -> None:
    store = run.store
    made = _load_made(run, project)
    appraisals = appraise(made, [run.redactor.label(str(root)) for root in places.roots])
    versions = [
        digest(one.artefact.digest, posixpath.basename(appraisal.path), appraisal.aside)
        for one, appraisal in zip(made, appraisals, strict=True)
    ]
    rows = store.rows("SELECT * FROM artefact_states WHERE project = ?", [project])
    earlier = {(row["conversation_id"], row["version"]): row for row in rows}
    unchanged = [earlier.get((one.conversation_id, version)) for one, version in zip(made, versions, strict=True)]
    copies, digests, whole = [_NO_COPY] * len(made), [], bool(places.roots) and not places.failed
    if places.roots:
        try:
            files = [*(file for repository in places.tips for file in contents.history(repository)), *places.tree]
            copies, digests = _search(run, project, files, made, appraisals, unchanged)
        except (OnrecordError, OSError):
            whole, stamp = False, ""
    had_one = store.value("SELECT repository <> 'none' FROM artefact_checks WHERE project = ?", [project])
    repository = "read" if whole else "unreadable" if places.roots or places.failed or had_one else "none"
    if repository == "unreadable":
        run.warn(f"A repository of {project} is gone or cannot be read, so files made in chat keep their states.")
    seen = {_root_key(run.home.key, found.root) for found in places.tips}
    states = []
    for one, appraisal, version, copy, old in zip(made, appraisals, versions, copies, unchanged, strict=True):
        # What cannot be seen today proves nothing: a repository that is gone makes no file a loss.
        out_of_sight = old and (repository == "unreadable" or (old["saved_commit"] and old["saved_root"] not in seen))
        if old and out_of_sight and not copy["saved_commit"] and (old["basis"] or not copy["basis"]):
            state, copy = old["state"], {name: old[name] for name in _COPY}
        else:
            state = _state(one.artefact, appraisal, copy["basis"], whole)
        path = copy["saved_path"] and run.redactor.label(copy["saved_path"])
        identity = {"conversation_id": one.conversation_id, "project": project, "name": one.artefact.name}
        states.append({**identity, "version": version, **asdict(appraisal), "state": state, **copy, "saved_path": path})
    # After a partial look no digests are kept, so that the next comparison starts afresh.
    _save(run, {"project": project, "stamp": stamp, "repository": repository}, states, digests if whole else [])


def _load_made(run: Run, project: str) -> list[Made]:
    names = ", ".join(f'a."{field.name}"' for field in fields(Artefact))
    rows = run.store.tuples(
        f"""SELECT c.id, c.source, c.cwd, c.repository, {names}
            FROM artefacts a JOIN conversations c ON c.id = a.conversation_id JOIN assignments USING (conversation_id)
            WHERE project = ? ORDER BY c.id, a.position""",
        [project],
    )
    return [Made(id, Artefact(*values), source, cwd, repository) for id, source, cwd, repository, *values in rows]


def _search(
    run: Run,
    project: str,
    files: Sequence[contents.File],
    made: Sequence[Made],
    appraisals: Sequence[Appraisal],
    before: Sequence[Row | None],
) -> tuple[list[Row], list[Row]]:
    """Each artefact's copy, its path still raw, and the digests to keep for the next run."""
    key = run.home.key
    known = run.store.mapping("SELECT file, digest FROM repository_files WHERE project = ?", [project])
    search = Search(key, files, known)
    anywhere, by_name, sought = [], [], []
    for one, appraisal, old in zip(made, appraisals, before, strict=True):
        sought.append(Sought(appraisal.path, appraisal.place, one.artefact))
        if not appraisal.aside:
            anywhere.append(sought[-1])
        elif one.artefact.content:
            by_name.append(sought[-1])
        if old and not old["basis"]:
            search.resume(sought[-1], None)
        elif old and (file := search.files.get(old["saved_file"])):
            search.resume(sought[-1], Copy(file, old["basis"], old["likeness"]))
    found = search.find(anywhere, by_name)
    run.report.counts["repository files read"] += search.files_read
    copies = [_copy_row(key, found[one]) if one in found else _NO_COPY for one in sought]
    digests = [
        {"project": project, "file": name, "digest": search.digests[file]}
        for name, file in search.files.items()
        if file in search.digests
    ]
    return copies, digests


def _copy_row(key: bytes, copy: Copy) -> Row:
    file = copy.file
    values = (copy.basis, file.path, file.commit, file_key(key, file), _root_key(key, file.root), copy.likeness)
    return dict(zip(_COPY, values, strict=True))


def _root_key(key: bytes, root: Path) -> str:
    return keyed(key, "root", root, length=12)


def _state(artefact: Artefact, appraisal: Appraisal, basis: str | None, checked: bool) -> State | None:
    if basis:
        return "committed" if basis == "content" or artefact.content is None else "differs"
    if appraisal.aside:
        return None
    if artefact.content is None:
        return "mentioned_only"
    return "never_saved" if checked else "unchecked"


def _save(run: Run, check: Row, states: list[Row], digests: list[Row]) -> None:
    skips: dict[str, list[Skip]] = {}
    for row in states:
        if not row["state"]:
            skips.setdefault(row["conversation_id"], []).append(Skip(row["aside"], row["name"]))
    with run.store.transaction():
        _clear(run, check["project"])
        # A conversation that came from another project must not be listed under both.
        run.store.delete("artefact_states", "conversation_id", [row["conversation_id"] for row in states])
        for table, rows in zip(_TABLES, (states, [check], digests), strict=True):
            run.store.load(table, rows)
        save_skips(run, _STAGE, skips)
    run.report.counts["files made in chat compared"] += len(states)


def _clear(run: Run, project: str) -> None:
    owners = run.store.column("SELECT DISTINCT conversation_id FROM artefact_states WHERE project = ?", [project])
    run.store.delete("skips", "owner", owners, stage=_STAGE)
    for table in _TABLES:
        run.store.delete(table, "project", [project])
