"""The files of one conversation, as they stand after each write, edit and deletion."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal

from ...knowledge.conversation import Artefact
from .. import limits

Made = Literal["artifact", "canvas", "tool", "patch", "code_block", "mention"]
Edit = Callable[[str], str | None]  # gives None when it does not fit the content

_ABSOLUTE = re.compile(r"[/~$%]|[A-Za-z]:/")


@dataclass(frozen=True, slots=True)
class Moment:
    """Where in the conversation something was done, and in which folder."""

    turn_anchor: str | None = None
    at: str | None = None
    cwd: str | None = None


def resolve(path: str, cwd: str | None) -> str:
    """One spelling for a path on any system. The disk is never consulted: the chat may be from another machine."""
    path = path.replace("\\", "/")
    if cwd and not _ABSOLUTE.match(path):
        path = posixpath.join(cwd.replace("\\", "/"), path)
    path = posixpath.normpath(path)
    return path[0].upper() + path[1:] if path[1:3] == ":/" else path


def replacing(old: str, new: str, *, everywhere: bool = False) -> Edit:
    def edit(content: str) -> str | None:
        if not old:
            return None if content.strip() else new
        if old not in content:
            content = content.replace("\r\n", "\n")
        count = content.count(old) if everywhere else int(old in content)
        fits = count and len(content) + count * len(new) <= limits.REBUILT_FILE
        return content.replace(old, new, count) if fits else None

    return edit


class Files:
    """Files are told apart by their resolved path, or by the id of an artifact or canvas."""

    def __init__(self) -> None:
        self._files: dict[str, Artefact] = {}
        self._mentions: dict[str, Artefact] = {}
        self.root: str | None = None  # names that are relative to it stay relative

    def get(self, path: str, moment: Moment) -> Artefact | None:
        return self._files.get(resolve(path, moment.cwd))

    def write(
        self,
        path: str,
        content: str | None,
        made: Made,
        moment: Moment,
        *,
        name: str | None = None,
        created: bool = True,
        exact: bool = True,
    ) -> None:
        """A file keeps its first name, so that it is the same file when the chat has grown."""
        key = resolve(path, moment.cwd)
        before = self._files.get(key)
        self._files[key] = Artefact(
            before.name if before else name or (path if moment.cwd in (None, self.root) else key),
            made if before is None or before.origin == "code_block" else before.origin,
            content,
            moment.turn_anchor,
            moment.at,
            created=before.created if before else created,
            exact=exact,
            earlier=_earlier(before, content) if before else (),
        )

    def edit(self, path: str, edit: Edit, made: Made, moment: Moment, *, original: str | None = None) -> None:
        """`original` is the file just before the edit, where the log has it. It outranks what was rebuilt so far."""
        known = self.get(path, moment)
        if known and known.origin == "code_block" and made != "code_block":
            known = None  # what a reply showed need not be what the disk held
        if original is not None and (edited := edit(original)) is not None:
            self.write(path, edited, made, moment, created=not original)
        elif known is None or known.content is None:
            self.write(path, None, made, moment, created=False)
        elif (edited := edit(known.content)) is not None:
            self.write(path, edited, made, moment, exact=known.exact)
        else:
            self.write(path, known.content, made, moment, exact=False)

    def doubt(self, path: str, moment: Moment) -> None:
        """The file was changed in a way that cannot be replayed."""
        for key in self._matching(path, moment):
            self._files[key] = replace(self._files[key], exact=False)

    def delete(self, path: str, moment: Moment) -> None:
        for key in self._matching(path, moment):
            self._files[key] = replace(self._files[key], deleted=True)

    def move(self, path: str, target: str, moment: Moment, *, keep: bool = False) -> None:
        """Moves or copies a file or a folder. Without the disk, a target with no extension is taken for a folder."""
        source, goal = resolve(path, moment.cwd), resolve(target, moment.cwd)
        for key in self._matching(path, moment):
            file = self._files[key]
            if key.startswith(f"{source}/"):
                new = goal + key.removeprefix(source)
            elif target.endswith(("/", ".")) or (posixpath.splitext(key)[1] and not posixpath.splitext(goal)[1]):
                new = posixpath.join(goal, posixpath.basename(key))
            else:
                new = goal
            if new != key and not file.deleted:
                self._files[new] = replace(file, name=new, turn_anchor=moment.turn_anchor, at=moment.at)
                self._files[key] = replace(file, deleted=not keep)

    def mention(self, path: str, moment: Moment) -> None:
        self._mentions.setdefault(_base(path), Artefact(path, "mention", None, moment.turn_anchor, moment.at))

    def artefacts(self) -> tuple[Artefact, ...]:
        shown = {_base(file.name) for file in self._files.values()}
        named: dict[str, Artefact] = {}
        for file in (*self._files.values(), *(file for base, file in self._mentions.items() if base not in shown)):
            name, number = file.name, 1
            while name in named:
                number += 1
                name = f" ({number})".join(posixpath.splitext(file.name))
            named[name] = replace(file, name=name)
        return tuple(named.values())

    def _matching(self, path: str, moment: Moment) -> list[str]:
        """The file itself, those in the folder of that name, or those that fit the wildcard."""
        wanted = resolve(path, moment.cwd)
        if wanted in self._files:
            return [wanted]
        if "*" in wanted:
            depth = wanted.count("/") + 1
            return [key for key in self._files if fnmatchcase("/".join(key.split("/")[:depth]), wanted)]
        return [key for key in self._files if key.startswith(f"{wanted}/")]


def _base(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/")).lower()


def _earlier(before: Artefact, content: str | None) -> tuple[str, ...]:
    if before.content is None or before.content == content:
        return before.earlier
    versions = [*before.earlier, before.content][-limits.EARLIER_VERSIONS :]
    while len(versions) > 1 and sum(map(len, versions)) > limits.EARLIER_CHARACTERS:
        del versions[0]
    return tuple(versions)
