"""Inputs of the readers: for each case, files by path. Each holds much that its reader treats in a way of its own."""

import hashlib
import json

from agent_files import (
    cline_entries,
    copilot_events,
    copilot_tool,
    cues,
    cursor_line,
    deepseek_chat,
    grok_chat,
    text,
)
from chat_files import (
    call,
    claude_chat,
    event,
    gpt_chat,
    gpt_message,
    lines,
    meta,
    patch,
    reply,
    said,
    second,
    session,
    tool,
    user,
    uuid,
)
from golden.texts import ADRS, DEMO, DOCUMENTS, MESSAGES

CODE = "def weigh(hive):\n    return hive.gross - hive.tare\n"
FENCED = f"Save this as `scale/weigh.py`:\n\n```python\n{CODE}```\n\nThe [table](sandbox:/mnt/data/hives.csv) is ready."
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def _claude_ai():
    def use(name, **arguments):
        return {"type": "tool_use", "name": name, "input": arguments}, {"type": "tool_result", "name": name}

    blocks = [
        {"type": "thinking", "thinking": "Pine?"},
        {"type": "text", "text": "Here are the notes."},
        *use("artifacts", id="n", command="create", title="Notes", type="text/markdown", content="two hives"),
        *use("artifacts", id="n", command="update", old_str="two", new_str="three"),
        *use("create_file", path="/home/claude/a.json", file_text="[1]"),
        *use("str_replace", path="/home/claude/a.json", old_str="1", new_str="2"),
        *use("bash_tool", command="cp /home/claude/a.json /mnt/user-data/outputs/"),
        *use("present_files", filepaths=["/mnt/user-data/outputs/b.xlsx"]),
    ]
    pasted = {"text": "Read it.", "attachments": [{"file_name": "plan.txt", "extracted_content": "Paint in May."}]}
    inline = f'<antThinking>Hm.</antThinking>Done.\n<antArtifact identifier="w" title="Weigh">\n{CODE}</antArtifact>'
    parents = ["root", "b-0", "b-1", "b-1"]
    branches = [{"text": f"Way {n}", "parent_message_uuid": parent} for n, parent in enumerate(parents)]
    return [
        claude_chat(pasted, blocks, "Again", inline, "As a file?", FENCED, account={"uuid": "a1"}),
        claude_chat(*branches, id="b", name=""),
        claude_chat("", id="blank"),
    ]


def _chatgpt():
    create = json.dumps({"name": "hives", "type": "code/python", "content": CODE})
    update = json.dumps({"updates": [{"pattern": r"(hive)\.tare", "replacement": r"\1.empty"}]})
    chat = gpt_chat(
        gpt_message("system", "Rules"),
        gpt_message("user", "Which wood?", create_time=1775556000.5),
        gpt_message("assistant", "search(wood)", recipient="web.run"),
        gpt_message("tool", "Oak, says the web."),
        gpt_message("assistant", 'Try \ue200entity\ue202["tree","cedar"]\ue201. \ue200cite\ue202turn0\ue201【8†a】'),
        gpt_message("assistant", create, recipient="canmore.create_textdoc"),
        gpt_message("assistant", update, recipient="canmore.update_textdoc"),
        gpt_message("tool", "Successfully updated"),
        gpt_message("assistant", FENCED),
        conversation_template_id="g-p-12",
    )
    chat["mapping"]["other"] = {"parent": "n2", "message": gpt_message("assistant", "Pine.")}
    return [chat]


def _claude_code():
    asked = {"questions": [{"question": "Wood?", "options": [{"label": "Cedar", "description": "Lasts"}]}]}
    path = "/home/kit/apiary/weigh.py"
    records = session(
        user("Weigh the hives.<system-reminder>Be brief.</system-reminder>", gitBranch="scales"),
        user("Always use tabs.", isMeta=True),
        reply("Looking.", "m1"),
        *tool("Read", {"file_path": "/home/kit/apiary/README.md"}),
        reply("Found it.", "m1"),
        *tool("AskUserQuestion", asked, details={"answers": {"Wood?": "Cedar"}}),
        *tool("ExitPlanMode", {"plan": "Glue"}, f"{REFUSED} the user said:\nNo glue.", error=True),
        *tool("ExitPlanMode", {"plan": "Screws"}, "User has approved your plan."),
        *tool("Write", {"file_path": path, "content": CODE}),
        *tool("Edit", {"file_path": path, "old_string": "tare", "new_string": "empty"}),
        *tool("Bash", {"command": "cat > run.sh <<'EOF'\npython weigh.py\nEOF\nmv run.sh go.sh", "description": "Add"}),
        *tool("Bash", {"command": "pytest"}, "Exit code 1\n1 failed", error=True),
        {"type": "queue-operation", "operation": "enqueue", "content": "Use grams"},
        {"type": "queue-operation", "operation": "remove"},
        user("<command-name>/fix</command-name>\n<command-args>no ORM</command-args>"),
        user("[Request interrupted by user]"),
        reply("Done.", "m2"),
    )
    return lines({"type": "summary", "summary": "Scales", "leafUuid": uuid(1)}, *records) + '{"type": "us'


