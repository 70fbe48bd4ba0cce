"""Takes an input apart, layer by layer, and hands each text in it to the readers."""

import io
import posixpath
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO, Any

from ..knowledge.conversation import Conversation, Skip
from ..knowledge.errors import describe
from ..text import decoding
from . import archives, limits
from .archives import Budget, Member
from .formats import detection, slack
from .formats.draft import Found
from .git.repositories import folder_worked_in, repository_name
from .inputs import SLACK_CHANNEL_LISTS, SLACK_DAY, SLACK_USERS, Input, Origin, slack_files
from .json_stream import JsonObjects
from .projects.folder_names import names_a_project
from .signatures import NOT_TEXT, is_debris, is_media

_DAMAGED_ARCHIVE = "the archive is damaged or incomplete; download it again"
_OTHER_CODE_PAGE = "neither Unicode nor Windows-1252, so some letters were misread; save it as UTF-8"
# Folders that an export makes itself, which say nothing about a project.
_EXPORT_FOLDERS = frozenset({"conversations", "design_chats", "projects", "textdocs", "Takeout"})
_LOCAL_AGENTS = frozenset({"specstory", "copilot", "gemini_cli"})  # whose files do not state a working folder


def read_input(source: Input) -> Iterator[Conversation | Skip]:
    origin = Origin(str(source.path), source.path.name, source.path, source.named)
    skips: Counter[Skip] = Counter()
    conversations = 0
    for found in _guarded(origin, partial(_folder if source.kind == "folder" else _file, source, origin)):
        if isinstance(found, Skip):
            skips[replace(found, count=1)] += found.count
        else:
            conversations += 1
            # A folder that the user named for a project says more than a guess from paths.
            yield found if source.folder and names_a_project(source.folder) else _located(found)
    yield from (replace(skip, count=count) for skip, count in skips.items())
    if source.named and not conversations and not any(skip.warning for skip in skips):
        yield Skip("holds no chat in a format that onrecord reads", origin.subject, warning=True)


def _located(chat: Conversation) -> Conversation:
    """An agent's log that was copied out of its place may still show where it was held."""
    if chat.cwd or chat.source not in _LOCAL_AGENTS:
        return chat
    folder = folder_worked_in(a.target for a in chat.activities if a.kind in ("read", "write", "edit"))
    return replace(chat, cwd=folder, repository=repository_name(folder, None)) if folder else chat


def _guarded(origin: Origin, reader: Callable[[], Found]) -> Found:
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
        may_pass = isinstance(error, OSError | MemoryError)
        yield Skip(f"could not be read ({describe(error)})", origin.subject, warning=True, retry=may_pass)


def _file(source: Input, origin: Origin) -> Found:
    if is_media(origin.name):
        yield Skip(NOT_TEXT, warning=origin.named)
        return
    with source.path.open("rb", buffering=archives.HEAD) as stream:
        yield from _content(stream, origin, Budget(source.path.stat().st_size), 0)


def _folder(source: Input, origin: Origin) -> Found:
    paths = slack_files(source.path)
    members = [Member(p.relative_to(source.path).as_posix(), p.stat().st_size, partial(p.open, "rb")) for p in paths]
    return _slack(members, "", Budget(sum(member.size for member in members)))


def _content(stream: Any, origin: Origin, budget: Budget, depth: int) -> Found:
    head = stream.peek(archives.HEAD)
    decompress = archives.decompressor(head)
    if not (decompress or archives.is_zip(head) or archives.is_tar(head)):
        yield from _text(stream, head, origin)
    elif depth >= limits.ARCHIVE_DEPTH:
        raise limits.LimitError(f"archives nested more than {limits.ARCHIVE_DEPTH} deep; unpack the outer ones first")
    elif decompress:
        yield from _unpacked(decompress(stream), replace(origin, name=origin.name.rpartition(".")[0]), budget, depth)
    elif archives.is_zip(head):
        yield from _zip(stream if stream.seekable() else archives.in_memory(stream), origin, budget, depth)
    else:
        with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8", errors="replace") as archive:
            for member in archives.tar_members(archive):
                yield from _member(member, origin, budget, depth)


