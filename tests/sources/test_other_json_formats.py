"""Gemini in its three forms, Copilot, Slack and GitHub."""

import hashlib
import json

import pytest
from chat_files import lines, read, read_path, save, second, zipped

from onrecord.sources.formats import local_times

HEADER = {"sessionId": "g1", "projectHash": hashlib.sha256(b"/home/kit/apiary").hexdigest()}


def gemini(id, kind, content, **fields):
    return {"id": id, "type": kind, "content": content, **fields}


def test_a_gemini_log_is_replayed():
    write = {"name": "write_file", "args": {"file_path": "a.txt", "content": "x"}, "status": "success"}
    refused = {"name": "write_file", "args": {"file_path": "b.txt", "content": "x"}, "status": "cancelled"}
    log = lines(
        HEADER,
        gemini("0", "user", [{"text": "<session_context>files</session_context>"}]),
        gemini("1", "user", "Go, expanded", displayContent="Go"),
        gemini("2", "gemini", "Do"),
        gemini("2", "gemini", "Done", toolCalls=[write, refused]),
        gemini("3", "info", "Update ready"),
        gemini("4", "user", "Burn it"),
        {"$rewindTo": "4"},
    )
    save(".gemini/projects.json", {"projects": {"/home/kit/boats": "boats", "/home/kit/apiary": "apiary"}})
    reading = read(log, ".gemini/tmp/apiary/chats/session-1.jsonl")
    assert reading.said == [("user", "Go"), ("assistant", "Done")]
    assert (reading.contents, reading.chat.repository) == ({"a.txt": "x"}, "apiary")


def test_ai_studio_leaves_out_thoughts():
    chunks = [
        {"role": "user", "text": "Go"},
        {"role": "model", "text": "Hm", "isThought": True},
        {"role": "model", "parts": [{"text": "Do"}, {"text": "ne"}]},
    ]
    reading = read({"chunkedPrompt": {"chunks": chunks, "pendingInputs": [{"text": "unsent"}]}}, "Hive plans")
    assert (reading.said, reading.chat.title) == ([("user", "Go"), ("assistant", "Done")], "Hive plans")


def activity(title, at, html=None, **fields):
    return {"header": "Gemini Apps", "title": title, "time": at, "safeHtmlItem": html and [{"html": html}], **fields}


def test_takeout_groups_by_link_or_by_pause():
    reading = read(
        [
            activity("Prompted next day", "2026-04-08T10:00:00Z"),
            activity("Prompted linked", second(9), titleUrl="https://gemini.google.com/app/abc123"),
            activity("Gave feedback: good", second(8)),
            activity(
                "Prompted and?", second(5), "<ol><li><p>Saw &amp; <b>sand</b></p></li><li>Run</li></ol><pre>a\n b</pre>"
            ),
            activity("Prompted first", second(1)),
        ]
    )
    assert [[turn.text for turn in chat.turns] for chat in reading.chats] == [
        ["first", "and?", "1. Saw & sand\n2. Run\n\n```\na\n b\n```"],
        ["next day"],
        ["linked"],
    ]
    assert ["inferred" in chat.id for chat in reading.chats] == [True, True, False]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<table><tr><th>a_b</th></tr><tr><td><i>2*3</i></td></tr></table>", "| a_b |\n| --- |\n| 2*3 |"),
        ("https://example.org/hives", "https://example.org/hives"),
        ("<div>" * 2000 + "deep", "deep"),
    ],
    ids=["table", "address", "deep"],
)
def test_a_takeout_reply_becomes_markdown(html, text):
    assert read([activity("Prompted Go", second(1), html)]).said[1] == ("assistant", text)


def test_takeout_in_another_language():
    entries = [
        activity("Feedback gegeben", second(2)),
        activity("Eingegebener Prompt: Welches Holz?", second(1), "Zeder"),
    ]
    assert read(entries).said == [("user", "Welches Holz?"), ("assistant", "Zeder")]


def test_takeout_html_equals_its_json():
    page = (
        '<html><body><div class="outer-cell mdl-cell"><div class="header-cell"><p>Gemini Apps<br></p></div>'
        '<div class="content-cell mdl-cell">Prompted&nbsp;Why at<br>2026-01-01 03:00:00?<br>'
        "Apr 7, 2026, 3:30:01\u202fPM GMT+5:30<br><p>Cron.</p><br></div>"
        '<div class="content-cell"><b>Products:</b> Gemini Apps</div></div></body></html>'
    )
    assert (
        read(page).chats
        == read([activity("Prompted Why at\n2026-01-01 03:00:00?", second(1), "<p>Cron.</p>")]).chats
        != []
    )


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("07.04.2026, 12:00:01 MESZ", second(1)),
        ("7 avr. 2026, 12:00:01 CEST", second(1)),
        ("2026/04/07 19:00:01 JST", second(1)),
        ("4/7/2026, 3:00:01 AM PDT", second(1)),
        ("07/04/2026, 10:00:01", None),
        ("31.02.2026 10:00", None),
    ],
)
def test_local_times(text, at):
    assert local_times.parse(text) == at