def _codex():
    added = "*** Add File: weigh.py\n" + "\n".join(f"+{line}" for line in CODE.splitlines())
    changed = "*** Update File: weigh.py\n@@\n-def weigh(hive):\n+def net(hive):\n*** Delete File: old.py"
    return lines(
        meta(git={"branch": "main", "repository_url": "git@example.org:kit/apiary.git"}),
        said("user", "<environment_context>bash</environment_context>"),
        said("user", "Weigh them"),
        event("user_message", message="Weigh them"),
        *call("apply_patch", patch(added)),
        *call("apply_patch", patch(changed)),
        *call("shell", {"command": ["bash", "-lc", "make test"], "workdir": "/srv"}, "Exit code: 2\nOutput:\nno rule"),
        event("agent_message", message="Done"),
        said("assistant", "Done"),
        event("user_message", message="# Context from my IDE setup:\n\n## My request for Codex:\nNow in grams"),
    )


def _gemini_cli():
    calls = [
        {"name": "write_file", "args": {"file_path": "weigh.py", "content": CODE}, "status": "success"},
        {"name": "write_file", "args": {"file_path": "b.py", "content": CODE}, "status": "cancelled"},
        {"name": "run_shell_command", "args": {"command": "make"}, "status": "error"},
    ]
    log = lines(
        {"sessionId": "g1", "projectHash": hashlib.sha256(b"/home/kit/apiary").hexdigest(), "startTime": second(0)},
        {"id": "0", "type": "user", "content": [{"text": "<session_context>files</session_context>"}]},
        {"id": "h", "type": "user", "content": [{"text": "<hook_context>Use grams</hook_context>"}]},
        {"id": "1", "type": "user", "content": "Weigh, expanded", "displayContent": "Weigh", "timestamp": second(1)},
        {"id": "2", "type": "gemini", "content": "Done", "toolCalls": calls},
        {"id": "3", "type": "info", "content": "Update ready"},
        {"id": "4", "type": "user", "content": "Undo it"},
        {"$rewindTo": "4"},
    )
    return {"g/projects.json": {"projects": {"/home/kit/apiary": "apiary"}}, "g/tmp/apiary/chats/session-1.jsonl": log}


def _copilot():
    response = [
        {"value": "In "},
        {"kind": "inlineReference", "inlineReference": {"path": "/c:/apiary/hive.py"}},
        {"kind": "thinking", "value": "Hm"},
        {"kind": "textEditGroup", "uri": {"path": "/c:/apiary/hive.py"}, "edits": []},
    ]
    requests = [
        {"requestId": "a", "message": {"text": "Where?"}, "timestamp": 1775556000000, "response": response},
        {"requestId": "b", "message": {"text": "Continue"}, "confirmation": "Continue"},
    ]
    log = lines(
        {"kind": 0, "v": {"sessionId": "v2", "requests": []}},
        {"kind": 2, "k": ["requests"], "v": requests},
        {"kind": 1, "k": ["customTitle"], "v": "Hives"},
    )
    return {
        "w/workspace.json": {"folder": "file:///c%3A/Users/kit/apiary"},
        "w/chatSessions/v1.json": {"sessionId": "v1", "requests": requests},
        "w/chatSessions/v2.jsonl": log,
    }


