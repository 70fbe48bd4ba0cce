"""Cursor's database and its transcripts."""

from functools import reduce
from itertools import permutations

import pytest
from agent_files import CHAT, START, bubble, cursor_line, cursor_rows, cursor_tool, database
from chat_files import lines, read, read_path, save

from onrecord.knowledge.versions import merge

STORE = "Cursor/User/globalStorage/state.vscdb"
FOLDER = f".cursor/projects/home-kit-bee-scale/agent-transcripts/{CHAT}"
BUILD = (
    "Weighing\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit the plan file itself."
)


def stored(*bubbles, **fields):
    return read_path(database(STORE, cursorDiskKV=cursor_rows(*bubbles, **fields)))


def query(words, clock="11:00 AM"):
    return cursor_line(
        "user", f"<timestamp>Tuesday, Apr 7, 2026, {clock} (UTC+1)</timestamp>\n<user_query>\n{words}\n</user_query>"
    )


def test_questions_plans_and_edits_are_read_and_cursors_own_prompts_are_not():
    question = {"id": "q", "prompt": "Wood?", "options": [{"id": "a", "label": "Oak"}, {"id": "b", "label": "Cedar"}]}
    answers = {"answers": [{"questionId": "q", "selectedOptionIds": ["b"], "freeformText": "It lasts."}]}
    reading = stored(
        bubble(1, "Weigh the hives."),
        bubble(2, thinking={"text": "Hm."}),
        cursor_tool("ask_question", {"questions": [question]}, answers),
        cursor_tool("create_plan", {"plan": "Use grams."}),
        bubble(1, BUILD),
        cursor_tool("write", {"relativeWorkspacePath": "a.py", "contents": "x = 1"}),
        cursor_tool("write", {"relativeWorkspacePath": "b.py", "contents": "y"}, userDecision="rejected"),
        bubble(1, "Always use tabs, says a background task.", isSimulatedMsg=True),
        bubble(9, "Of a new kind"),
    )
    assert reading.acts == [
        ("speech", "Weigh the hives."),
        ("question", "Wood?\n- Oak\n- Cedar"),
        ("answer", "Cedar\nIt lasts."),
        ("approved_plan", "Use grams."),
    ]
    assert reading.contents == {"a.py": "x = 1"}
    assert any("unknown type" in skip.reason for skip in reading.skips)


def test_a_subagents_chat_and_a_message_that_is_no_longer_shown_are_no_speech():
    child = cursor_rows(
        bubble(1, "Use tabs."), cursor_tool("grep", {}), id="c", subagentInfo={"parentComposerId": CHAT}
    )
    database(STORE, cursorDiskKV=[*cursor_rows(bubble(1, "Go"), bubble(1, "Withdrawn")), *child])
    reading = stored(bubble(1, "Go"))
    assert reading.said == [("user", "Go")]
    assert [chat.parent_id for chat in reading.chats if chat.id == "c"] == [CHAT]


def test_an_old_chat_is_inline_and_its_folder_is_in_its_workspaces_list():
    listing = {"key": "composer.composerData", "value": {"allComposers": [{"composerId": "old"}]}}
    database("Cursor/User/workspaceStorage/0f/state.vscdb", ItemTable=[listing])
    save("Cursor/User/workspaceStorage/0f/workspace.json", {"folder": "file:///c%3A/bee%20scale"})
    old = {"key": "composerData:old", "value": {"conversation": [bubble(1, "Go"), bubble(2, "Done")]}}
    chat = read_path(database(STORE, cursorDiskKV=[old])).chat
    assert ([turn.text for turn in chat.turns], chat.cwd, chat.started_at) == (["Go", "Done"], "c:/bee scale", None)


def test_a_damaged_row_costs_only_itself_and_the_warning_names_the_file():
    rows = [
        *cursor_rows(bubble(1, "Go"), '{"type": 2, "te', bubble(2, "Done")),
        {"key": "composerData:x", "value": "{"},
    ]
    reading = read_path(path := database(STORE, cursorDiskKV=rows))
    assert (reading.said, reading.chat.whole) == ([("user", "Go"), ("assistant", "Done")], False)
    assert [skip.subject for skip in reading.skips if "damaged" in skip.reason] == [str(path.resolve())] * 2


def test_a_transcript_gives_only_the_query_and_is_dated_by_its_tag():
    write = {"type": "tool_use", "name": "Write", "input": {"path": "/home/kit/bee-scale/a.py", "contents": "x"}}
    log = lines(
        query("Weigh the hives."),
        cursor_line("assistant", "On it.\n\n[REDACTED]", write),
        {"type": "turn_ended"},
        cursor_line("user", "<attached_files>\n<user_query>Use tabs.</user_query>\n</attached_files>"),
        query("Briefly inform the user about the task result."),
    )
    save(f"{FOLDER}/{CHAT}.jsonl", log)
    save(f"{FOLDER}/subagents/child.jsonl", lines(query("Use spaces."), cursor_line("assistant", "Yes.")))
    save(".cursor/projects/home-kit-bee-scale/agent-tools/1.txt", "User: Use pine.\n\nAssistant: Yes.")
    reading = read_path(".cursor/projects")
    assert reading.said == [("user", "Weigh the hives."), ("assistant", "On it.")]
    chat = reading.chat
    assert (chat.id, chat.started_at, chat.cwd) == (CHAT, "2026-04-07T10:00:00Z", "/home/kit/bee-scale")


def test_a_transcripts_folder_is_found_on_the_disk(tmp_path):
    (folder := tmp_path.resolve() / "bee-scale" / "my_app").mkdir(parents=True)
    name = "-".join(folder.parts).replace("_", "-").replace(":\\", "").strip("/-")
    assert read(lines(query("Go")), f"{name}/agent-transcripts/1.jsonl").chat.cwd == str(folder)


def test_the_older_text_transcript_is_read_without_thinking_and_tools():
    reply = "[Thinking] Hm.\n  More.\nLooking.\n[Tool call] Shell\n  command: ls\n[Tool result] Shell\n  a.py\n\nDone."
    reading = read(f"user:\n<user_query>\nGo\n</user_query>\n\nassistant:\n{reply}\n", f"{FOLDER}.txt")
    assert reading.said == [("user", "Go"), ("assistant", "Looking."), ("assistant", "Done.")]
    assert [activity.target for activity in reading.chat.activities] == ["ls"]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_chat_in_both_stores_is_told_once_in_any_order(order):
    told = [query("Go"), cursor_line("assistant", "Done, in short."), query("More", "11:05 AM")]
    versions = [
        stored(bubble(1, "Go"), bubble(2, "Done.")).chat,
        read(lines(*told), f"{FOLDER}/{CHAT}.jsonl").chat,
        stored(bubble(1, "Go"), bubble(2, "Done."), bubble(1, "More"), lastUpdatedAt=START + 400_000).chat,
    ]
    assert [turn.text for turn in merge(*versions[:2]).turns] == ["Go", "Done.", "More"]
    assert reduce(merge, (versions[n] for n in order)).turns == versions[2].turns


def test_a_transcript_does_not_bring_back_what_was_rolled_back():
    kept = stored(bubble(1, "Go"), lastUpdatedAt=START + 900_000).chat
    told = read(lines(query("Go"), query("Burn it", "11:05 AM")), f"{FOLDER}/{CHAT}.jsonl").chat
    assert [turn.text for turn in merge(kept, told).turns] == ["Go"]
