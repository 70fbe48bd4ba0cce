"""Tells the format of a text or a database by its content, and hands it to that format's reader."""

import io
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO, Any

from ..knowledge.conversation import Conversation, Skip
from ..knowledge.store import sqlite
from ..text import decoding
from . import archives, limits, parts
from .formats import transcript
from .formats.draft import MACHINE_TEXT, NO_MESSAGES
from .formats.values import Json, objects
from .json_stream import JsonObjects
from .reader import Found, Origin, Reader, Shape
from .signatures import NOT_TEXT, is_signed

BAD_BYTES = "bytes that are not UTF-8 were replaced, so some letters are lost; save it as UTF-8"
_GUESSED = "taken to be in the Windows code page {}; if letters look wrong, save it as UTF-8"

# Files that lie beside chats, by the keys that they have.
_COMPANIONS = (
    ({"data_files"}, "a Claude.ai manifest, which holds only links; download the zips that it lists"),
    ({"prompt_template"}, "a Claude.ai project's settings, not a chat"),
    ({"conversations_memory"}, "memories that a model wrote, not a chat"),
    ({"user_id", "email", "mobile"}, "an account's contact details, not a chat"),
    ({"session_id", "messages_path"}, "a Cline session's settings; its chat is in the .messages.json beside it"),
    ({"session_id", "ts", "text"}, "a prompt history, which repeats the session logs"),
    ({"display", "pastedContents"}, "a prompt history, which repeats the session logs"),
)
_JSON = re.compile(r'[\[\s\0\ufeff]*(?:\{\s*["}]|\]\s*\Z|null\s*,)')
_PREAMBLE = re.compile(r"\A(?:\s*(?:#|//|```)[^\n]*\n)+")
_SAMPLE = 1 << 18  # characters
_PATIENCE = 2_000  # objects of no known kind at the top of a file, before it is taken for something else


