"""Gemini CLI sessions: one object, or a log of changes to replay."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ..git.repositories import read_small
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import harness, tools
from .draft import UNKNOWN_BLOCK, Draft, with_attachments
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, string, text_of

_OUTCOMES: dict[str, tools.Outcome] = {"success": "ok", "error": "error", "cancelled": "rejected"}
_REFERENCED = "--- Content from referenced files ---"
_NOTICES = ("info", "warning", "error", "compression")
_ACKNOWLEDGED = re.compile(r"Got it\. Thanks for the (?:additional )?context!")
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


def matches(item: Json) -> bool:
    return "sessionId" in item and "projectHash" in item


def read(records: Iterable[Json], origin: Origin) -> Found:
    draft = Draft("gemini_cli", has_tools=True)
    header: Json = {}
    history = _History(draft)
    for record in records:
        changes = record if matches(record) else mapping(record.get("$set"))
        header |= changes
        if isinstance(changes.get("messages"), list):
            history.replace(objects(changes["messages"]))
        elif "$rewindTo" in record:
            history.rewind(identifier(record["$rewindTo"]))
        elif not changes and "type" in record:
            history.add(record)
        elif not changes:
            draft.not_understood(record)
    draft.enter(_project_folder(origin.path, string(header.get("projectHash"))))
    subagent = header.get("kind") == "subagent"
    for message in history.messages.values():
        _message(draft, message, speaks=not subagent)
    yield from draft.finish(
        identifier(header.get("sessionId")),
        string(header.get("summary")) or ("Subagent" if subagent else ""),
        started=header.get("startTime"),
        updated=header.get("lastUpdated"),
        whole=history.rewound and not history.replaced,  # an older copy may have turns from before a compression
        global_anchors=all(map(is_uuid, draft.turns)),
        collection=string(header.get("projectHash")) if draft.cwd is None else "",
    )


class _History:
    """All that was said. The model's own history is shorter once it is compressed, but that withdraws nothing."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.messages: dict[str, Json] = {}
        self.live: dict[str, str] = {}  # the ids in the model's history, each with the message that it is or repeats
        self.rewound = self.replaced = False

    def add(self, message: Json) -> None:
        id = identifier(message.get("id")) or f"#{len(self.messages)}"
        if self.live.setdefault(id, id) == id:
            self.messages[id] = message

    def replace(self, listed: list[Json]) -> None:
        self.replaced |= bool(self.messages)
        known, before, self.live = {_words(message): id for id, message in self.messages.items()}, self.live, {}
        for message in listed:
            id = identifier(message.get("id"))
            if id in self.messages:
                self.live[id] = id
                self.messages[id] = message | self.messages[id]  # a later copy may have its output masked
            elif original := known.get(_words(message)):
                self.live[id or original] = original
                self.draft.withhold(id, message.get("timestamp"), reason=None)
            else:
                self.add(message)
        kept, earlier = list(self.live.values()), list(before.values())
        if kept and kept == earlier[: len(kept)]:  # only the end was cut off
            self._withdraw(earlier[len(kept) :])

    def rewind(self, id: str) -> None:
        ids = list(self.live)
        self._withdraw([self.live.pop(later) for later in ids[ids.index(id) if id in ids else 0 :]])
        self.rewound = True

    def _withdraw(self, ids: list[str]) -> None:
        for id in ids:
            self.draft.time(self.messages.pop(id, {}).get("timestamp"))
            self.draft.withdraw(id)


def _words(message: Json) -> tuple[str, str]:
    return string(message.get("type")), text_of(message.get("content")).strip() or identifier(message.get("id"))


def _message(draft: Draft, message: Json, *, speaks: bool) -> None:
    anchor, at, content = identifier(message.get("id")), message.get("timestamp"), message.get("content")
    if message.get("type") in ("user", "gemini"):
        draft.expect(message, "content", "toolCalls")
    if speaks and message.get("type") == "user":
        typed, _, files = (text_of(message.get("displayContent")) or text_of(content)).partition(_REFERENCED)
        prompt = harness.classify(typed)
        if prompt.kind == "speech" and files:
            prompt = harness.Prompt("speech", with_attachments(prompt.text, [("referenced files", files.strip())]))
        if typed and not re.fullmatch(r"/[\w-]+(?: [\w-]+)?", prompt.text):
            harness.add(draft, prompt, anchor, at)
    elif speaks and message.get("type") == "gemini":
        said = [part for part in content if not dig(part, "thought")] if isinstance(content, list) else content
        if _ACKNOWLEDGED.fullmatch(text := text_of(said).strip()):  # the CLI's own line, after a summary
            draft.withhold(anchor, at, reason=None)
        else:
            draft.say("assistant", text, anchor, at)
    elif speaks and message.get("type") not in _NOTICES:
        draft.not_understood(message, UNKNOWN_BLOCK)
    for use in objects(message.get("toolCalls")):
        name, arguments = string(use.get("name")), mapping(use.get("args"))
        call = tools.begin(draft, identifier(use.get("id")), name, arguments, use.get("timestamp") or at)
        responses = (dig(part, "functionResponse", "response") for part in objects(use.get("result")))
        output = "\n".join(first_string(response, "output", "error") for response in responses)
        failed = call.kind == "command" and _EXIT_CODE.search(output)
        outcome = "error" if failed else _OUTCOMES.get(string(use.get("status")))
        original = string(dig(use, "resultDisplay", "originalContent")) or None
        existed = bool(original) or output.startswith("Successfully overwrote")
        tools.end(draft, call, outcome, output, original=original, existed=existed)
        if name == "ask_user" and speaks:
            for number, question in enumerate(objects(arguments.get("questions"))):
                answer = string(dig(embedded(output), "answers", str(number)))
                draft.ask(
                    string(question.get("question")), tools.options_of(question), answer, f"{anchor}-{number}", at
                )


def _project_folder(path: Path | None, project_hash: str) -> str:
    """A session names its folder only by a hash. The folder itself is noted beside it, or in `projects.json`."""
    if path is None or path.parent.name != "chats" or len(path.parents) < 4:
        return ""
    folders = [read_small(path.parents[1] / ".project_root").strip()]
    folders += mapping(embedded(read_small(path.parents[3] / "projects.json")).get("projects"))
    hashes = {hashlib.sha256(folder.encode("utf-8", "replace")).hexdigest(): folder for folder in folders}
    return hashes.get(project_hash, folders[0])


READER = Reader("gemini_cli", BUILT_IN_VERSION, "log", matches, read, signature=r'"projectHash"\s*:', local=True)
