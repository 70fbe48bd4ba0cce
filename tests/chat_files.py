"""Builders of chat files in each vendor's shape, and a short way to read them."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

from onrecord.knowledge.conversation import Conversation, Skip
from onrecord.sources import intake


@dataclass
class Reading:
    chats: list[Conversation]
    skips: list[Skip]

    @property
    def chat(self):
        (chat,) = self.chats
        return chat

    @property
    def said(self):
        return [(turn.role, turn.text) for chat in self.chats for turn in chat.turns]

    @property
    def acts(self):
        return [(turn.act, turn.text) for turn in self.chat.turns]

    @property
    def files(self):
        return {file.name: file for chat in self.chats for file in chat.artefacts}

    @property
    def contents(self):
        return {name: file.content for name, file in self.files.items()}

    @property
    def warnings(self):
        return [skip.reason for skip in self.skips if skip.warning]


def read_path(*paths):
    found = []
    for source in intake.discover([Path(path) for path in paths]):
        found += [source] if isinstance(source, Skip) else intake.read(source)
    return Reading([f for f in found if isinstance(f, Conversation)], [f for f in found if isinstance(f, Skip)])


def as_bytes(content):
    return (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )


def save(name, content):
    """Writes below the test's own working folder."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def read(content, name="input"):
    return read_path(save(name, content))


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def uuid(name):
    return str(uuid5(NAMESPACE_OID, str(name)))


def second(n):
    return f"2026-04-07T10:{n // 60:02}:{n % 60:02}Z"


def claude_chat(*messages, id="c1", **fields):
    """Messages alternate from the human. Each is a text, a list of blocks, or the fields of a message."""
    made = []
    for n, message in enumerate(messages):
        own = message if isinstance(message, dict) else {"text" if isinstance(message, str) else "content": message}
        made.append({"uuid": f"{id}-{n}", "sender": "assistant" if n % 2 else "human", "created_at": second(n), **own})
    return {"uuid": id, "name": "Apiary", "chat_messages": made, **fields}


def gpt_message(role, text, **fields):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}, **fields}


def gpt_chat(*messages, **fields):
    nodes = {"n0": {"message": None, "parent": None}}
    for n, message in enumerate(messages, 1):
        nodes[f"n{n}"] = {"message": {"id": uuid(n), **message}, "parent": f"n{n - 1}"}
    return {"id": "g1", "title": "Hives", "mapping": nodes, "current_node": f"n{len(messages)}", **fields}


def session(*records):
    """Gives Claude Code records the keys that they all have."""
    common = {"sessionId": "s1", "cwd": "/home/kit/apiary"}
    return [
        {"parentUuid": uuid(n - 1), "uuid": uuid(n), "timestamp": second(n), **common, **record}
        for n, record in enumerate(records)
    ]


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def reply(text, id=None, **fields):
    return {"type": "assistant", "message": {"id": id, "content": [{"type": "text", "text": text}]}, **fields}


def tool(name, arguments, result="done", *, error=False, details=None, **fields):
    """A Claude Code call and its result."""
    id = uuid((name, arguments))
    use = {"type": "tool_use", "id": id, "name": name, "input": arguments}
    outcome = {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": error}
    return {"type": "assistant", "message": {"content": [use]}, **fields}, user(
        [outcome], toolUseResult=details, **fields
    )


def meta(id="r1", **fields):
    return {"type": "session_meta", "payload": {"id": id, "cwd": "/home/kit/apiary", **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "timestamp": second(1), "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return {"type": "response_item", "timestamp": second(1), "payload": {"type": kind, **fields}}


def said(role, text):
    return item("message", role=role, content=[{"text": text}])


def call(name, arguments, output="Exit code: 0\nOutput:\n"):
    """A Codex call and its result."""
    id = uuid((name, arguments))
    body = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return item("function_call", name=name, arguments=body, call_id=id), item(
        "function_call_output", call_id=id, output=output
    )


def patch(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"
