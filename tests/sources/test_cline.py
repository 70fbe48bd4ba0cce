"""Cline's and Roo's tasks, in the panel's file and in the model's, and Cline's command line."""

import pytest
from agent_files import START, cline_entries, text
from chat_files import read, read_path, save

from onrecord.knowledge.versions import merge

TASK = f"saoudrizwan.claude-dev/tasks/{START}"
CONTEXT = text("<environment_details>\n# Current Working Directory (/home/kit/apiary) Files\n</environment_details>")


def panel(*entries):
    return read(cline_entries(*entries), f"{TASK}/ui_messages.json")


def test_the_panels_file_gives_questions_answers_and_files():
    edit = "------- SEARCH\nx = 1\n=======\nx = 2\n+++++++ REPLACE"
    save("saoudrizwan.claude-dev/state/taskHistory.json", [{"id": str(START), "cwdOnTaskInitialization": "/k/bees"}])
    reading = panel(
        ("say:text", "Go"),
        ("say:reasoning", "Hm."),
        ("say:text", "Look", {"partial": True}),
        ("ask:followup", {"question": "Wood?", "options": ["Oak"], "selected": "Oak"}),
        ("ask:followup", {"question": "Size?", "suggest": [{"answer": "Small"}]}),
        ("say:user_feedback", "Large"),
        ("say:tool", {"tool": "newFileCreated", "path": "a.py", "content": "x = 1\n"}),
        ("ask:tool", {"tool": "editedExistingFile", "path": "a.py", "content": edit}),
        ("ask:tool", {"tool": "newFileCreated", "path": "b.py", "content": "y"}),
        ("say:user_feedback", "Not there."),
        ("say:user_feedback_diff", {"tool": "editedExistingFile", "path": "c.py", "diff": "+z"}),
        ("say:completion_result", "Done"),
        ("ask:completion_result", "Done"),
    )
    assert reading.acts == [
        ("speech", "Go"),
        ("question", "Wood?\n- Oak"),
        ("answer", "Oak"),
        ("question", "Size?\n- Small"),
        ("answer", "Large"),
        ("speech", "Not there."),
        ("speech", "Done"),
    ]
    assert (reading.contents, reading.chat.cwd, reading.chat.id) == ({"a.py": "x = 2\n"}, "/k/bees", str(START))


def test_a_task_that_a_model_started_has_no_prompt_of_the_persons():
    handover = "1. Current Work: scales\n2. Key Technical Concepts: grams\n3. Pending Tasks: use tabs"
    assert panel(("say:text", handover), ("say:text", "Done")).said == [("assistant", "Done")]
    save(f"{TASK}/history_item.json", {"id": "child", "parentTaskId": "p", "workspace": "/k/bees"})
    reading = panel(("say:text", "Use tabs."), ("say:text", "Done"), ("say:user_feedback", "Thanks"))
    assert reading.said == [("assistant", "Done"), ("user", "Thanks")]
    assert (reading.chat.source, reading.chat.parent_id) == ("roo", "p")


def test_the_models_file_gives_typed_words_only_and_fills_in_for_a_damaged_panel():
    question = (
        '<ask_followup_question>\n<question>Wood?</question>\n<options>["Oak"]</options>\n</ask_followup_question>'
    )
    done = {"type": "tool_use", "id": "t", "name": "attempt_completion", "input": {"result": "Done"}}
    feedback = "The user has provided feedback on the results.\n<feedback>\nLarger.\n</feedback>"
    contents = [
        [text("<task>\nGo\n</task>"), CONTEXT],
        "<thinking>Hm.</thinking>Reading.\n<read_file>\n<path>a.xml</path>\n</read_file>",
        [text("[read_file for 'a.xml'] Result:"), text("<feedback>Use tabs.</feedback>"), CONTEXT],
        question,
        [text("[ask_followup_question for 'Wood?'] Result:"), text("<answer>\nOak\n</answer>")],
        [done],
        [{"type": "tool_result", "tool_use_id": "t", "content": feedback}],
    ]
    history = [{"role": ("user", "assistant")[n % 2], "content": content} for n, content in enumerate(contents)]
    told = read(history, f"{TASK}/api_conversation_history.json").chat
    assert [turn.text for turn in told.turns] == ["Go", "Reading.", "Wood?\n- Oak", "Oak", "Done", "Larger."]
    assert told.cwd == "/home/kit/apiary"
    cut = panel(("say:text", "Go"), ("say:text", "Reading it.")).chat
    assert cut.id == told.id
    assert merge(told, cut).turns == (*cut.turns, *told.turns[2:])


@pytest.mark.parametrize(("interactive", "typed"), [(True, ["Go", "Oak"]), (False, [])])
def test_the_command_lines_session(interactive, typed):
    uses = [
        {"type": "tool_use", "id": "q", "name": "ask_question", "input": {"question": "Wood?", "options": ["Oak"]}},
        {"type": "tool_use", "id": "e", "name": "editor", "input": {"path": "a.py", "new_text": "x"}},
    ]
    messages = [
        {"role": "user", "content": [text('<user_input mode="act"><mode_notice>Act.</mode_notice>Go</user_input>')]},
        {"role": "user", "content": [text("Keep working.")], "metadata": {"userRunSpan": 0}},
        {"role": "user", "content": [text("The user chose pine.")], "metadata": {"kind": "compaction_summary"}},
        {"role": "assistant", "content": uses},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "q", "content": "Oak"}]},
    ]
    save("sessions/s/s.messages.json", {"agent": "lead", "sessionId": "s", "messages": messages})
    save("sessions/s/s.json", {"session_id": "s", "interactive": interactive, "cwd": "/k/bees"})
    reading = read_path("sessions")
    assert [words for role, words in reading.said if role == "user"] == typed
    assert (reading.contents, reading.chat.cwd) == ({"a.py": "x"}, "/k/bees")
