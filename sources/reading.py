"""Takes an input apart, layer by layer, and hands each text in it to the readers."""

import io
import posixpath
import sqlite3
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any, TypeVar

from ..knowledge.conversation import Conversation, Skip
from ..knowledge.errors import describe
from ..knowledge.store import sqlite
from ..text.decoding import UnicodeStream
from . import archives, limits
from .archives import Budget, Member
from .detection import BAD_BYTES, Detector
from .formats import slack
from .git.repositories import folder_worked_in, repository_name
from .inputs import SLACK_CHANNEL_LISTS, SLACK_DAY, SLACK_USERS, Input, slack_files
from .json_stream import JsonObjects
from .parts import InParts, Part, opened
from .projects.folder_names import names_a_project
from .reader import Found, Origin, Reader, readers
from .signatures import MEDIA_HEAD, NOT_TEXT, is_debris, is_media, is_package

Item = TypeVar("Item", bound=Conversation | Skip | Part)

_DAMAGED_ARCHIVE = "the archive is damaged or incomplete; download it again"
_INNER_ZIP = "a zip of more than 200 MB inside a tar or compressed file; unpack the outer one first"
_INNER_DATABASE = "a database of more than 200 MB inside an archive; unpack it first"
# Folders that an export makes itself, which say nothing about a project.
_EXPORT_FOLDERS = frozenset({"conversations", "design_chats", "projects", "textdocs", "Takeout"})


@dataclass(frozen=True, slots=True)
class _Layer:
    readers: Sequence[Reader]
    budget: Budget
    depth: int = 0  # how many archives lie around it

    @property
    def inner(self) -> "_Layer":
        return replace(self, depth=self.depth + 1)


def read_input(source: Input) -> InParts:
    origin = Origin(str(source.path), source.path.name, source.path, source.named)
    registered = readers()
    # A folder that the user named for a project says more than a guess from paths.
    filed = source.folder and names_a_project(source.folder)
    local = {reader.name for reader in registered if reader.local and not filed}
    read = partial(_folder, source) if source.kind == "folder" else partial(_file, source, origin, registered)
    explained = False
    for found in _completed(origin, local, read):
        explained |= not isinstance(found, Skip) or found.warning
        yield found
    if source.named and not explained:
        yield Skip("holds no chat in a format that onrecord reads", origin.subject, warning=True)


def read_bytes(data: bytes, origin: Origin) -> Found:
    """Reads what is kept elsewhere than in a file, such as a log in git's object store."""
    stream = io.BufferedReader(io.BytesIO(data), archives.HEAD)
    return opened(_completed(origin, (), partial(_content, stream, origin, _Layer(readers(), Budget(len(data))))))


def _completed(origin: Origin, local: Container[str], read: Callable[[], Iterable[Item]]) -> InParts:
    """Adds up equal skips, and tells where the logs of the `local` readers were held."""
    skips: Counter[Skip] = Counter()
    for found in _guarded(origin, read):
        if isinstance(found, Skip):
            skips[replace(found, count=1)] += found.count
        elif isinstance(found, Part):
            yield replace(found, read=partial(opened, _completed(origin, local, found.read)))
        else:
            yield found if found.cwd or found.source not in local else _located(found)
    yield from (replace(skip, count=count) for skip, count in skips.items())


def is_matched(source: Input, candidates: Sequence[Reader]) -> bool:
    """Says whether one of the readers matches the file, or something packed in it, without having it read."""
    mark = Conversation("", "", "", ())
    probes = [replace(reader, read=lambda content, origin: [mark]) for reader in candidates]
    origin = Origin(str(source.path), source.path.name)
    return mark in _guarded(origin, partial(_file, source, origin, probes))


def _located(chat: Conversation) -> Conversation:
    """An agent's log that was copied out of its place may still show where it was held."""
    folder = folder_worked_in(a.target for a in chat.activities if a.kind in ("read", "write", "edit"))
    return replace(chat, cwd=folder, repository=repository_name(folder, None)) if folder else chat


def _guarded(origin: Origin, reader: Callable[[], Iterable[Item]]) -> Iterator[Item | Skip]:
    """A failure costs no more than the file that it happened in. Skips that name no subject get this one."""
    try:
        for found in reader():
            yield replace(found, subject=origin.subject) if isinstance(found, Skip) and not found.subject else found
    except limits.LimitError as error:
        yield Skip(str(error), origin.subject, warning=True)
    except archives.DAMAGE:
        yield Skip(_DAMAGED_ARCHIVE, origin.subject, warning=True)
    except NotImplementedError:
        yield Skip("packed by a method that onrecord cannot read; unpack it first", origin.subject, warning=True)
    except Exception as error:
        may_pass = isinstance(error, OSError | MemoryError | sqlite3.OperationalError)  # such as a lock
        yield Skip(f"could not be read ({describe(error)})", origin.subject, warning=True, retry=may_pass)


def _file(source: Input, origin: Origin, readers: Sequence[Reader]) -> InParts:
    with io.BufferedReader(io.FileIO(source.path), archives.HEAD) as stream:
        if is_media(origin.name, head := stream.peek(archives.HEAD)):
            yield Skip(NOT_TEXT, warning=origin.named)
        elif sqlite.is_database(head):
            yield from Detector(readers, origin).read_database(sqlite.open_file(source.path, head))
        else:
            yield from _content(stream, origin, _Layer(readers, Budget(source.path.stat().st_size)))