def test_a_copilot_log_is_replayed():
    reference = {"kind": "inlineReference", "inlineReference": {"path": "/c:/apiary/hive.py"}}
    log = lines(
        {"kind": 0, "v": {"sessionId": "v1", "requests": []}},
        {
            "kind": 2,
            "k": ["requests"],
            "v": [{"requestId": "a", "message": {"text": "Where?"}, "response": [{"value": "…"}]}],
        },
        {
            "kind": 2,
            "k": ["requests", 0, "response"],
            "i": 0,
            "v": [{"value": "In "}, reference, {"kind": "thinking", "value": "Hm"}],
        },
        {
            "kind": 2,
            "k": ["requests"],
            "v": [{"requestId": "b", "message": {"text": "Continue"}, "confirmation": "Continue"}],
        },
        {"kind": 1, "k": ["customTitle"], "v": "Hives"},
        {"kind": 1, "k": ["requests", 9, "x"], "v": 1},
    )
    save("w/workspace.json", {"folder": "file:///c%3A/Users/kit/apiary"})
    reading = read(log, "w/chatSessions/v1.jsonl")
    assert reading.said == [("user", "Where?"), ("assistant", "In `hive.py`")]
    assert (reading.chat.title, reading.chat.cwd) == ("Hives", "c:/Users/kit/apiary")


def slack(n, text, **fields):
    return {"type": "message", "ts": f"1775556000.{n:06}", "user": "U1", "text": text, **fields}


SLACK = {
    "users.json": [{"id": "U1", "real_name": "Kit"}],
    "channels.json": [{"id": "C1", "name": "ruches-été"}],
    "ruches-été/2026-04-07.json": [
        slack(1, "joined", subtype="channel_join"),
        slack(2, "<@U1> a &lt; b, see <https://example.com/a|notes>"),
        slack(3, "Which wood?", thread_ts="1775556000.000003"),
        slack(4, "", user=None, bot_id="B1", username="builds", attachments=[{"fallback": "Passed"}]),
    ],
    "ruches-été/2026-04-08.json": [slack(5, "Cedar", user="U9", thread_ts="1775556000.000003")],
}


def test_slack_threads_span_days_in_a_folder_or_a_zip():
    for name, content in SLACK.items():
        save(f"export/{name}", content)
    chats = read_path("export").chats
    assert [[(turn.author, turn.role, turn.text) for turn in chat.turns] for chat in chats] == [
        [("Kit", "user", "@Kit a < b, see notes (https://example.com/a)"), ("builds", "assistant", "Passed")],
        [("Kit", "user", "Which wood?"), ("U9", "user", "Cedar")],
    ]
    data = bytearray(zipped({f"top/{name}": content for name, content in SLACK.items()}))
    assert read(bytes(data)).chats == chats
    for magic, offset in ((b"PK\x03\x04", 7), (b"PK\x01\x02", 9)):  # clear the flag that says names are UTF-8
        for at in (n for n in range(len(data)) if data[n : n + 4] == magic):
            data[at + offset] &= ~8
    assert read(bytes(data)).chats == chats


def test_github_comments_join_their_issue_in_either_shape():
    url = "https://github.com/kit/apiary/pull/4"
    comments = [
        {"id": "IC_2", "author": {"login": "codecov"}, "body": "Coverage fell", "createdAt": second(2)},
        {"id": "IC_1", "author": {"login": "ada"}, "body": "Agreed", "createdAt": second(1)},
        {"id": "IC_3", "author": {"login": "ada"}, "body": "Spam", "isMinimized": True},
    ]
    pull = read({"title": "Use cedar", "body": "<!-- Say why -->It lasts.", "url": url, "comments": comments})
    assert pull.acts == [("speech", "Use cedar\n\nIt lasts."), ("speech", "Agreed"), ("automated", "Coverage fell")]
    page = json.dumps([{"node_id": "IC_1", "user": {"login": "ada"}, "body": "a[0][1]", "html_url": f"{url}#c"}])
    alone = read(page + "[]").chat
    assert (alone.id, alone.turns[0].anchor, alone.repository) == (pull.chat.id, "IC_1", "apiary")


@pytest.mark.parametrize("wrapping", ["```json\n{}\n```\n", "// saved by hand\n{}"])
def test_a_named_file_may_have_a_fence_or_a_comment_around_its_json(wrapping):
    day = [{"type": "message", "ts": "1775556000.000001", "user": "U1", "text": "Cedar"}]
    save("hives/2026-04-07.json", wrapping.format(json.dumps(day)))
    assert read_path("hives/2026-04-07.json").said == [("user", "Cedar")]
