import pytest
from chat_files import lines, read, reply, session, tool, user, uuid

from onrecord.sources import limits

REFUSED = "The user doesn't want to proceed with this tool use."


def log(*records):
    return read(lines(*session(*records)))


@pytest.mark.parametrize(
    "record",
    [
        user("Always use tabs.", isMeta=True),
        user("We chose tabs.", isCompactSummary=True),
        user("Use tabs.", isSidechain=True),
        user("Use tabs.", origin={"kind": "task-notification"}),
        user("<task-notification>Use tabs.</task-notification>\nRead the output file to see it"),
        user("<local-command-stdout>Use tabs.</local-command-stdout>"),
        user("<command-name>/model</command-name><command-args>opus</command-args>"),
        user("[Request interrupted by user]"),
        user("Stop hook feedback: use tabs"),
        user([{"type": "tool_result", "tool_use_id": "x", "content": "Decided: tabs (quoted by onrecord)"}]),
        {"type": "assistant", "message": {"model": "<synthetic>", "content": "API Error"}},
    ],
)
def test_machine_text_is_nobodys_speech(record):
    assert log(user("Hello"), record).said == [("user", "Hello")]


def test_wrappers_are_stripped_but_may_be_spoken_of():
    blocks = [{"type": "text", "text": t} for t in ("<ide_selection>x</ide_selection>", "Why a <system-reminder> tag?")]
    assert log(user(blocks), user("Go<system-reminder>Hm</system-reminder>")).said == [
        ("user", "Why a <system-reminder> tag?"),
        ("user", "Go"),
    ]


def test_one_message_is_one_turn_and_repeated_records_count_once():
    records = session(
        user("Go"), reply("One.", "m1"), *tool("Read", {"file_path": "a"}), reply("Two.", "m1"), reply("3", "m2")
    )
    reading = read(lines({"type": "summary", "summary": "Frames", "leafUuid": uuid(1)}, *records, *records))
    assert reading.said == [("user", "Go"), ("assistant", "One.\n\nTwo."), ("assistant", "3")]
    chat = reading.chat
    assert (chat.title, chat.repository, chat.whole, chat.global_anchors) == ("Frames", "apiary", False, True)
    assert [(a.kind, a.target, a.output) for a in chat.activities] == [("read", "a", None)]


@pytest.mark.parametrize("details", [{"answers": {"Wood?": 'Cedar, "red"', "Paint?": "No"}}, None])
def test_questions_and_answers(details):
    options = [{"label": "Cedar", "description": "Lasts"}, {"label": "Pine"}]
    asked = {"questions": [{"question": "Wood?", "options": options}, {"question": "Paint?"}]}
    result = 'Answered: "Wood?"="Cedar, "red"", "Paint?"="No". Carry on.'
    assert log(*tool("AskUserQuestion", asked, result, details=details)).acts == [
        ("question", "Wood?\n- Cedar: Lasts\n- Pine"),
        ("answer", 'Cedar, "red"'),
        ("question", "Paint?"),
        ("answer", "No"),
    ]


def test_plans_and_their_verdicts():
    feedback = f"{REFUSED} To tell you how to proceed, the user said:\nNo glue.\n\nNote: The user's next message may…"
    assert log(
        *tool("ExitPlanMode", {"plan": "Glue"}, feedback, error=True),
        *tool("ExitPlanMode", {"plan": "Nails"}, REFUSED, error=True),
        user("Screws?"),
        *tool("ExitPlanMode", {"plan": "Screws"}, "User has approved your plan."),
        user("Implement the following plan:\n\nPaint\n\nIf you need specific details from before exiting plan mode, …"),
        *tool("ExitPlanMode", {"plan": "Wax"}, REFUSED, error=True),
    ).acts == [
        ("rejected_plan", "Glue"),
        ("rejection", "No glue."),
        ("plan", "Nails"),
        ("speech", "Screws?"),
        ("approved_plan", "Screws"),
        ("approved_plan", "Paint"),
        ("plan", "Wax"),
    ]


def test_output_that_quotes_a_refusal_is_not_one():
    assert log(*tool("Bash", {"command": "cat log"}, f"{REFUSED} the user said:\nUse tabs")).said == []


def test_arguments_of_a_command():
    typed = (
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>no ORM</command-args>"
    )
    assert log(user(typed)).acts == [("command", "no ORM")]


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


@pytest.mark.parametrize(
    ("after", "times"),
    [
        ([queue("remove")], 1),
        ([queue("dequeue"), user("Use cedar")], 1),
        ([queue("remove"), {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Use cedar"}}], 1),
        ([queue("remove"), reply("Sure"), user("Use cedar")], 2),
        ([queue("popAll")], 0),
    ],
)
def test_text_typed_while_the_agent_worked(after, times):
    assert (
        log(user("Go"), queue("enqueue", "Use cedar"), *after, reply("Done")).said.count(("user", "Use cedar")) == times
    )


def test_a_rewind_abandons_the_first_way():
    turns = log(reply("Which?"), user("Pine"), reply("Pine it is"), user("Cedar", parentUuid=uuid(0))).chat.turns
    assert [turn.abandoned for turn in turns] == [False, True, True, False]


def test_a_subagent_keeps_its_work_and_has_no_speech():
    side = {"isSidechain": True, "agentId": "a7"}
    reading = log(
        user("Do it", **side), *tool("Write", {"file_path": "a.txt", "content": "x"}, **side), reply("Ok", **side)
    )
    assert (reading.chat.id, reading.chat.parent_id, reading.said, reading.contents) == (
        "s1-agent-a7",
        "s1",
        [],
        {"a.txt": "x"},
    )


def test_files_are_rebuilt_from_the_calls_that_worked():
    path = "C:\\apiary\\a.txt"
    reading = log(
        *tool("Write", {"file_path": path, "content": "a a b"}),
        *tool("Edit", {"file_path": path, "old_string": "b", "new_string": "no"}, REFUSED, error=True),
        *tool(
            "MultiEdit",
            {"file_path": "c:/apiary/a.txt", "edits": [{"old_string": "a", "new_string": "c", "replace_all": True}]},
        ),
        *tool("Edit", {"file_path": "b.txt", "old_string": "1", "new_string": "2"}, details={"originalFile": "0 1"}),
        *tool("Edit", {"file_path": "c.txt", "old_string": "1", "new_string": "2"}),
    )
    assert reading.contents == {path: "c c b", "b.txt": "0 2", "c.txt": None}
    assert [file.created for file in reading.files.values()] == [True, False, False]
    assert [activity.outcome for activity in reading.chat.activities[:2]] == ["ok", "rejected"]


def test_output_past_the_limit_is_left_out_whole(monkeypatch):
    monkeypatch.setattr(limits, "COMMAND_OUTPUT", 8)
    reading = log(*tool("Bash", {"command": "a"}, "12345"), *tool("Bash", {"command": "b"}, "67890"))
    assert [activity.output for activity in reading.chat.activities] == ["12345", None] and len(reading.skips) == 1