def _takeout():
    html = "<h2>Steps</h2><ol><li><p>Saw &amp; <b>sand</b></p></li><li>Oil <code>it</code></li></ol><pre>a\n b</pre>"
    html += "<table><tr><th>Wood</th><th>Years</th></tr><tr><td>Cedar</td><td>20</td></tr></table>"
    entries = [
        {"title": "Prompted next day", "time": "2026-04-08T10:00:00Z"},
        {"title": "Prompted linked", "time": second(9), "titleUrl": "https://gemini.google.com/app/abc123"},
        {"title": "Gave feedback: good", "time": second(8)},
        {"title": "Prompted How?", "time": second(5), "safeHtmlItem": [{"html": html}]},
    ]
    page = (
        '<html><body><div class="outer-cell mdl-cell"><div class="header-cell"><p>Gemini Apps<br></p></div>'
        f'<div class="content-cell mdl-cell">Prompted&nbsp;Why?<br>7 avr. 2026, 12:00:01 CEST<br>{html}<br></div>'
        "</div></body></html>"
    )
    return {"a.json": [{"header": "Gemini Apps", **entry} for entry in entries], "b.html": page}


def _slack():
    messages = [
        {"text": "joined", "subtype": "channel_join"},
        {"text": "<@U1> a &lt; b in <#C1|hives>, see <https://example.com/a|notes>"},
        {"text": "Which wood?", "thread_ts": "1775556000.000002"},
        {"text": "Cedar", "user": "U9", "thread_ts": "1775556000.000002"},
        {"text": "", "user": None, "bot_id": "B1", "username": "builds", "attachments": [{"fallback": "Passed"}]},
    ]
    day = [{"type": "message", "ts": f"1775556000.{n:06}", "user": "U1", **own} for n, own in enumerate(messages)]
    lists = {"users.json": [{"id": "U1", "real_name": "Kit"}], "channels.json": [{"id": "C1", "name": "hives"}]}
    return lists | {"hives/2026-04-07.json": day}


def _github():
    comments = [
        {"id": "IC_2", "author": {"login": "codecov"}, "body": "Coverage fell", "createdAt": second(2)},
        {"id": "IC_1", "author": {"login": "ada"}, "body": "Agreed", "createdAt": second(1)},
        {"id": "IC_3", "author": {"login": "ada"}, "body": "Spam", "isMinimized": True},
    ]
    url = "https://github.com/kit/apiary/pull/4"
    return {"title": "Use cedar", "body": "<!-- Say why -->It lasts.", "url": url, "comments": comments}


def _specstory():
    def use(name, body):
        summary = f"<summary>Tool use: **{name}**</summary>"
        return f'<tool-use data-tool-name="{name}"><details>\n{summary}\n{body}\n</details></tool-use>'

    sections = [
        ("User (2026-04-07 10:01:00Z)", "Which wood?"),
        ("Agent - sidechain (m)", "Subagent talk"),
        ("Agent", use("Bash", "Show it\n\n`cat old.md`\n\n```text\npine\n```")),
        ("Agent", use("Write", f"\n```py\n{CODE}```\n\n```text\nFile created successfully at: /a/weigh.py\n```")),
        ("Agent", use("AskUserQuestion", "**Paint?**\n\nOptions:\n- **Oil** - Soaks in\n\n**Answer:** Oil")),
        ("Agent", "<think>Pine?</think>\n\n---\n\nTool use: **read_file**\n\nRead file: a.py\n\n---\n\nCedar."),
    ]
    header = "<!-- Generated by SpecStory -->\n\n<!-- Claude Code Session s1 (2026-04-07 10:00:00Z) -->"
    return "\n\n".join([header, *(f"_**{who}**_\n\n{text}\n\n---" for who, text in sections)])


_AIDER = (
    "# aider chat started at 2026-04-07 10:00:00\n\n> Aider v1  \n\n#### /add weigh.py  \n> Added  \n\n"
    "#### /ask which unit  \n\nGrams.\n\n#### write it  \n#### small  \n\n"
    f"weigh.py\n```python\n<<<<<<< SEARCH\n=======\n{CODE}>>>>>>> REPLACE\n```\n\n> Applied edit to weigh.py  \n\n"
    "#### /run pytest  \n> ok  \n"
)
_TRANSCRIPTS = [
    f"Skip to content\nYou said:\nWhich wood?\nChatGPT said:\nThought for 11s\n{FENCED}\nSources\n",
    "Human: Which wood?\n\nAssistant: Cedar.\n```\nHuman: in code\n```",
    "# Wood\n\n## Prompt:\n2026/04/07 19:00:01 JST\n\nOil?\n\n## Response:\nLinseed.\n\n---\nPowered by [Exporter](x)",
    "---\ntitle: Paint\n---\n#### You:\nPaint?\n#### ChatGPT:\nWhite.",
    "## 👤 You\n\nRoof?\n\n---\n\n## 🤖 Gemini\n\nZinc.",
    "Host: db\nUser: root\nPort: 5432",
]
_ACCENTED = "User: Le rucher près de l'église a déjà trois reines, et ça coûte très cher.\nAssistant: Voilà une idée.\n"
_STUDIO = [
    {"role": "user", "text": "Which wood?"},
    {"role": "model", "text": "Hm", "isThought": True},
    {"role": "model", "parts": [{"text": "Cedar. "}, {"text": FENCED}]},
]


