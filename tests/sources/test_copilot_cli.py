"""Copilot CLI's event logs."""

import pytest
from agent_files import CHAT, copilot_events, copilot_tool
from chat_files import lines, read, read_path, save

from onrecord.knowledge.versions import merge

GO, DONE = ("user.message", {"content": "Go"}), ("assistant.message", {"content": "Done"})
ASKED = {"question": "Wood?", "choices": ["Oak", "Cedar"]}


def log(*events, **start):
    return read(lines(*copilot_events(*events, **start)))


def test_only_what_the_person_typed_is_theirs():
    events = copilot_events(
        ("user.message", {"content": "Go", "transformedContent": "Go, with context"}),
        ("user.message", {"content": "Use tabs.", "source": "schedule-1"}),
        ("user.message", {"content": "Go on.", "isAutopilotContinuation": True}),
        ("user.message", {"content": "Use spaces."}, {"agentId": "a"}),
        ("assistant.message", {"content": "Found it.", "parentToolCallId": "c"}),
        ("assistant.hologram", {}),
        DONE,
    )
    save(f"session-state/{CHAT}/events.jsonl", lines(*events[:3]) + '{"type": "user.mess\n' + lines(*events))
    save(f"session-state/{CHAT}/files/paste.txt", "User: Use pine.\n\nAssistant: Yes.")
    reading = read_path("session-state")
    assert (reading.said, reading.chat.id) == ([("user", "Go"), ("assistant", "Done")], CHAT)
    assert ["damaged" in reason for reason in reading.warnings] == [True]
    assert any("unknown type" in skip.reason for skip in reading.skips)


@pytest.mark.parametrize(
    ("output", "actor", "answers"),
    [
        ("User selected: Oak", "human_response", ["Oak"]),
        ("User responded: Neither.", "unknown", ["Neither."]),
        ("User skipped question", "human_response", []),
        ("User selected: Oak", "host_automation", []),
        ("The user is not available to respond. Work autonomously.", "unknown", []),
    ],
)
def test_a_question_has_an_answer_only_if_a_person_gave_it(output, actor, answers):
    reading = log(*copilot_tool("ask_user", ASKED, output, between=[("human_response.recorded", {"actor": actor})]))
    assert reading.acts == [("question", "Wood?\n- Oak\n- Cedar"), *(("answer", answer) for answer in answers)]


def test_a_form_gives_a_question_for_each_field():
    fields = {"wood": {"title": "Wood?", "enum": ["Oak"]}, "size": {"title": "Size?"}}
    form = {"message": "Choose.", "requestedSchema": {"properties": fields}}
    reading = log(*copilot_tool("ask_user", form, "User responded: wood=Oak, size=small, or so"))
    assert [text for _, text in reading.acts] == ["Choose.\nWood?\n- Oak", "Oak", "Size?", "small, or so"]


def test_plans_refusals_and_files():
    reading = log(
        *copilot_tool("exit_plan_mode", {"summary": "Pounds."}, "Plan not approved. User feedback:\nMetric, please."),
        *copilot_tool("exit_plan_mode", {"summary": "Grams."}, "Plan approved! Exited plan mode."),
        *copilot_tool("create", {"path": "a.py", "file_text": "x"}, "Created"),
        *copilot_tool("create", {"path": "b.py"}, "The user rejected this tool call. User feedback: No.", False),
        *copilot_tool("bash", {"command": "cat f"}, "The user rejected this tool call. User feedback: Use tabs."),
    )
    plans = [("rejected_plan", "Pounds."), ("rejection", "Metric, please."), ("approved_plan", "Grams.")]
    assert (reading.acts, reading.contents) == ([*plans, ("rejection", "No.")], {"a.py": "x"})


def test_a_scripted_prompt_is_the_assistants_and_a_later_typed_one_is_not():
    unattended = ("system.message", {"content": "You are running in non-interactive mode."})
    reading = log(GO, unattended, DONE, GO, ("system.message", {"content": "Be brief."}))
    assert [role for role, _ in reading.said] == ["assistant", "assistant", "user"]


@pytest.mark.parametrize(
    ("tool", "prompts", "role"), [("bash", 1, "assistant"), ("bash", 2, "user"), ("ask_user", 1, "user")]
)
def test_the_only_prompt_of_a_session_that_can_ask_nobody_is_a_programs(tool, prompts, role):
    reading = log(("system.message", {"content": f"Use {tool}. " * 2000}), *[GO] * prompts)
    assert reading.said == [(role, "Go")] * prompts


def test_vs_codes_log_of_a_chat_does_not_double_it():
    request = {"requestId": "r", "message": {"text": "Go"}, "response": [{"value": "Done"}]}
    session = read({"sessionId": CHAT, "responderUsername": "c", "requests": [request]}).chat
    assert merge(log(GO, DONE, vscodeVersion="1.110").chat, session).turns == session.turns
