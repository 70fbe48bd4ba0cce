"""Sequences of commands that solved something: a failing command passed after them, or the chat says so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ....knowledge.conversation import Conversation
from ....text.errors import error_line
from .commands import Command
from .mishaps import is_routine, is_slip, may_repair

_MOST_STEPS = 8
_ERROR = re.compile(r"(?i)error|fatal|fail|denied|refused|cannot|can't|not found|no such|unable|invalid")
_WORKED = re.compile(
    r"(?i)\W*(?:(?:ok|okay|great|perfect|thanks|thank you|yes|nice)\W+)*(?:(?:that|this|it) (?:worked|works|did it"
    r"|(?:fixed|solved) it)|(?:fixed|solved|resolved|worked)[.!,]|(?:it['’]?s |it is )?(?:working|works) (?:now|again))"
)
_FIXED = re.compile(r"(?i)\W*(?:fixed|resolved|solved)\b|[^.\n]{0,80}\b(?:is|are) (?:now )?(?:back up|working again)")
_DOUBT = re.compile(r"(?i)\b(?:but|not|still|except|however)\b|n['’]t\b|\?")


@dataclass(frozen=True, slots=True)
class Runbook:
    steps: tuple[Command, ...]
    problem: str | None


def find_runbooks(conversation: Conversation, commands: Sequence[Command]) -> list[Runbook]:
    telling = [command for command in commands if not command.trivial]
    runbooks: list[Runbook] = []
    for runbook in (*_repairs([c for c in commands if c.outcome != "proposed"]), *_confirmed(conversation, telling)):
        if not any(step in other.steps for other in runbooks for step in runbook.steps):
            runbooks.append(runbook)
    return runbooks


def _repairs(commands: Sequence[Command]) -> Iterator[Runbook]:
    """If a file was edited on the way, the edit was the cure, and the commands alone would repair nothing."""
    for position, failed in enumerate(commands):
        problem = error_line(failed.output or "") if failed.outcome == "error" else None
        if not problem or is_slip(failed, problem):
            continue
        between: list[Command] = []
        for later in commands[position + 1 : position + 3 * _MOST_STEPS]:
            if later.edits != failed.edits or len(between) > _MOST_STEPS - 2:
                break
            if later.attempt == failed.attempt:
                # Behind a pipe the exit status says nothing, so the output has to be clean.
                passed = later.outcome == "ok" and not (later.masked and _ERROR.search(later.output or ""))
                if passed and _is_cure(between):
                    yield Runbook((failed, *between, later), problem[:200])
                if passed or not between:
                    break
            elif later.outcome == "ok" and not later.trivial and (later.topic or may_repair(later)):
                between.append(later)


def _confirmed(conversation: Conversation, commands: Sequence[Command]) -> Iterator[Runbook]:
    """What was run or proposed between two turns of the user's, when the exchange ends with the matter fixed."""
    turns = conversation.turns
    asked = [number for number, turn in enumerate(turns) if turn.role == "user"]
    for reply, group in groupby(commands, key=lambda c: next((n for n in asked if n > c.turn), len(turns))):
        steps = list(group)
        ran = [step for step in steps if step.outcome == "ok"]
        worked = reply < len(turns) and _says(_WORKED, turns[reply].text)
        fixed = ran and reply - 1 > ran[-1].turn and _says(_FIXED, turns[reply - 1].text)
        steps = ran or [step for step in steps if step.outcome == "proposed"]
        sequence = 2 <= len(steps) <= _MOST_STEPS and steps[0].edits == steps[-1].edits
        if (worked or fixed) and sequence and _is_cure(steps) and any(step.topic for step in steps):
            yield Runbook(tuple(steps), None)


def _is_cure(steps: Sequence[Command]) -> bool:
    """Something changed, and not by what anybody would try first, nor by a command that edits the project's code."""
    editing = re.compile(
        r"sed -i|perl -\w*i|<<|\b(?:go)?fmt\b|apply_patch|git (?:stash|checkout|rebase|merge|fetch|pull)"
    )
    changing = [step for step in steps if step.step.effect == "writes" or (step.topic and step.step.effect != "reads")]
    if all(map(is_routine, changing)) or any(step.agents_own for step in steps):
        return False
    return not any(editing.search(step.text) and not step.topic for step in steps)


def _says(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.match(text)) and not _DOUBT.search(text[:200])