def _agents():
    asked = {"question": "Wood?", "choices": ["Oak"], "options": ["Oak"]}
    query = "<timestamp>Tuesday, Apr 7, 2026, 9:00 AM (UTC+1)</timestamp>\n<user_query>\nWeigh them.\n</user_query>"
    prompts = [("user.message", {"content": "Go", "source": source}) for source in (None, "skill-hives")]
    parts = [text("Go"), text("Be brief.", synthetic=True)]
    return {
        "agent-transcripts/1.jsonl": lines(
            cursor_line("user", query), cursor_line("assistant", f"{FENCED}\n[REDACTED]")
        ),
        "events.jsonl": lines(*copilot_events(*prompts, *copilot_tool("ask_user", asked, "User selected: Oak"))),
        "7/ui_messages.json": cline_entries(("say:text", "Go"), ("ask:followup", asked), ("say:user_feedback", "Oak")),
        "export.json": {
            "info": {"id": "ses_a", "title": "Hives"},
            "messages": [{"info": {"role": "user"}, "parts": parts}],
        },
    }


def chat_files():
    return {
        "demo": {f"{path.parent.name}/{path.name}": json.loads(path.read_bytes()) for path in DEMO},
        "claude_ai": {"conversations.json": _claude_ai()},
        "chatgpt": {"conversations.json": _chatgpt()},
        "claude_code": {"s1.jsonl": _claude_code()},
        "codex": {"rollout.jsonl": _codex()},
        "gemini_cli": _gemini_cli(),
        "ai_studio": {"Hive plans": {"chunkedPrompt": {"chunks": _STUDIO}}},
        "takeout": _takeout(),
        "copilot": _copilot(),
        "slack": _slack(),
        "github": {"pull.json": _github()},
        "specstory": {"chat.md": _specstory()},
        "aider": {"history.md": _AIDER},
        "transcript": {f"{n}.md": text for n, text in enumerate(_TRANSCRIPTS)},
        "agents": _agents(),
        "deepseek": {"conversations.json": [deepseek_chat((0, ("REQUEST", "Wood?")), (1, ("RESPONSE", FENCED)))]},
        "grok": {"export.json": {"conversations": [grok_chat((None, "human", "Wood?"), (1, "ASSISTANT", FENCED))]}},
        "meeting": {"teams.vtt": cues("<v Kit>Oak?</v>", "<v Ash>Yes.</v>"), "zoom.vtt": cues("Kit: Oak: yes.")},
        "encodings": {f"{name}.txt": _ACCENTED.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
        "packed": {"all.zip": {"bees/a.json": _chatgpt(), "wax/b.txt": _ACCENTED, "c.png": "x"}, "d.gz": _codex()},
    }


def repositories():
    """For each case, commits: a message and the files that it writes."""
    kept = {"DECISIONS.md": "decisions", "notes/Open Questions.md": "questions", "WORKLOG.md": "log"}
    kept |= {"CURRENT.md": "current", "REQUIREMENTS.md": "requirements", "CHANGELOG.md": "log"}
    return {
        "git": [(message, {f"src/{n % 2}.py": message}) for n, message in enumerate(MESSAGES[:4])],
        "documents": [
            ("Add the notes", {path: DOCUMENTS[name] for path, name in kept.items()}),
            ("Add records", {f"docs/adr/000{n + 1}-record.md": text for n, text in enumerate(ADRS)}),
            ("Import", {f"adr/{n}.md": f"# Record {n}\n\nIn May 202{n}, we chose grams." for n in range(3)}),
            ("Decide more", {"DECISIONS.md": DOCUMENTS["decisions"] + "\n## Ship weekly\nBuyers asked.\n"}),
        ],
    }
