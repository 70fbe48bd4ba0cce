"""A conversation while it is being read."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ...knowledge.conversation import Act, Activity, Artefact, Conversation, Role, Skip, Turn
from ...knowledge.hashing import stand_in
from ...text.times import iso
from .. import limits
from ..git.repositories import repository_name
from ..reader import Found
from ..rebuilding import replies
from ..rebuilding.files import Files, Moment
from .backlog import backlog_work

T = TypeVar("T")

MACHINE_TEXT = "text that a program wrote in the user's name"
OTHER_BRANCH = "message that was edited, regenerated or withdrawn"
UNKNOWN_RECORD = "log record of an unknown type"
UNKNOWN_BLOCK = "content of an unknown type"
BACKLOG_WORK = "message or tool call of an agent that read the backlog"
NO_MESSAGES = "conversation with no messages"

_SURROGATE = re.compile("[\ud800-\udfff]")


class Draft:
    def __init__(self, source: str, *, has_tools: bool = False) -> None:
        self.source = source
        self.has_tools = has_tools
        self.turns: dict[str, Turn] = {}
        self.activities: dict[str, Activity] = {}
        self.files = Files()
        self.skipped: Counter[str] = Counter()
        self.last: str | None = None  # the turn that whatever happens next follows
        self.cwd: str | None = None
        self._uses: Counter[str] = Counter()
        self._times: list[str] = []  # the earliest and the latest
        self._output = 0

    def enter(self, cwd: str) -> None:
        """The first folder is the conversation's own; later ones only give meaning to relative paths."""
        self.cwd = cwd or self.cwd
        self.files.root = self.files.root or self.cwd

    def time(self, value: Any) -> str | None:
        if at := iso(value):
            self._times = [min([at, *self._times]), max([at, *self._times])]
        return at

    def moment(self, at: Any = None) -> Moment:
        return Moment(self.last, self.time(at), self.cwd)

    def unique(self, anchor: str) -> str:
        """Repeats are numbered from the top, so an anchor stays the same when the chat grows."""
        self._uses[anchor] += 1
        return anchor if self._uses[anchor] == 1 else f"{anchor}~{self._uses[anchor]}"

    def say(
        self, role: Role, text: str, anchor: str = "", at: Any = None, *, act: Act = "speech", author: str = ""
    ) -> str | None:
        """Adds a turn unless it is blank, and returns its anchor."""
        if not text or text.isspace():
            return None
        self.last = self.unique(anchor or stand_in(role, text))
        self.turns[self.last] = Turn(self.last, role, text, self.time(at), author or None, act)
        if role == "assistant" and act == "speech":
            replies.scan(text, self.files, self.moment(at), has_tools=self.has_tools)
        return self.last

    def say_more(self, anchor: str, text: str) -> None:
        turn = self.turns[anchor]
        self.turns[anchor] = replace(turn, text=f"{turn.text}\n\n{text}")
        replies.scan(text, self.files, Moment(anchor, turn.at, self.cwd), has_tools=self.has_tools)

    def ask(self, question: str, options: Iterable[tuple[str, str]], answer: str, anchor: str, at: Any) -> None:
        lines = [f"- {label}: {description}" if description else f"- {label}" for label, description in options]
        if self.say("assistant", "\n".join([question, *lines]), f"{anchor}-question", at, act="question"):
            self.say("user", answer, f"{anchor}-answer", at, act="answer")

    def amend(self, anchor: str, **changes: Any) -> None:
        if anchor in self.turns:
            self.turns[anchor] = replace(self.turns[anchor], **changes)

    def do(self, activity: Activity) -> None:
        """Adds or replaces an activity. Output past the limit is left out whole, since a cut could halve a secret."""
        self._output += len(activity.output or "")
        if activity.output and self._output > limits.COMMAND_OUTPUT:
            self._output -= len(activity.output)
            self.skipped["command output past the limit for one conversation"] += 1
            activity = replace(activity, output=None)
        self.activities[activity.anchor] = activity

    def finish(self, id: str, title: str = "", *, started: Any = None, updated: Any = None, **fields: Any) -> Found:
        """`fields` are those of `Conversation`; empty strings among them mean unknown."""
        artefacts = self._without_backlog_work(self.files.artefacts())
        yield from (Skip(reason, count=count) for reason, count in self.skipped.items() if count)
        if not (self.turns or self.activities or artefacts):
            yield Skip(NO_MESSAGES)
            return
        started, _ = self.time(started), self.time(updated)
        fields = {name: value for name, value in {"cwd": self.files.root, **fields}.items() if value != ""}
        if fields.get("cwd") or fields.get("remote"):
            fields["repository"] = repository_name(fields.get("cwd"), fields.get("remote"))
        conversation = Conversation(
            id or self.stand_in_id(started),
            self.source,
            title.strip() or self._first_line(),
            tuple(map(_encodable, self.turns.values())),
            tuple(map(_encodable, self.activities.values())),
            tuple(_encodable(replace(file, earlier=tuple(map(_mended, file.earlier)))) for file in artefacts),
            started_at=self._times[0] if self._times else None,
            updated_at=self._times[1] if self._times else None,
            **fields,
        )
        yield _encodable(conversation)

    def stand_in_id(self, started: str | None = None) -> str:
        """Made from the opening exchange, which is the same under any file name and when the chat has grown."""
        opening = list(self.turns.values())[:2]
        at = started or next((turn.at for turn in opening if turn.at), "")
        return f"{self.source}-{stand_in(' '.join(at), *(turn.text for turn in opening))}"

    def _without_backlog_work(self, artefacts: Sequence[Artefact]) -> Sequence[Artefact]:
        """Takes out an agent's reading of the backlog, and returns the files that were not made in it."""
        work = backlog_work(self.turns, self.activities)
        for event in work:
            del (self.turns if isinstance(event, Turn) else self.activities)[event.anchor]
        self.skipped[BACKLOG_WORK] += len(work)
        within = {event.anchor if isinstance(event, Turn) else event.turn_anchor for event in work}
        shared = {activity.turn_anchor for activity in self.activities.values() if activity.kind != "read"}
        for anchor, activity in self.activities.items():
            if activity.turn_anchor in within and activity.turn_anchor not in self.turns:
                self.activities[anchor] = replace(activity, turn_anchor=None)
        return [file for file in artefacts if file.turn_anchor not in within - shared]

    def _first_line(self) -> str:
        turns = self.turns.values()
        text = next((turn.text for turn in turns if turn.role == "user"), next((turn.text for turn in turns), ""))
        if "-----BEGIN" in text:  # a key's lines are known as secret only together
            text = text.partition("-----BEGIN")[0]
        lines = (line.strip().lstrip("# ") for line in text.split("\n", 20)[:20] if not line.startswith("<attachment"))
        return next(filter(None, lines), "Untitled")


def with_attachments(text: str, attachments: Iterable[tuple[str, str]]) -> str:
    """Attached text follows the words. It cannot close its own tag and so pass for speech."""
    blocks = [
        f'<attachment name="{html.escape(" ".join(name.split()), quote=False).replace(chr(34), chr(39))}">\n'
        f"{content.replace('</attachment>', '</attachment >')}\n</attachment>"
        for name, content in attachments
        if name or content
    ]
    return "\n\n".join(filter(None, [text, *blocks]))


def _mended(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def _encodable(value: T) -> T:
    """JSON can hold half of a surrogate pair, which UTF-8 cannot."""
    fields = ((name, getattr(value, name)) for name in value.__slots__)  # pyright: ignore[reportAttributeAccessIssue]
    mended = {name: new for name, old in fields if isinstance(old, str) and (new := _mended(old)) != old}
    return replace(value, **mended) if mended else value  # pyright: ignore[reportArgumentType]