def _folder(source: Input) -> Found:
    paths = slack_files(source.path)
    members = [Member(p.relative_to(source.path).as_posix(), p.stat().st_size, partial(p.open, "rb")) for p in paths]
    return _slack(members, "", Budget(sum(member.size for member in members)))


def _content(stream: Any, origin: Origin, layer: _Layer) -> Found:
    head = stream.peek(archives.HEAD)
    decompress = archives.decompressor(head)
    if sqlite.is_database(head) and any(reader.shape == "database" for reader in layer.readers):
        data = archives.at_most(stream, limits.INNER_ZIP_IN_MEMORY, _INNER_DATABASE)
        yield from opened(Detector(layer.readers, origin).read_database(sqlite.open_bytes(data)))
    elif not (decompress or archives.is_zip(head) or archives.is_tar(head)):
        yield from Detector(layer.readers, origin).read_text(stream, head)
    elif layer.depth >= limits.ARCHIVE_DEPTH:
        raise limits.LimitError(f"archives nested more than {limits.ARCHIVE_DEPTH} deep; unpack the outer ones first")
    elif decompress:
        yield from _unpacked(decompress(stream), replace(origin, name=origin.name.rpartition(".")[0]), layer)
    elif archives.is_zip(head):
        if not stream.seekable():
            stream = io.BytesIO(archives.at_most(stream, limits.INNER_ZIP_IN_MEMORY, _INNER_ZIP))
        yield from _zip(stream, origin, layer)
    else:
        with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8", errors="replace") as archive:
            for member in archives.tar_members(archive):
                yield from _member(member, origin, layer)


def _unpacked(inner: IO[bytes], origin: Origin, layer: _Layer) -> Found:
    raw = archives.Unpacked(inner, layer.budget)
    yield from _content(io.BufferedReader(raw, archives.HEAD), origin, layer.inner)
    if raw.damaged:
        yield Skip(_DAMAGED_ARCHIVE, warning=True)


def _zip(stream: IO[bytes], origin: Origin, layer: _Layer) -> Found:
    with zipfile.ZipFile(stream) as archive:
        if is_package(archive.namelist()):
            yield Skip(NOT_TEXT, warning=origin.named)
            return
        members = archives.zip_members(archive)
        if any(member.size and member.name.endswith("db-wal") for member in members):
            yield Skip("a database's latest changes are in its -wal file, which is read only unpacked", warning=True)
        members = [member for member in members if not _is_debris(member)]
        if any(member.encrypted for member in members):
            yield Skip("the zip has a password; unpack it first", warning=True)
            members = [member for member in members if not member.encrypted]
        for root, export in _slack_exports(members).items():
            yield from _guarded(origin, partial(_slack, export, root, layer.budget))
            taken = {member.name for member in export}
            members = [member for member in members if member.name not in taken]
        shared = len(posixpath.commonprefix([member.name.split("/")[:-1] for member in members]))
        for member in members:
            folders = member.name.split("/")[shared:-1]
            folder = folders[0] if folders and not _EXPORT_FOLDERS & set(member.name.split("/")) else None
            for found in _member(member, origin, layer):
                unfiled = folder and isinstance(found, Conversation) and not found.collection
                yield replace(found, collection=folder) if unfiled else found


def _is_debris(member: Member) -> bool:
    *folders, name = member.name.split("/")
    return is_debris(name) or not {"__MACOSX", ".git", "node_modules"}.isdisjoint(folders)


def _member(member: Member, archive: Origin, layer: _Layer) -> Found:
    origin = Origin(f"{archive.subject}!{member.name}", posixpath.basename(member.name))

    def read() -> Found:
        with member.open() as inner:
            if is_media(member.name, head := inner.peek(MEDIA_HEAD)):  # pyright: ignore[reportAttributeAccessIssue]
                yield Skip(NOT_TEXT, archive.subject)
                return
            layer.budget.check(member.size)
            large = member.size > limits.INNER_ZIP_IN_MEMORY and isinstance(inner, zipfile.ZipExtFile)
            if large and archives.is_zip(head):
                layer.budget.spend(member.size)
                yield from _content(inner, origin, layer.inner)
            else:
                yield from _unpacked(inner, origin, layer)

    return _guarded(origin, read)


def _slack_exports(members: Sequence[Member]) -> dict[str, list[Member]]:
    """The Slack exports in a zip, by the folder that each lies in."""
    lists: dict[str, list[Member]] = {}
    days: dict[str, list[Member]] = {}
    for member in members:
        folder, name = posixpath.split(member.name)
        if name in (*SLACK_CHANNEL_LISTS, SLACK_USERS):
            lists.setdefault(folder, []).append(member)
        elif folder and SLACK_DAY.fullmatch(name):
            days.setdefault(posixpath.dirname(folder), []).append(member)
    return {root: lists[root] + days[root] for root in days if root in lists}


def _slack(members: Iterable[Member], root: str, budget: Budget) -> Found:
    by_name = {member.name.removeprefix(root).lstrip("/"): member for member in members}
    faults: Counter[str] = Counter()

    def load(name: str) -> list[dict[str, Any]]:
        with by_name[name].open() as inner:
            stream = io.BufferedReader(archives.Unpacked(inner, budget), archives.HEAD)
            with UnicodeStream(stream, stream.peek(archives.HEAD)) as text:
                found = list(objects := JsonObjects(text))
        faults.update(objects.faults + Counter({BAD_BYTES: text.damaged}))
        return found

    yield from slack.read_export(sorted(by_name), load)
    yield from (Skip(reason, count=count, warning=True) for reason, count in faults.items())
