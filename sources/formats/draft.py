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
from ..reader import CHANGED_FORMAT, Found
from ..rebuilding import replies
from ..rebuilding.files import Files, Moment
from . import envelopes, markup
from .backlog import backlog_work
from .values import holds_prose, mapping

T = TypeVar("T")

MACHINE_TEXT = "text that a program wrote in the user's name"
OTHER_BRANCH = "message that was edited, regenerated or withdrawn"
UNKNOWN_RECORD = "log record of an unknown type"
UNKNOWN_BLOCK = "content of an unknown type"
UNKNOWN_ENVELOPE = "text in an envelope of an unknown kind, so not taken for the user's words"
OBSERVED = "message of a memory plug-in that retells another session"
BACKLOG_WORK = "message or tool call of an agent that read the backlog"
NO_MESSAGES = "conversation with no messages"

_NOBODY_ANSWERED = re.compile(r"(?:The user|User) (?:is not available|is unavailable|did not (?:answer|respond))\b")
_TURNS_TO_A_LOSS = 10  # a file is suspect if it has no more turns than this for each that may have been lost
_SURROGATE = re.compile("[\ud800-\udfff]")


class Draft:
    def __init__(self, source: str, *, has_tools: bool = False, agent: bool = False) -> None:
        """An `agent`, as is any chat that `has_tools`, has a harness that may write in the user's name."""
        self.source = source
        self.has_tools = has_tools
        self.agent = agent or has_tools
        self.turns: dict[str, Turn] = {}
        self.activities: dict[str, Activity] = {}
        self.files = Files()
        self.skipped: Counter[str] = Counter()
        self.last: str | None = None  # the turn that whatever happens next follows
        self.cwd: str | None = None
        self.open_questions: dict[str, str] = {}  # those that await an answer, each with its turn
        self._withheld: list[str] = []
        self._withdrawn: list[str] = []
        self._logged: list[Turn] = []  # the turns as the source has them, with their envelopes and markup
        self.observer = False  # it is a memory plug-in's log, so nothing in it is kept
        self._examined = self._unread = 0  # unknown records and blocks; those with words in them
        self._uses: Counter[str] = Counter()
        self._times: list[str] = []  # the earliest and the latest
        self._output = 0

    def enter(self, cwd: str) -> None:
        """The first folder is the conversation's own; later ones only give meaning to relative paths."""
        self.cwd = cwd or self.cwd
        self.observer |= not self.turns and cwd.replace("\\", "/").endswith("claude-mem/observer-sessions")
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
        self,
        role: Role,
        text: str,
        anchor: str = "",
        at: Any = None,
        *,
        act: Act = "speech",
        author: str = "",
        typed: bool = False,
        known_as: tuple[str, str | None] | None = None,
    ) -> str | None:
        """Adds a turn without its envelopes and markup, unless it is then blank, and returns its anchor.

        `typed` is for a prompt that the log says came from the keyboard, so that whatever is in it is the person's.
        `known_as` is the text and the time that ids are made from, where a reader has since come to read them better.
        """
        if not text or text.isspace():
            return None
        anchor = self.unique(anchor or stand_in(role, known_as[0] if known_as else text))
        turn = Turn(anchor, role, text, self.time(at), author or None, act)
        self.observer |= not (self.turns or typed) and envelopes.is_observer(text, scripted=act == "automated")
        self._logged.append(replace(turn, text=known_as[0], at=known_as[1]) if known_as else turn)
        if self.observer:
            self.withhold(turn.anchor, reason=OBSERVED)
            return None
        if not (words := self._words(turn, typed)):
            self.withhold(turn.anchor, reason=None)
            return None
        self.last = turn.anchor
        self.turns[self.last] = turn if words == text else replace(turn, text=words)
        if role == "assistant" and act == "speech":
            replies.scan(words, self.files, self.moment(at), has_tools=self.has_tools)
        return self.last

    def say_more(self, anchor: str, text: str) -> None:
        turn, text = self.turns[anchor], markup.without_markup(text)
        self.turns[anchor] = replace(turn, text=f"{turn.text}\n\n{text}" if text else turn.text)
        replies.scan(text, self.files, Moment(anchor, turn.at, self.cwd), has_tools=self.has_tools)

    def ask(self, question: str, options: Iterable[tuple[str, str]], answer: str, anchor: str, at: Any) -> None:
        if self._question(question, options, anchor, at):
            self.say("user", answer, f"{anchor}-answer", at, act="answer")

    def pose(self, question: str, options: Iterable[tuple[str, str]], anchor: str, at: Any) -> None:
        """Adds a question that a later message may answer, unless it is open already."""
        if (question := question.strip()) and question not in self.open_questions:
            self.open_questions[question] = self._question(question, options, anchor, at) or ""

    def posed_under(self, anchor: str) -> str:
        return next((text for text, turn in self.open_questions.items() if turn == f"{anchor}-question"), "")

    def answer(self, question: str, answer: str, anchor: str, at: Any) -> None:
        """An answer belongs to the last question before it, so one that others have followed is moved down."""
        self.pose(question, (), anchor, at)
        if not answer.strip():
            return
        asked = self.open_questions.pop(question.strip(), "")
        latest = next((turn for turn in reversed(self.turns.values()) if turn.act in ("question", "answer")), None)
        if asked in self.turns and latest and latest.anchor != asked:
            self.turns[asked] = self.turns.pop(asked)
        self.say("user", answer, anchor, at, act="answer" if asked in self.turns else "speech")

    def withhold(self, anchor: str, at: Any = None, *, reason: str | None = MACHINE_TEXT) -> None:
        """Leaves out a message that is nobody's speech. A home that holds it as a turn drops it."""
        self.time(at)
        self._remove(anchor)
        self._withheld.append(anchor)
        if reason:
            self.skipped[reason] += 1

    def withdraw(self, anchor: str) -> None:
        """Leaves out a message that was edited or rolled back. A home that holds it marks it as abandoned."""
        self._remove(anchor)
        self._withdrawn.append(anchor)
        self.skipped[OTHER_BRANCH] += 1

    def not_understood(self, value: Any, reason: str = UNKNOWN_RECORD) -> None:
        self.skipped[reason] += 1
        self._examined += 1
        self._unread += holds_prose(value)

    def expect(self, message: Any, *keys: str) -> None:
        """Counts a message that has none of the keys under which its words should be."""
        if not any(key in mapping(message) for key in keys):
            self.not_understood(None, UNKNOWN_BLOCK)
            self._unread += 1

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
        if self._seems_changed():
            yield Skip(f"the {self.source} {CHANGED_FORMAT}", warning=True)
        withheld = tuple(anchor for anchor in self._withheld if anchor and anchor not in self.turns)
        withdrawn = tuple(anchor for anchor in self._withdrawn if anchor not in self.turns)
        if not (self.turns or self.activities or artefacts):
            yield Skip(NO_MESSAGES)
            if not (withheld or withdrawn):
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
            withheld=withheld,
            withdrawn=withdrawn,
            **fields,
        )
        yield _encodable(conversation)

    def stand_in_id(self, started: str | None = None) -> str:
        """Made from the opening exchange, which is the same under any file name and when the chat has grown."""
        opening = self.opening()
        at = started or next((turn.at for turn in opening if turn.at), "")
        return f"{self.source}-{stand_in(' '.join(at), *(turn.text for turn in opening))}"

    def opening(self) -> list[Turn]:
        """Returns the first two turns as they were logged, so that an id stays when more is known to be markup."""
        logged = {*self.turns, *self._withheld}
        return [turn for turn in self._logged if turn.anchor in logged][:2]

    def _words(self, turn: Turn, typed: bool) -> str:
        if turn.role == "assistant":
            words = turn.text if turn.act == "automated" else markup.without_markup(turn.text)
            self.skipped["reply that holds nothing but markup"] += not words
            return words
        if turn.act == "answer" and _NOBODY_ANSWERED.match(turn.text):
            opened = envelopes.Opened("")
        elif turn.author or turn.act != "speech":  # no harness stands between people who write to each other
            return turn.text
        elif typed:
            opened = envelopes.Opened(envelopes.without_image_notes(turn.text).strip())
        else:
            opened = envelopes.opened(turn.text, agent=self.agent)
        self.skipped[UNKNOWN_ENVELOPE] += opened.unknown
        self.skipped[MACHINE_TEXT] += not (opened.words or opened.unknown)
        return opened.words

    def _question(self, question: str, options: Iterable[tuple[str, str]], anchor: str, at: Any) -> str | None:
        lines = [f"- {label}: {description}" if description else f"- {label}" for label, description in options]
        return self.say("assistant", "\n".join([question, *lines]), f"{anchor}-question", at, act="question")

    def _remove(self, anchor: str) -> None:
        if self.turns.pop(anchor, None):
            self.last = next(reversed(self.turns), None) if self.last == anchor else self.last
            self.open_questions = {text: turn for text, turn in self.open_questions.items() if turn != anchor}

    def _seems_changed(self) -> bool:
        """New kinds of bookkeeping are normal. Unread words are not, nor is a chat in which one side is silent."""
        unknown = self.skipped[UNKNOWN_RECORD] + self.skipped[UNKNOWN_BLOCK]
        sides = {"user" if turn.act == "automated" else turn.role for turn in self.turns.values()}
        if self._unread:
            return self._unread * _TURNS_TO_A_LOSS >= len(self.turns)
        if unknown - self._examined > len(self.turns) + len(self.activities):
            return True
        unheard = unknown + self.skipped[UNKNOWN_ENVELOPE]
        return len(sides) == 1 and 1 < len(self.turns) <= unheard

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
