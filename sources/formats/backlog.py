"""Finds where an agent read onrecord's backlog. It retells other chats there, so none of that is evidence."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ...knowledge.conversation import Activity, Turn
from ...text.echo import BACKLOG, BACKLOG_SKILL

Event = Turn | Activity

_CHANGES = ("write", "edit")
_COMMAND = re.compile(
    r"""(?:^|[;&|(] *)(?:'[^'\n]*|"[^"\n]*|[^\s'"]*)onrecord(?:\.exe)?['"]?(?: --home[ =](?:'[^']*'|"[^"]*"|\S+))?"""
    r" backlog(?! --?h(?:elp)?\b)(?!\S)",
    re.MULTILINE,
)
_BARE_REQUEST = 300  # characters of a prompt that is taken to ask for the reading and for nothing else


def backlog_work(turns: Mapping[str, Turn], activities: Mapping[str, Activity]) -> list[Event]:
    """Returns all from an agent's first backlog command until the user speaks, or it goes on to change files."""
    if not any(map(_is_backlog, activities.values())):
        return []
    after: dict[str | None, list[Activity]] = {}
    for activity in activities.values():
        after.setdefault(activity.turn_anchor if activity.turn_anchor in turns else None, []).append(activity)
    events = [*after.get(None, ()), *(one for turn in turns.values() for one in (turn, *after.get(turn.anchor, ())))]
    starts = [0, *(at for at, event in enumerate(events) if _is_prompt(event)), len(events)]
    return [event for start, stop in pairwise(starts) for event in _work_in(events[start:stop])]


def _work_in(exchange: Sequence[Event]) -> Sequence[Event]:
    if not (calls := [at for at, event in enumerate(exchange) if _is_backlog(event)]):
        return ()
    changes = [at for at, event in enumerate(exchange) if isinstance(event, Activity) and event.kind in _CHANGES]
    stop = next((at for at in changes if at > calls[-1]), len(exchange))
    # An answer may be written to a file just before it is handed back.
    other_work = stop < len(exchange) or (changes and changes[0] < calls[0] - 1)
    asks_more = isinstance(exchange[0], Turn) and len(exchange[0].text) > _BARE_REQUEST
    return exchange[calls[0] if other_work else int(asks_more) : stop]


def _is_backlog(event: Event) -> bool:
    if not isinstance(event, Activity):
        return False
    if event.kind != "command":  # an agent may load the skill, and leave the commands to its subagents
        return event.kind == "other" and event.target == BACKLOG_SKILL
    return ("backlog" in event.target and bool(_COMMAND.search(event.target))) or f"\n{BACKLOG}" in f"\n{event.output}"


def _is_prompt(event: Event) -> bool:
    return isinstance(event, Turn) and event.role == "user" and event.act in ("speech", "command")
