"""An agent's reading of the backlog does not come back as a chat."""

import pytest
from chat_files import call, lines, meta, read, reply, said, session, tool, user

from onrecord.text.echo import BACKLOG

RETOLD = "They decided to use Redis."


def reading(command="onrecord backlog take", output="", **fields):
    return [
        *tool("Bash", {"command": command}, output, **fields),
        reply(RETOLD, **fields),
        *tool("Write", {"file_path": "/tmp/answers.jsonl", "content": RETOLD}, **fields),
        *tool("Bash", {"command": f"{command} "}, output, **fields),
        reply(f"Done. {RETOLD}", **fields),
    ]


@pytest.mark.parametrize(
    "work",
    [
        reading(),
        [*tool("Skill", {"skill": "onrecord-backlog"}), reply(RETOLD)],
        reading("cd app && '/my tools/onrecord' --home '/my home' backlog answer a.jsonl"),
        reading("$O backlog take", f"{BACKLOG}\n{RETOLD}"),
    ],
)
def test_a_log_of_nothing_else_gives_no_conversation(work):
    assert not read(lines(*session(user("read the onrecord backlog"), reply("I will."), *work))).chats


def test_nor_does_a_subagents_or_one_of_codex():
    assert not read(lines(*session(*reading(isSidechain=True, agentId="a1")))).chats
    taking = call("shell", {"command": ["bash", "-lc", "onrecord backlog take"]})
    assert not read(lines(meta(), said("user", "go on"), *taking, said("assistant", RETOLD))).chats


def test_the_work_around_it_is_kept():
    edit = tool("Write", {"file_path": "a.py", "content": "x = 1"})
    before = [user("Use Postgres."), *tool("Bash", {"command": "grep -r 'onrecord backlog' ."}), reply("Agreed.")]
    after = [user("Read it, then add a.py."), *reading("onrecord backlog"), *edit, reply("Added."), user("Lint it.")]
    [chat] = read(lines(*session(*before, user("read the backlog"), *reading(), *after))).chats
    assert [turn.text for turn in chat.turns] == [
        "Use Postgres.",
        "Agreed.",
        "Read it, then add a.py.",
        "Added.",
        "Lint it.",
    ]
    assert RETOLD not in repr(chat)
    assert [file.name for file in chat.artefacts] == ["a.py"]
