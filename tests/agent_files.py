"""Builders of Cursor's, opencode's, Copilot CLI's and Cline's files."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from chat_files import uuid

START = 1_775_556_000_000  # 2026-04-07, 10:00 UTC
CHAT = uuid("chat")


def database(path, **tables):
    """Adds or replaces rows, given as dictionaries whose first key is the table's. Objects are stored as JSON."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        for table, rows in tables.items():
            key, *columns = dict.fromkeys(column for row in rows for column in row)
            connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({key} UNIQUE, {', '.join(columns)})")
            for row in rows:
                values = [json.dumps(value) if isinstance(value, dict | list) else value for value in row.values()]
                marks = ", ".join("?" * len(row))
                connection.execute(f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", values)
    return path


def bubble(kind, text="", **fields):
    return {"type": kind, "text": text, **fields}


def cursor_tool(name, params, result=None, **fields):
    use = {"name": name, "params": json.dumps(params), "result": json.dumps(result), "status": "completed"}
    return bubble(2, toolFormerData=use | fields)


def cursor_rows(*bubbles, id=CHAT, **fields):
    ids = [uuid(f"{id} {n}") for n in range(len(bubbles))]
    chat = {"createdAt": START, "fullConversationHeadersOnly": [{"bubbleId": own} for own in ids], **fields}
    rows = [{"key": f"bubbleId:{id}:{own}", "value": one} for own, one in zip(ids, bubbles, strict=True)]
    return [*reversed(rows), {"key": f"composerData:{id}", "value": chat}]


def cursor_line(role, *blocks):
    return {"role": role, "message": {"content": [text(b) if isinstance(b, str) else b for b in blocks]}}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def opencode_rows(*messages, id="ses_a", **fields):
    """Each message is its role or its data, and then its parts."""
    session = {"id": id, "parent_id": None, "directory": "/home/kit/apiary", "title": "Hives", "revert": None}
    tables = {"session": [session | {"permission": None, "time_created": START} | fields], "message": [], "part": []}
    for n, (info, *parts) in enumerate(messages):
        data = ({"role": info} if isinstance(info, str) else info) | {"time": {"created": START + 1000 * n}}
        tables["message"].append({"id": f"{id}_{n}", "session_id": id, "time_created": START + 1000 * n, "data": data})
        tables["part"] += [
            {"id": f"{id}_{n}_{k}", "message_id": f"{id}_{n}", "time_updated": 1, "data": part}
            for k, part in enumerate(parts)
        ]
    return tables


def opencode_tool(name, arguments, **state):
    return {"type": "tool", "tool": name, "state": {"status": "completed", "input": arguments, **state}}


def copilot_events(*events, id=CHAT, **start):
    """Each event is its type, its data, and perhaps further fields."""
    opening = ("session.start", {"sessionId": id, "context": {"cwd": "/home/kit/apiary"}, **start})
    return [
        {"type": kind, "data": data, "id": uuid(f"event {n}"), "timestamp": START + 1000 * n, **dict(*more)}
        for n, (kind, data, *more) in enumerate([opening, *events])
    ]


def copilot_tool(name, arguments, output, success=True, between=()):
    result = {"result": {"content": output}} if success else {"error": {"message": output}}
    return (
        ("tool.execution_start", {"toolCallId": "c", "toolName": name, "arguments": arguments}),
        *((kind, {"toolCallId": "c", **data}) for kind, data in between),
        ("tool.execution_complete", {"toolCallId": "c", "success": success, **result}),
    )


def cline_entries(*entries):
    """Each entry is `say:KIND` or `ask:KIND`, its text, and perhaps further fields."""
    return [
        {"ts": START + 1000 * n, "type": kind[:3], kind[:3]: kind[4:], **dict(*more)}
        | {"text": words if isinstance(words, str) else json.dumps(words)}
        for n, (kind, words, *more) in enumerate(entries)
    ]


def deepseek_chat(*messages, id="d1"):
    """Each message is its parent's number, and then its fragments as a type and a text."""
    nodes = {"root": {"parent": None, "message": None}}
    for n, (parent, *fragments) in enumerate(messages, 1):
        listed = [{"type": kind, "content": words} for kind, words in fragments]
        message = {"inserted_at": "2026-04-07T18:00:00+08:00", "fragments": listed}
        nodes[str(n)] = {"parent": str(parent or "root"), "message": message}
    return {"id": id, "title": "Hives", "inserted_at": "2026-04-07T18:00:00+08:00", "mapping": nodes}


def grok_chat(*responses, **fields):
    """Each response is its parent's number, its sender and its text."""
    listed = [
        {"_id": f"r{n}", "parent_response_id": parent and f"r{parent}", "sender": sender, "message": words}
        | {"create_time": {"$date": {"$numberLong": str(START + 1000 * n)}}}
        for n, (parent, sender, words) in enumerate(responses, 1)
    ]
    return {"conversation": {"id": "g1", "title": "Hives", **fields}, "responses": [{"response": r} for r in listed]}


def cues(*texts):
    return "WEBVTT\n\n" + "".join(f"{n}\n00:0{n}:00.000 --> 00:0{n}:30.000\n{t}\n\n" for n, t in enumerate(texts))
