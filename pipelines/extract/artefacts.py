"""Gives each file made in chat a state, by comparing it with its project's repositories."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ...extractors.artefacts.aftermath import Deed, Prompt
from ...extractors.artefacts.appraisal import Appraisal, Made, appraise
from ...extractors.artefacts.matching import Sought
from ...knowledge.conversation import Artefact
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import digest, keyed
from ...knowledge.home import Home
from ...knowledge.store import comparisons
from ...knowledge.store.artefacts import State
from ...knowledge.store.database import Database, Row
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...sources.git import contents
from ...sources.git.repositories import Repository, enclosing_repository, open_repository
from ..ingest.assign import repositories_of
from ..progress import Counts, Progress
from .copies import Copy, Search, file_key

VERSION = 2  # raise it when the rules change
_COPY = ("basis", "saved_path", "saved_commit", "saved_file", "saved_root", "likeness")
_NO_COPY: Row = dict.fromkeys(_COPY)


@dataclass(frozen=True)
class _Places:
    """Where a project's files may have been saved, as far as that can be seen today."""

    roots: Sequence[Path]
    tips: dict[Repository, str]
    tree: Sequence[contents.File]
    failed: bool  # a repository is there, or should be, and cannot be read


def is_due(home: Home, database: Database, redactor: Redactor) -> bool:
    return any(_due(home, database, redactor))


def compare_artefacts(home: Home, store: Store, redactor: Redactor, progress: Progress) -> Counts:
    counts: Counts = Counter()
    for project in sorted(comparisons.load_checks(store).keys() - comparisons.chat_digests(store).keys()):
        comparisons.clear(store, project)
    for project, places, stamp in _due(home, store, redactor):
        with progress.task("Looking for lost files"):
            counts += _compare(store, redactor, progress, project, places, stamp)
    return counts


def _due(home: Home, database: Database, redactor: Redactor) -> Iterator[tuple[str, _Places, str]]:
    wanted, checks = comparisons.chat_digests(database), comparisons.load_checks(database)
    repositories = repositories_of(database, home.settings) if wanted else {}
    for project, chats in wanted.items():
        places = _look(home, project, repositories.get(project, []))
        tree = [(file.path, file.version) for file in places.tree]
        stamp = keyed(home.key, (VERSION, redactor.fingerprint), chats, places.roots, places.tips, tree, places.failed)
        if stamp != checks.get(project, {}).get("stamp"):
            yield project, places, stamp


def _look(home: Home, project: str, roots: Sequence[Path]) -> _Places:
    configured = home.settings.project(project).repo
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
            tree += contents.working_tree(root, without={home.path})
    return _Places(roots, tips, tree, failed)


def _compare(store: Store, redactor: Redactor, progress: Progress, project: str, places: _Places, stamp: str) -> Counts:
    made, files_read = [Made(*row) for row in comparisons.load_made(store, project)], 0
    appraisals = appraise(made, [redactor.label(str(root)) for root in places.roots], *_aftermath(store, project))
    versions = [
        digest(one.artefact.digest, posixpath.basename(appraisal.path), appraisal.aside)
        for one, appraisal in zip(made, appraisals, strict=True)
    ]
    earlier = comparisons.load_states(store, project)
    unchanged = [earlier.get((one.conversation_id, version)) for one, version in zip(made, versions, strict=True)]
    copies, digests, whole = [_NO_COPY] * len(made), [], bool(places.roots) and not places.failed
    if places.roots:
        try:
            files = [*(file for repository in places.tips for file in contents.history(repository)), *places.tree]
            search = Search(redactor.key, files, comparisons.file_digests(store, project))
            copies, digests = _search(search, made, appraisals, unchanged)
            files_read = search.files_read
        except (OnrecordError, OSError):
            whole, stamp = False, ""
    had_one = comparisons.load_checks(store).get(project, {}).get("repository", "none") != "none"
    repository = "read" if whole else "unreadable" if places.roots or places.failed or had_one else "none"
    if repository == "unreadable":
        progress.warn(f"A repository of {project} is gone or cannot be read, so files made in chat keep their states.")
    seen = {_root_key(redactor.key, found.root) for found in places.tips}
    states = []
    for one, appraisal, version, copy, old in zip(made, appraisals, versions, copies, unchanged, strict=True):
        # What cannot be seen today proves nothing: a repository that is gone makes no file a loss.
        out_of_sight = old and (repository == "unreadable" or (old["saved_commit"] and old["saved_root"] not in seen))
        if old and out_of_sight and not copy["saved_commit"] and (old["basis"] or not copy["basis"]):
            state, copy = old["state"], {name: old[name] for name in _COPY}
        else:
            state = _state(one.artefact, appraisal, copy["basis"], whole and not _outside(one, appraisal))
        path = copy["saved_path"] and redactor.label(copy["saved_path"])
        identity = {"conversation_id": one.conversation_id, "project": project, "name": one.artefact.name}
        states.append({**identity, "version": version, **asdict(appraisal), "state": state, **copy, "saved_path": path})
    # After a partial look no digests are kept, so that the next comparison starts afresh.
    check = {"project": project, "stamp": stamp, "repository": repository}
    comparisons.save(store, check, states, [{"project": project, **row} for row in digests] if whole else [])
    return Counter({"files made in chat compared": len(states), "repository files read": files_read})


def _aftermath(database: Database, project: str) -> tuple[list[Deed], list[Prompt]]:
    prompts = {(row[0], row[2]): Prompt(*row) for row in comparisons.load_prompts(database, project)}
    deeds = [
        Deed(id, kind, target, at, began, cwd, repository, prompts.get((id, asked)))
        for id, kind, target, at, began, cwd, repository, asked in comparisons.load_deeds(database, project)
    ]
    return deeds, list(prompts.values())


def _search(
    search: Search, made: Sequence[Made], appraisals: Sequence[Appraisal], before: Sequence[Row | None]
) -> tuple[list[Row], list[Row]]:
    """Returns each artefact's copy, its path still raw, and the digests to keep for the next run."""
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
    copies = [_copy_row(search.key, found[one]) if one in found else _NO_COPY for one in sought]
    digests = [
        {"file": name, "digest": search.digests[file]} for name, file in search.files.items() if file in search.digests
    ]
    return copies, digests


def _copy_row(key: bytes, copy: Copy) -> Row:
    file = copy.file
    values = (copy.basis, file.path, file.commit, file_key(key, file), _root_key(key, file.root), copy.likeness)
    return dict(zip(_COPY, values, strict=True))


def _root_key(key: bytes, root: Path) -> str:
    return keyed(key, "root", root, length=12)


def _outside(made: Made, appraisal: Appraisal) -> bool:
    """The chat's folder is known and the file went to another, which the project's repository says nothing about."""
    return appraisal.place == "elsewhere" and made.cwd is not None


def _state(artefact: Artefact, appraisal: Appraisal, basis: str | None, checked: bool) -> State | None:
    if basis:
        return "committed" if basis == "content" or artefact.content is None else "differs"
    if appraisal.aside:
        return None
    if artefact.content is None:
        return "mentioned_only"
    return "never_saved" if checked else "unchecked"
