"""Tells a text's format by its content, and hands it to that format's reader."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TextIO

from ...knowledge.conversation import Conversation, Skip
from ...knowledge.errors import describe
from .. import limits
from ..inputs import Origin
from ..json_stream import JsonObjects
from ..signatures import has_chat_keys
from . import (
    ai_studio,
    aider,
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    copilot,
    gemini_cli,
    github,
    slack,
    specstory,
    takeout,
    transcript,
)
from .draft import MACHINE_TEXT, NO_MESSAGES, Found
from .values import Json, objects

EMPTY = "empty file"

# Each object of these formats is a conversation. In a log, all the objects of the file belong together.
_CHATS = (claude_ai, chatgpt, ai_studio, copilot, github)
_LOGS = (
    (claude_code.matches, claude_code.read),
    (codex.matches, codex.read),
    (gemini_cli.matches, gemini_cli.read),
    (copilot.matches_log, copilot.read_log),
    (takeout.matches, takeout.read),
    (github.matches_comment, github.read_comments),
    (slack.matches, slack.read_day),
)
_TEXTS = (specstory, aider, transcript)
# Files that lie beside chats, by the keys that they have.
_COMPANIONS = (
    ({"data_files"}, "a Claude.ai manifest, which holds only links; download the zips that it lists"),
    ({"prompt_template"}, "a Claude.ai project's settings, not a chat"),
    ({"conversations_memory"}, "memories that a model wrote, not a chat"),
    ({"session_id", "ts", "text"}, "a prompt history, which repeats the session logs"),
    ({"display", "pastedContents"}, "a prompt history, which repeats the session logs"),
)
_JSON = re.compile(r'[\[\s\0\ufeff]*(?:\{\s*["}]|\]\s*\Z|null\s*,)')
_PREAMBLE = re.compile(r"\A(?:\s*(?:#|//|```)[^\n]*\n)+")
_HEAD = 1 << 18
_PATIENCE = 2_000  # objects of no known kind at the top of a file, before it is taken for something else


def read_text(stream: TextIO, origin: Origin) -> Found:
    head = stream.read(_HEAD).lstrip("\ufeff")
    if not head.strip():
        yield Skip(EMPTY, warning=origin.named)
    elif _JSON.match(head):
        yield from _read_json(JsonObjects(stream, head), head, origin)
    elif takeout.matches_page(head):
        yield from takeout.read_page(_whole(head, stream))
    elif reader := next((reader for reader in _TEXTS if reader.matches(head)), None):
        yield from _warning_if_blank(reader.read(_whole(head, stream), origin))
    elif origin.name.lower().endswith((".json", ".jsonl")) and has_chat_keys(head):
        # A comment or a fence comes first, or the very start is damaged.
        yield from _read_json(JsonObjects(stream, _PREAMBLE.sub("", head)), head, origin)
    elif transcript.is_unlabelled(head):
        yield Skip("a pasted chat that does not say who speaks; use the site's data export", warning=True)
    else:
        yield Skip("text with no speaker labels, so not read as a chat", warning=origin.named)


def _whole(head: str, stream: TextIO) -> str:
    pieces, size = [head], len(head)
    while piece := stream.read(1 << 22):
        pieces.append(piece)
        size += len(piece)
        if size > limits.TEXT_FILE:
            raise limits.LimitError(f"a transcript of more than {limits.TEXT_FILE:,} characters; split it")
    return "".join(pieces)


def _read_json(stream: JsonObjects, head: str, origin: Origin) -> Found:
    unknown: list[Json] = []
    recognised = False
    for found in _warning_if_blank(_dispatch(_unwrapped(iter(stream)), unknown, origin)):
        recognised = True
        yield found
    if stream.faults and (recognised or origin.named or has_chat_keys(head)):
        yield from (Skip(reason, count=count, warning=True) for reason, count in stream.faults.items())
    elif not recognised:
        yield _not_a_chat(unknown[0] if unknown else {}, origin)


def _unwrapped(items: Iterator[Json]) -> Iterator[Json]:
    for item in items:
        inner = (objects(item.get(key)) for key in ("conversations", "items", "data"))
        wrapped = next((chats for chats in inner if any(f.matches(chat) for chat in chats[:3] for f in _CHATS)), None)
        yield from wrapped or [item]


def _dispatch(items: Iterator[Json], unknown: list[Json], origin: Origin) -> Found:
    strays = None  # counted once the file is known to hold chats
    for item in items:
        if reader := next((reader for reader in _CHATS if reader.matches(item)), None):
            strays = len(unknown) if strays is None else strays
            try:
                yield from reader.read(item, origin)
            except Exception as error:
                yield Skip(f"a conversation could not be read ({describe(error)})", warning=True)
        elif strays is not None:
            strays += 1
        elif read_log := next((read for matches, read in _LOGS if matches(item)), None):
            yield from read_log(chain(unknown, [item], items), origin)
            return
        elif len(unknown) < _PATIENCE:
            unknown.append(item if len(unknown) < 100 else {})
        else:
            return
    if strays:
        yield Skip("an entry among the conversations that is not one", count=strays, warning=True)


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
