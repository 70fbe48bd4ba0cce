"""opencode's database in both versions, its older files and its export."""

from agent_files import START, database, opencode_rows, opencode_tool, text
from chat_files import read, read_path, save, zipped

from onrecord.sources import intake

GO, DONE = ("user", text("Go")), ("assistant", text("Done"))
SAID = [("user", "Go"), ("assistant", "Done")]
SESSION = {"id": "ses_a", "projectID": "p", "directory": "/home/kit/apiary", "title": "Hives"}


def stored(*messages, **fields):
    return read_path(database("opencode.db", **opencode_rows(*messages, **fields)))


def test_answers_and_refusals_are_the_persons_and_the_harnesss_parts_are_not():
    asked = {"questions": [{"question": "Wood?", "options": [{"label": "Oak", "description": "Heavy"}]}]}
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Not there."
    reading = stored(
        ({"role": "user", "summary": {"diffs": []}}, text("Go"), text("Use tabs.", synthetic=True)),
        ("user", text("Pruned three outputs.", ignored=True)),
        (
            "assistant",
            opencode_tool("question", asked, metadata={"answers": [["Oak"]]}),
            opencode_tool("write", {"filePath": "a.py", "content": "x"}),
            opencode_tool("write", {"filePath": "b.py", "content": "y"}, status="error", error=refusal),
            {"type": "hologram"},
        ),
        ({"role": "assistant", "summary": True}, text("The user chose pine.")),
    )
    expected = [("speech", "Go"), ("question", "Wood?\n- Oak: Heavy"), ("answer", "Oak"), ("rejection", "Not there.")]
    assert (reading.acts, reading.contents, reading.chat.repository) == (expected, {"a.py": "x"}, "apiary")
    assert any("unknown type" in skip.reason for skip in reading.skips)


def test_a_subagent_or_a_script_is_not_the_user():
    assert stored(GO, DONE, parent_id="ses_0").said == []
    scripted = stored(GO, DONE, permission=[{"permission": "question", "action": "deny"}])
    assert scripted.said == [("assistant", "Go"), ("assistant", "Done")]


def test_what_was_undone_is_left_out():
    assert stored(GO, DONE, ("user", text("Burn it")), DONE, revert={"messageID": "ses_a_2"}).said == SAID


def test_a_fork_has_the_anchors_of_the_messages_that_it_copied():
    stored(GO, DONE)
    first, fork = stored(GO, DONE, ("user", text("More")), id="ses_b").chats
    assert (fork.turns[:2], fork.global_anchors) == (first.turns, True)


def test_version_2_outranks_the_frozen_rows_of_the_same_session():
    frozen = stored(GO).chat
    stored(GO, DONE, id="ses_old")
    entries = [
        ("user", {"text": "Go"}),
        ("synthetic", {"text": "Use tabs."}),
        ("assistant", {"content": [text("Done")]}),
    ]
    rows = [
        {"id": f"m{9 - n}", "session_id": "ses_a", "type": kind, "seq": n, "time_created": START + n, "data": data}
        for n, (kind, data) in enumerate(entries)
    ]
    path = database("opencode.db", session_v2=[{"id": "ses_a", "title": "Renamed"}], session_message=rows[::-1])
    chats = {chat.id: chat for chat in read_path(path).chats}
    assert [(turn.role, turn.text) for turn in chats["ses_a"].turns] == SAID
    assert (chats["ses_a"].turns[0], chats["ses_a"].title, len(chats)) == (frozen.turns[0], "Renamed", 2)


def test_the_older_files_are_put_together_and_a_new_message_changes_the_session():
    def write(n, role, part):
        save(f"storage/message/ses_a/msg_{n}.json", {"id": f"msg_{n}", "role": role, "time": {"created": START + n}})
        save(f"storage/part/msg_{n}/prt_1.json", part)

    session = intake.Input(save("storage/session/p/ses_a.json", SESSION).resolve(), "file")
    write(1, *GO)
    before = intake.stamp(session)
    write(2, *DONE)
    reading = read_path("storage")
    assert (reading.said, reading.warnings, intake.stamp(session) != before) == (SAID, [], True)
    assert "unpacked" in read(zipped({"storage/session/p/ses_a.json": SESSION})).warnings[0]


def test_an_export_is_read():
    messages = [{"info": {"id": role, "role": role}, "parts": [part]} for role, part in (GO, DONE)]
    assert read({"info": SESSION, "messages": messages}).said == SAID
