"""Formats drift: any field may be missing or of another type, and every chat may grow."""

import json
from copy import deepcopy

import pytest
from chat_files import (
    call,
    claude_chat,
    event,
    gpt_chat,
    gpt_message,
    lines,
    meta,
    patch,
    read,
    reply,
    said,
    session,
    tool,
    user,
)

ARTIFACT = {"type": "tool_use", "name": "artifacts", "input": {"id": "a", "command": "create", "content": "x"}}
CANVAS = json.dumps({"name": "a", "content": "x"})
GEMINI_CALL = {"name": "replace", "args": {"file_path": "a", "old_string": "x"}, "result": [{"functionResponse": {}}]}
SAMPLES = {
    "claude_ai": [
        claude_chat({"text": "Go", "attachments": [{"extracted_content": "x"}]}, [ARTIFACT, {"type": "tool_result"}])
    ],
    "chatgpt": [
        gpt_chat(gpt_message("user", "Go"), gpt_message("assistant", CANVAS, recipient="canmore.create_textdoc"))
    ],
    "claude_code": session(
        user("Go"),
        *tool("AskUserQuestion", {"questions": [{"question": "Wood?"}]}, details={"answers": {"Wood?": "Oak"}}),
        reply("Done", "m"),
        user("Go"),
    ),
    "codex": [
        meta(),
        event("task_started", turn_id="1"),
        said("user", "Go"),
        event("user_message", message="Go"),
        *call("apply_patch", patch("*** Add File: a\n+x")),
        said("assistant", "Done"),
    ],
    "gemini_cli": [
        {"sessionId": "g", "projectHash": "h"},
        {"id": "1", "type": "user", "content": [{"text": "Go"}]},
        {"id": "2", "type": "gemini", "content": "Done", "toolCalls": [GEMINI_CALL]},
    ],
    "copilot": [
        {
            "responderUsername": "c",
            "requests": [{"requestId": "r", "message": {"text": "Go"}, "response": [{"value": "a"}]}],
        }
    ],
    "slack": [{"type": "message", "ts": f"1775556000.{n}", "user": "U", "text": "Go", "files": [{}]} for n in (1, 2)],
    "gemini_takeout": [
        {"header": "Gemini", "title": "Prompted Go", "time": "2026-04-07", "safeHtmlItem": [{"html": "a"}]}
    ],
    "github": [{"title": "Go", "body": "a", "author": {"login": "kit"}, "comments": [{"id": "c", "body": "b"}]}],
    "ai_studio": [{"chunkedPrompt": {"chunks": [{"role": "user", "text": "Go", "parts": [{"text": "Go"}]}]}}],
}


def places(value, way=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*way, key)
        yield from places(value[key], (*way, key))


@pytest.mark.parametrize("source", SAMPLES)
def test_no_field_of_another_type_breaks_a_reader(source):
    assert read(lines(*SAMPLES[source])).chat.source == source
    for *way, key in places(SAMPLES[source]):
        for odd in (None, 7, "odd", [[]], {"a": None}):
            holder = records = deepcopy(SAMPLES[source])
            for step in way:
                holder = holder[step]
            holder[key] = odd
            reading = read(lines(*records))
            assert not [reason for reason in reading.warnings if "could not be read" in reason], (way, key, odd)
            assert all(isinstance(turn.text, str) and chat.id for chat in reading.chats for turn in chat.turns)


@pytest.mark.parametrize("source", ["claude_code", "codex", "gemini_cli", "slack"])
def test_anchors_stay_as_a_log_grows(source):
    records = SAMPLES[source]
    whole = read(lines(*records)).chat
    for end in range(1, len(records)):
        for part in read(lines(*records[:end])).chats:
            assert part.id == whole.id
            assert [turn.anchor for turn in part.turns] == [turn.anchor for turn in whole.turns][: len(part.turns)]
