"""`onrecord agents hook`: answers one call from an agent. The agent waits, so each moment imports only its own."""

import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from itertools import pairwise
from pathlib import Path

from ...text.echo import BACKLOG_SKILL
from .calls import Call
from .table import AGENTS, Agent


def main(words: Sequence[str]) -> int:
    """Takes `AGENT MOMENT` and options. Whatever goes wrong, it prints nothing and returns 0."""
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            options = dict(pairwise(words))
            reply = _reply(words[0], words[1], options.get("--home"), options.get("--project"))
        if reply:
            print(json.dumps(reply), flush=True)  # in ASCII, which no shell's code page can spoil
    except Exception:
        if os.environ.get("ONRECORD_DEBUG"):
            raise
    return 0


def _reply(name: str, moment: str, given_home: str | None, project: str | None) -> dict[str, object] | None:
    from ...knowledge.places import home_path

    agent = AGENTS[name]
    event = next(event for known, event in agent.events.items() if known == moment)
    call = Call(json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace")))
    home = home_path(given_home)
    # Hooks may come with a clone. They start no home for somebody who never ran onrecord.
    if not (home / "store.duckdb").exists() or (name == "claude" and call.is_from_a_guest):
        return None
    text = _text(agent, moment, call, home, project)
    return agent.reply(event, call.sent, text, moment == "check") if text else None


def _text(agent: Agent, moment: str, call: Call, home: Path, project: str | None) -> str:
    if moment == "end":
        from .background import start_run

        folder = Path(os.environ.get(agent.root_variable) or call.folder)
        start_run(home, folder, call.transcript if agent.logs_are_read else "", project)
    elif moment == "check":
        from .blocking import objection

        return objection(home, call)
    elif moment == "start" and not call.is_resumed:  # a resumed conversation still has what it was told
        from ...search.context.asking import opening

        return opening(home, folder=call.folder, project=project, conversation=call.conversation)
    elif (moment == "prompt" and call.prompt and BACKLOG_SKILL not in call.prompt) or (moment == "edit" and call.edits):
        from ...search.context.asking import context_for

        prompt = call.prompt if moment == "prompt" else ""
        paths = list(dict.fromkeys(path for path, _ in call.edits))
        return context_for(
            home, prompt, folder=call.folder, project=project, paths=paths, conversation=call.conversation
        )
    return ""
