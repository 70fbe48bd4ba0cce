import json

import pytest
from chat_files import call, event, lines, meta, patch, read, said, uuid

CONTEXT = said("user", "<environment_context>\n<cwd>/home/kit/apiary</cwd>\n</environment_context>")
EXCHANGE = [("user", "Go"), ("assistant", "Done")]


def typed(text):
    return event("user_message", message=text)


def completed(kind, text):
    return event("item_completed", item={"type": kind, "content": [{"type": "Text", "text": text}]})


@pytest.mark.parametrize(
    "records",
    [
        [meta(), CONTEXT, said("user", "Go"), said("assistant", "Done")],
        [
            meta(),
            said("user", "Injected"),
            said("user", "Go"),
            typed("Go"),
            event("agent_message", message="Done"),
            said("assistant", "Done"),
        ],
        [
            meta(),
            completed("UserMessage", "Go"),
            said("user", "Go"),
            said("assistant", "Done"),
            completed("AgentMessage", "Done"),
        ],
        [{"id": "r1", "timestamp": "2025-06-01T10:00:00Z"}, {"record_type": "state"}]
        + [record["payload"] for record in (CONTEXT, said("user", "Go"), said("assistant", "Done"))],
        [meta(), typed("# Context from my IDE setup:\n\n## My request for Codex:\nGo"), said("assistant", "Done")],
    ],
    ids=["items", "events", "completed", "bare", "ide"],
)
def test_every_generation_gives_each_message_once(records):
    reading = read(lines(*records))
    assert (reading.said, reading.chat.id, reading.chat.repository) == (EXCHANGE, "r1", "apiary")


def test_words_said_twice_are_two_turns():
    assert len(read(lines(meta(), *[said("user", "Go"), typed("Go")] * 2)).said) == 2


def test_a_forks_copies_have_their_originals_anchors():
    history = [typed("Go"), said("assistant", "Done")]
    parent = read(lines(meta(), *history, typed("Paint it"), typed("yes"))).chat
    fork = read(lines(meta("r2", forked_from_id="r1"), meta(), *history, typed("Wax it"), typed("yes"))).chat
    other = read(lines(meta("r3"), *history)).chat
    anchors = {turn.anchor for turn in parent.turns}
    assert [turn.anchor in anchors for turn in (*fork.turns, *other.turns)] == [True, True] + [False] * 4
    assert (fork.id, fork.parent_id, fork.global_anchors) == ("r2", "r1", True)


def test_a_subagent_keeps_only_its_own_work():
    id = "019d0000-0002-7000-8000-000000000000"
    chat = read(
        lines(
            meta(id, forked_from_id="r1", source={"subagent": {}}),
            event("task_started", turn_id=id.replace("0002", "0001")),
            *call("shell", {"command": ["bash", "-lc", "make parent"]}),
            event("task_started", turn_id=id.replace("0002", "0003")),
            typed("Review it"),
            *call("shell", {"command": ["bash", "-lc", "make own"]}),
        )
    ).chat
    assert (chat.turns, [activity.target for activity in chat.activities], chat.parent_id) == ((), ["make own"], "r1")


def test_a_scripted_prompt_is_not_the_users():
    assert read(lines(meta(source="exec"), typed("Use tabs"))).acts == [("automated", "Use tabs")]


def test_a_rollback_withdraws_turns():
    exchanges = [typed("Go"), said("assistant", "Done"), typed("Burn it"), said("assistant", "Burnt")]
    reading = read(lines(meta(), *exchanges, event("thread_rolled_back", num_turns=1)))
    assert reading.said == EXCHANGE and reading.chat.whole


def test_questions_and_plans():
    asked = {"questions": [{"id": "w", "question": "Wood?", "options": [{"label": "Cedar", "description": "Lasts"}]}]}
    answered = json.dumps({"answers": {"w": {"answers": ["Cedar"]}}})
    plan = [
        event("item_completed", item={"type": "Plan", "text": "Saw"}),
        said("assistant", "<proposed_plan>Saw</proposed_plan>"),
    ]
    assert read(lines(meta(), *call("request_user_input", asked, answered), *plan)).acts == [
        ("question", "Wood?\n- Cedar: Lasts"),
        ("answer", "Cedar"),
        ("plan", "Saw"),
    ]


def test_a_long_command_gets_the_outcome_that_comes_later():
    started = call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\none\n")
    ended = call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\ntwo\n")
    (activity,) = read(lines(meta(), *started, *ended)).chat.activities
    assert (activity.target, activity.outcome, activity.output) == ("make", "error", "one\ntwo\n")


def test_patches_in_every_wrapping():
    changes = {"/home/kit/apiary/b.py": {"type": "update", "unified_diff": "@@ -4,1 +4,1 @@\n-    x = 2\n+    x = 3\n"}}
    reading = read(
        lines(
            meta(),
            *call("apply_patch", patch("*** Add File: a.py\n+def f():\n+    x = 1\n+def g():\n+    x = 1")),
            *call(
                "shell",
                {"command": ["apply_patch", patch("*** Update File: a.py\n@@ def g():\n-    x = 1\n+    x = 2")]},
            ),
            *call("apply_patch", patch("*** Delete File: a.py"), "apply_patch verification failed: no"),
            *call(
                "shell",
                {"command": "apply_patch <<'P'\n" + patch("*** Update File: a.py\n*** Move to: b.py\n@@\n+g()")},
            ),
            event("item_completed", item={"type": "FileChange", "id": uuid(1), "changes": changes}),
        )
    )
    moved = reading.files["/home/kit/apiary/b.py"]
    assert (moved.content, moved.exact) == ("def f():\n    x = 1\ndef g():\n    x = 3\ng()\n", True)
    assert reading.files["a.py"].deleted
    assert [activity.kind for activity in reading.chat.activities] == ["write", "edit", "delete", "edit", "edit"]
