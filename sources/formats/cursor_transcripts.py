"""Cursor's agent transcripts: JSON Lines, or formerly text. They have no ids, and tell less than its database."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ...knowledge.hashing import stand_in
from ...knowledge.versions import RETOLD
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import agents, cursor, local_times, tools
from .draft import UNKNOWN_BLOCK, Draft
from .values import Json, blocks_of, dig, embedded, first_string, is_uuid, string

_SIGNATURE = r'\A\{"role":\s*"user",\s*"message":\s*\{'
_SILENT = ("thinking", "redacted_thinking", "reasoning", "image", "tool_result", "tool-result")
_THINKING = re.compile(r"^[ \t]*\[REDACTED\][ \t]*$\n?|\s*\[REDACTED\]\s*\Z", re.MULTILINE)
_SPEAKER = re.compile(r"^(user|assistant):[ \t]*\n", re.MULTILINE)
_ASIDE = re.compile(r"^\[(Thinking|Tool call|Tool result)\] ?(.*)$((?:\n(?:[ \t].*)?$)*)", re.MULTILINE)


def matches(item: Json) -> bool:
    is_message = item.get("role") in ("user", "assistant") and dig(item, "message", "content") is not None
    return is_message and "sessionId" not in item


def matches_text(head: str) -> bool:
    return bool(re.match(r"\s*user:[ \t]*\n", head)) and "<user_query>" in head


def read(records: Iterable[Json], origin: Origin) -> Found:
    folders = agents.folders_of(origin)
    spawned = folders[0] == "subagents"
    project = folders[folders.index("agent-transcripts") + 1] if "agent-transcripts" in folders else ""
    draft = Draft("cursor", has_tools=True)
    draft.enter(_folder_on_disk(project) if origin.path else "")
    at = None
    for record in records:
        content = dig(record, "message", "content")
        blocks = blocks_of(content)
        if record.get("role") == "user":
            at = _user(draft, blocks, "agent" if spawned else "person") or at
        elif record.get("role") == "assistant":
            _assistant(draft, blocks, at, speaks=not spawned)
        elif record.get("type") != "turn_ended":
            draft.not_understood(record)
    name = PurePosixPath(origin.name).stem
    yield from draft.finish(
        name if project or is_uuid(name) else "",
        "Subagent" if spawned else "",
        whole=False,
        parent_id=folders[1] if spawned and is_uuid(folders[1]) else "",
        cwd=draft.files.root or _folder_in_paths(project, draft),
    )


def read_text(text: str, origin: Origin) -> Found:
    _, *parts = _SPEAKER.split(text)
    bodies = zip(parts[::2], parts[1::2], strict=True)
    contents = ((role, body if role == "user" else list(_blocks(body))) for role, body in bodies)
    return read(({"role": role, "message": {"content": content}} for role, content in contents), origin)


def _blocks(reply: str) -> Iterator[Json]:
    at = 0
    for aside in _ASIDE.finditer(reply):
        yield {"type": "text", "text": reply[at : aside.start()]}
        if aside[1] == "Tool call":  # its values may run over several lines, so only those that cannot are taken
            arguments = dict(re.findall(r"(?m)^  (path|command): (.*)$", aside[3]))
            yield {"type": "tool_use", "name": aside[2].strip(), "input": arguments}
        at = aside.end()
    yield {"type": "text", "text": reply[at:]}


def _user(draft: Draft, blocks: list[Json], by: agents.Prompter) -> str | None:
    """Returns the time that the prompt states."""
    for block in blocks:
        if block.get("type") not in ("text", *_SILENT):
            draft.not_understood(block, UNKNOWN_BLOCK)
    text = "\n".join(string(block.get("text")) for block in blocks if block.get("type") == "text")
    tags = list(agents.elements(text))
    at = next((local_times.parse(tag.content) for tag in tags if tag.name == "timestamp"), None)
    queries = [tag.content.strip() for tag in tags if tag.name == "user_query"]
    # Whatever stands around the query is Cursor's, and so is a message that opens with a tag and has no query.
    wrapped = not queries and bool(tags) and not text[: tags[0].start].strip()
    if words := "\n\n".join(queries) if queries else text.strip():
        cursor.prompt(draft, by, words, RETOLD + stand_in("user", words), at, simulated=wrapped)
    return at


def _assistant(draft: Draft, blocks: list[Json], at: str | None, *, speaks: bool) -> None:
    for block in blocks:
        if block.get("type") == "text":
            words = _THINKING.sub("", string(block.get("text"))).strip() if speaks else ""
            draft.say("assistant", words, RETOLD + stand_in("assistant", words), at)
        elif block.get("type") in ("tool_use", "tool_call", "tool-call"):
            name, arguments = first_string(block, "name", "toolName"), block.get("input", block.get("args"))
            call = agents.begin(draft, f"{RETOLD}call", name, arguments, at)
            tools.end(draft, call, None)
            if speaks:
                cursor.speak_through(draft, name, embedded(arguments), [], call.anchor, at)
        elif block.get("type") not in _SILENT:
            draft.not_understood(block, UNKNOWN_BLOCK)


def _slug(path: str) -> str:
    """How Cursor names a project's folder after its path."""
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _folder_in_paths(project: str, draft: Draft) -> str:
    paths = (activity.target for activity in draft.activities.values() if activity.kind != "command")
    above = (path[: cut.start()] for path in paths for cut in re.finditer(r"(?<=.)[\\/]", path))
    return next((folder for folder in above if project and _slug(folder) == _slug(project)), "")


def _folder_on_disk(project: str) -> str:
    """The name does not tell a hyphen from a slash, so the folders that exist must."""
    wanted = _slug(project)
    drive = re.match(r"([a-z])-", wanted) if Path.cwd().drive else None
    waiting = [Path(f"{drive[1].upper()}:/" if drive else "/")] if wanted else []
    while waiting:
        if _slug(str(folder := waiting.pop())) == wanted:
            return str(folder)
        try:
            on_the_way = (p for p in folder.iterdir() if _slug(p.name) and f"{wanted}-".startswith(f"{_slug(str(p))}-"))
            waiting += sorted(path for path in on_the_way if path.is_dir())
        except OSError:
            continue
    return ""


READER = Reader("cursor_transcript", BUILT_IN_VERSION, "log", matches, read, signature=_SIGNATURE)
TEXT_READER = Reader("cursor_text", BUILT_IN_VERSION, "text", matches_text, read_text, signature="", appended=True)
