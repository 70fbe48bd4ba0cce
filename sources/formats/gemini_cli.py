"""Gemini CLI sessions: one object, or a log of changes to replay."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from ..git.repositories import read_small
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import harness, tools
from .draft import OTHER_BRANCH, Draft, with_attachments
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, string, text_of

_OUTCOMES: dict[str, tools.Outcome] = {"success": "ok", "error": "error", "cancelled": "rejected"}
_REFERENCED = "--- Content from referenced files ---"
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


def matches(item: Json) -> bool:
    return "sessionId" in item and "projectHash" in item


def read(records: Iterable[Json], origin: Origin) -> Found:
    draft = Draft("gemini_cli", has_tools=True)
    header: Json = {}
    messages: dict[str, Json] = {}
    replaced = False
    for record in records:
        changes = record if matches(record) else mapping(record.get("$set"))
        header |= changes
        if isinstance(changes.get("messages"), list):
            replaced |= bool(messages)
            messages = {identifier(m.get("id")) or f"#{n}": m for n, m in enumerate(objects(changes["messages"]))}
        elif "$rewindTo" in record:
            while messages:
                draft.skipped[OTHER_BRANCH] += 1
                if messages.popitem()[0] == record["$rewindTo"]:
                    break
        elif not changes and "type" in record:
            messages[identifier(record.get("id")) or f"#{len(messages)}"] = record
    draft.enter(_project_folder(origin.path, string(header.get("projectHash"))))
    subagent = header.get("kind") == "subagent"
    for message in messages.values():
        _message(draft, message, speaks=not subagent)
    yield from draft.finish(
        identifier(header.get("sessionId")),
        string(header.get("summary")) or ("Subagent" if subagent else ""),
        started=header.get("startTime"),
        updated=header.get("lastUpdated"),
        whole=bool(draft.skipped[OTHER_BRANCH]) and not replaced,  # compressing the history withdraws nothing
        global_anchors=all(map(is_uuid, draft.turns)),
        collection=string(header.get("projectHash")) if draft.cwd is None else "",
    )


def _message(draft: Draft, message: Json, *, speaks: bool) -> None:
    anchor, at, content = identifier(message.get("id")), message.get("timestamp"), message.get("content")
    if speaks and message.get("type") == "user":
        typed, _, files = (text_of(message.get("displayContent")) or text_of(content)).partition(_REFERENCED)
        prompt = harness.classify(typed)
        if prompt.kind == "speech" and files:
            prompt = harness.Prompt("speech", with_attachments(prompt.text, [("referenced files", files.strip())]))
        if typed and not re.fullmatch(r"/[\w-]+(?: [\w-]+)?", prompt.text):
            harness.add(draft, prompt, anchor, at)
    elif speaks and message.get("type") == "gemini":
        said = [part for part in content if not dig(part, "thought")] if isinstance(content, list) else content
        draft.say("assistant", text_of(said).strip(), anchor, at)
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