class Detector:
    """Reads one file with the first reader that matches it."""

    def __init__(self, readers: Sequence[Reader], origin: Origin) -> None:
        self.readers = readers
        self.origin = origin
        self.failures: dict[str, Skip] = {}  # by the reader whose `matches` raised

    def read_database(self, connection: sqlite3.Connection) -> parts.InParts:
        with closing(connection):
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            reader = self._match(sqlite.tables(connection), "database")
            unknown = Skip("a database that holds no chats in a known format", warning=self.origin.named)
            yield from _guarded(reader, partial(reader.read, connection, self.origin)) if reader else [unknown]
        yield from self.failures.values()

    def read_text(self, stream: IO[bytes], start: bytes) -> Found:
        """`start` was only peeked at, and is still in the stream."""
        if reason := self.origin.reason_to_skip:
            yield Skip(reason)
            return
        yield from _warning_if_blank(self._text(start, stream))
        yield from self.failures.values()

    def _text(self, data: bytes, stream: IO[bytes]) -> Found:
        named, head = self.origin.named, decoding.UnicodeStream(io.BytesIO(data), data).read(_SAMPLE)
        if _JSON.match(head):
            return self._json(stream, data, head)
        # The start of a longer file may end within a character, and would pass for another encoding.
        sample = decoding.with_lf(decoding.decode(data))[:_SAMPLE] if len(data) < archives.HEAD else head
        if not sample.strip():
            skip = Skip("empty file", warning=named)
        elif data.startswith((b"7z\xbc\xaf", b"Rar!")):
            skip = Skip("a 7z or RAR archive; unpack it first", warning=True)
        elif decoding.is_binary(sample):
            skip = Skip(NOT_TEXT, warning=named)
        elif reader := self._match(sample, "text"):
            return self._whole(reader, stream)
        elif self.origin.name.lower().endswith((".json", ".jsonl")) and self._expected(head):
            # A comment or a fence comes first, or the very start is damaged.
            return self._json(stream, data, head)
        elif transcript.is_unlabelled(sample):
            skip = Skip("a pasted chat that does not say who speaks; use the site's data export", warning=True)
        else:
            skip = Skip("text with no speaker labels, so not read as a chat", warning=named)
        return iter([skip])

    def _expected(self, head: str) -> bool:
        return self.origin.named or is_signed(head, self.readers, "object", "log")

    def _whole(self, reader: Reader, stream: IO[bytes]) -> Found:
        data = archives.at_most(stream, limits.TEXT_FILE, "a transcript of more than 200 MB; split it")
        if reader.appended:
            log = decoding.UnicodeStream(io.BytesIO(data), data)
            text, doubt = log.read(), BAD_BYTES if log.damaged else ""
        else:
            encoding = decoding.detect(data)
            text = decoding.with_lf(data.decode(encoding, "replace"))
            doubt = "" if text.isascii() or encoding.startswith("utf") else _GUESSED.format(encoding)
        yield from self._run(reader, text)
        if doubt:
            yield Skip(doubt, warning=True)

    def _json(self, source: IO[bytes], start: bytes, head: str) -> Found:
        unknown: list[Json] = []
        recognised = False
        with decoding.UnicodeStream(source, start) as text:
            stream = JsonObjects(text, _PREAMBLE.sub("", text.read(_SAMPLE)))
            for found in self._dispatch(self._unwrapped(iter(stream)), unknown):
                recognised = True
                yield found
        if recognised and text.damaged:
            yield Skip(BAD_BYTES, warning=True)
        if stream.faults and (recognised or self._expected(head)):
            yield from (Skip(reason, count=count, warning=True) for reason, count in stream.faults.items())
        elif not recognised:
            yield _not_a_chat(unknown[0] if unknown else {}, self.origin)

    def _unwrapped(self, items: Iterator[Json]) -> Iterator[Json]:
        for item in items:
            inner = (objects(item.get(key)) for key in ("conversations", "items", "data"))
            wrapped = (chats for chats in inner if any(self._match(chat, "object") for chat in chats[:3]))
            yield from next(wrapped, [item])

    def _dispatch(self, items: Iterator[Json], unknown: list[Json]) -> Found:
        strays = None  # counted once the file is known to hold chats
        for item in items:
            reader = self._match(item, "object", "log") if strays is None else self._match(item, "object")
            if reader and reader.shape == "log":
                yield from self._run(reader, chain(unknown, [item], items))
                return
            if reader:
                strays = len(unknown) if strays is None else strays
                yield from self._run(reader, item)
            elif strays is not None:
                strays += 1
            elif len(unknown) < _PATIENCE:
                unknown.append(item if len(unknown) < 100 else {})
            else:
                return
        if strays:
            yield Skip("an entry among the conversations that is not one", count=strays, warning=True)

    def _match(self, sample: Any, *shapes: Shape) -> Reader | None:
        for reader in self.readers:
            try:
                if reader.shape in shapes and reader.matches(sample):
                    return reader
            except (Exception, SystemExit) as error:
                self.failures[reader.name] = _failure(reader, error)
        return None

    def _run(self, reader: Reader, content: Any) -> Found:
        return parts.opened(_guarded(reader, partial(reader.read, content, self.origin)))


def _guarded(reader: Reader, read: Callable[[], Iterable[Conversation | Skip | parts.Part]]) -> parts.InParts:
    """A failure in one part costs no other part."""
    try:
        for found in read():
            if isinstance(found, parts.Part):
                yield replace(found, read=partial(parts.opened, _guarded(reader, found.read)))
            else:
                yield found if isinstance(found, Conversation | Skip) else _failure(reader, TypeError())
    except (limits.LimitError, *archives.DAMAGE):
        raise  # of the stream that a log is read from
    except (Exception, SystemExit) as error:
        yield _failure(reader, error)


def _failure(reader: Reader, error: BaseException) -> Skip:
    """Only the error's class is named, since its message may quote the chat."""
    may_pass = isinstance(error, OSError | MemoryError | sqlite3.OperationalError)  # such as a lock
    return Skip(f"could not be read by the {reader.name} reader ({type(error).__name__})", warning=True, retry=may_pass)


def _warning_if_blank(found: Found) -> Found:
    """A chat file that gives nothing at all may be in a shape that the reader does not know yet."""
    blank = understood = False
    for item in found:
        # A session that was opened and closed holds only the harness's own text.
        understood |= isinstance(item, Conversation) or item.reason == MACHINE_TEXT
        blank |= isinstance(item, Skip) and item.reason == NO_MESSAGES
        yield item
    if blank and not understood:
        yield Skip("a chat file in which no message was found", warning=True)


def _not_a_chat(first: Json, origin: Origin) -> Skip:
    reason = next(
        (reason for keys, reason in _COMPANIONS if keys <= first.keys()), "JSON that is not a known chat format"
    )
    stranded = "data_files" in first and origin.path is not None and not any(origin.path.parent.glob("*.zip"))
    return Skip(reason, warning=origin.named or stranded)
