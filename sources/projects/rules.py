"""The rules in onrecord.toml. The narrower kind of rule wins, then the longer path, then the project written first."""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from ...knowledge.settings.projects import ProjectSettings
from ..git.remotes import Remote
from ..git.repositories import open_repository
from .held_in import Held
from .model import Header, Placement, folded, path_key

SHORTEST_ID = 8  # as pages cite it


class Rules:
    def __init__(self, projects: Mapping[str, ProjectSettings]) -> None:
        self.projects = projects
        self.remotes: list[tuple[str, Placement]] = []
        self.paths: list[tuple[str, Placement]] = []
        self.names: list[tuple[str, Placement]] = []
        self.repository_names: dict[str, Placement] = {}
        for name, project in projects.items():
            self.remotes += [(_remote_key(remote), _rule(name, "remotes")) for remote in project.remotes]
            for folder in project.folders:
                if re.search(r"[\\/]", folder.rstrip("\\/")):
                    self.paths.append((path_key(os.path.expanduser(folder)), _rule(name, "folders")))  # noqa: PTH111
                else:
                    self.names.append((folder.rstrip("\\/"), _rule(name, "folders")))
        for name, project in projects.items():
            if project.repo:
                placement, repository = _rule(name, "repo"), open_repository(project.repo)
                self.paths += [(path_key(str(path)), placement) for path in (project.repo, project.repo.resolve())]
                if repository:
                    self.repository_names.setdefault(folded(repository.name), placement)
                    self.paths.append((path_key(str(repository.main_root)), placement))
                    self.remotes += [(remote.key, placement) for remote in (repository.remote,) if remote]
        self.paths.sort(key=lambda rule: -len(rule[0]))

    def by_id(self, header: Header) -> Placement | None:
        for name, project in self.projects.items():
            for id in project.conversations:
                if header.id == id or (len(id) >= SHORTEST_ID and header.id.startswith(id)):
                    return _rule(name, "conversations")
        return None

    def by_label(self, header: Header) -> Placement | None:
        """Collections and titles place chats only: a word in a subject must not take a commit from its repository."""
        if not header.is_chat:
            return None
        collection = (header.collection or "").casefold().removeprefix("#")
        for name, project in self.projects.items():
            if collection and any(_is_collection(collection, rule) for rule in project.collections):
                return _rule(name, "collections")
        for name, project in self.projects.items():
            if any(_in_title(header.title, rule) for rule in project.titles):
                return _rule(name, "titles")
        return None

    def by_place(self, cwd: str | None, folder: str | None, held: Held | None) -> Placement | None:
        path, remote = path_key(cwd) if cwd else "", held.remote if held else None
        names = [name for name in (held and held.name, folder) if name]
        matches = (
            *(found for rule, found in self.paths if path and (path.startswith(rule) or fnmatchcase(path, f"{rule}*"))),
            *(found for rule, found in self.remotes if remote and fnmatchcase(remote, rule)),
            *(found for name in names for rule, found in self.names if is_named(name, rule)),
        )
        if matches or held is None or held.here:
            return next(iter(matches), None)
        return self.repository_names.get(folded(held.name))


def is_named(name: str, rule: str) -> bool:
    return folded(name) == folded(rule) or fnmatchcase(name.casefold(), rule.casefold())


def _rule(project: str, key: str) -> Placement:
    return Placement(project, "rule", f"it matches `{key}` in onrecord.toml")


def _remote_key(rule: str) -> str:
    remote = Remote.parse(rule)
    return remote.key if remote else rule.casefold().removesuffix(".git")


def _is_collection(collection: str, rule: str) -> bool:
    """A ChatGPT project may be given by its address, in which its name follows its id."""
    chatgpt = re.search(r"g-p-[0-9a-f]{16,}", rule.casefold())
    return fnmatchcase(collection, chatgpt[0] if chatgpt else rule.casefold().removeprefix("#"))


def _in_title(title: str, rule: str) -> bool:
    title, rule = title.casefold(), rule.casefold()
    if "*" in rule and fnmatchcase(title, rule.replace("[", "[[]")):
        return True
    return re.search(rf"(?<!\w){re.escape(rule)}(?!\w)", title) is not None