def _unpacked(inner: IO[bytes], origin: Origin, budget: Budget, depth: int) -> Found:
    raw = archives.Unpacked(inner, budget)
    yield from _content(io.BufferedReader(raw, archives.HEAD), origin, budget, depth + 1)
    if raw.damaged:
        yield Skip(_DAMAGED_ARCHIVE, warning=True)


def _text(stream: io.BufferedReader, head: bytes, origin: Origin) -> Found:
    encoding = decoding.encoding_of(head)
    if encoding is None:
        packed = head.startswith((b"7z\xbc\xaf", b"Rar!"))
        reason = "a 7z or RAR archive; unpack it first" if packed else NOT_TEXT if head else detection.EMPTY
        yield Skip(reason, warning=packed or origin.named)
        return
    misread = decoding.is_other_code_page(head, encoding)
    with decoding.decoded(stream, encoding) as text:
        for found in detection.read_text(text, origin):
            if misread and isinstance(found, Conversation):
                misread = False
                yield Skip(_OTHER_CODE_PAGE, warning=True)
            yield found


def _zip(stream: IO[bytes], origin: Origin, budget: Budget, depth: int) -> Found:
    with zipfile.ZipFile(stream) as archive:
        members = [member for member in archives.zip_members(archive) if not _is_debris(member)]
        if any(member.encrypted for member in members):
            yield Skip("the zip has a password; unpack it first", warning=True)
            members = [member for member in members if not member.encrypted]
        for root, export in _slack_exports(members).items():
            yield from _guarded(origin, partial(_slack, export, root, budget))
            taken = {member.name for member in export}
            members = [member for member in members if member.name not in taken]
        shared = len(posixpath.commonprefix([member.name.split("/")[:-1] for member in members]))
        for member in members:
            folders = member.name.split("/")[shared:-1]
            folder = folders[0] if folders and not _EXPORT_FOLDERS & set(member.name.split("/")) else None
            for found in _member(member, origin, budget, depth):
                unfiled = folder and isinstance(found, Conversation) and not found.collection
                yield replace(found, collection=folder) if unfiled else found


def _is_debris(member: Member) -> bool:
    *folders, name = member.name.split("/")
    return is_debris(name) or not {"__MACOSX", ".git", "node_modules"}.isdisjoint(folders)


def _member(member: Member, archive: Origin, budget: Budget, depth: int) -> Found:
    origin = Origin(f"{archive.subject}!{member.name}", posixpath.basename(member.name))

    def read() -> Found:
        budget.check(member.size)
        with member.open() as inner:
            large = member.size > limits.INNER_ZIP_IN_MEMORY and isinstance(inner, zipfile.ZipExtFile)
            if large and archives.is_zip(inner.peek(4)):  # pyright: ignore[reportAttributeAccessIssue]
                budget.spend(member.size)
                yield from _content(inner, origin, budget, depth + 1)
            else:
                yield from _unpacked(inner, origin, budget, depth)

    return iter([Skip(NOT_TEXT, archive.subject)]) if is_media(member.name) else _guarded(origin, read)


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
        with _objects(by_name[name], budget) as objects:
            found = list(objects)
        faults.update(objects.faults)
        return found

    yield from slack.read_export(sorted(by_name), load)
    yield from (Skip(reason, count=count, warning=True) for reason, count in faults.items())


@contextmanager
def _objects(member: Member, budget: Budget) -> Iterator[JsonObjects]:
    with member.open() as inner:
        stream = io.BufferedReader(archives.Unpacked(inner, budget), archives.HEAD)
        yield JsonObjects(decoding.decoded(stream, decoding.encoding_of(stream.peek(archives.HEAD)) or "utf-8"))
