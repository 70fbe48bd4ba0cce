"""Any field of the agents' and the newer sites' files may be missing or of another type."""

from copy import deepcopy

import pytest
from agent_files import (
    cline_entries,
    copilot_events,
    copilot_tool,
    cursor_line,
    deepseek_chat,
    grok_chat,
    opencode_tool,
    text,
)

from onrecord.knowledge import registry
from onrecord.knowledge.conversation import Conversation
from onrecord.sources.reader import Origin

ASKED = {"question": "Wood?", "questions": [{"id": "q", "question": "Wood?", "options": [{"id": "a", "label": "Oak"}]}]}
USES = [{"type": "tool_use", "id": "t", "name": name, "input": ASKED} for name in ("ask_question", "run_commands")]
RESULT = {"type": "tool_result", "tool_use_id": "t", "content": "Oak"}
MESSAGES = [
    {"role": "user", "content": [text("<task>Go</task>")], "ts": 1},
    {"role": "assistant", "content": USES},
    {"role": "user", "content": [RESULT]},
]
PARTS = [text("Go"), opencode_tool("question", ASKED, metadata={"answers": [["Oak"]]})]
SAMPLES = {
    "cursor_transcript": [cursor_line("user", "<user_query>Go</user_query>"), cursor_line("assistant", "Done", *USES)],
    "copilot_cli": copilot_events(
        ("user.message", {"content": "Go", "attachments": [{"path": "a"}]}),
        *copilot_tool("ask_user", {"requestedSchema": {"properties": {"a": {"enum": ["x"]}}}}, "User responded: a=x"),
    ),
    "opencode_json": {
        "info": {"id": "ses_a", "revert": {"messageID": "m", "partID": "p"}, "permission": [{}]},
        "messages": [{"info": {"role": "user", "time": {"created": 1}}, "parts": PARTS}, {"type": "user", "text": "a"}],
    },
    "cline": cline_entries(("say:text", "Go"), ("ask:followup", ASKED), ("say:user_feedback", "Oak"), ("ask:tool", {})),
    "cline_history": MESSAGES,
    "cline_cli": {"agent": "lead", "sessionId": "s", "messages": MESSAGES},
    "deepseek": deepseek_chat((0, ("REQUEST", "Go")), (1, ("RESPONSE", "Done"))),
    "grok": grok_chat((None, "human", "Go"), (1, "assistant", "Done")),
}


def places(value, way=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        if way or isinstance(value, dict):  # a log's reader is given objects only
            yield (*way, key)
        yield from places(value[key], (*way, key))


@pytest.mark.parametrize("name", SAMPLES)
def test_no_field_of_another_type_breaks_a_reader(name):
    def chats(content):
        found = registry.load("readers", name).read(content, Origin("input", "input"))
        return [one for one in found if isinstance(one, Conversation)]

    assert chats(SAMPLES[name])[0].turns[0].text.startswith("Go")
    for *way, key in places(SAMPLES[name]):
        for odd in (None, 7, "odd", [[]], {"a": None}):
            holder = content = deepcopy(SAMPLES[name])
            for step in way:
                holder = holder[step]
            holder[key] = odd
            assert all(isinstance(turn.text, str) and chat.id for chat in chats(content) for turn in chat.turns)
