"""The one type that flows from every reader through redaction into the store.

A commit, a decision record, a pull request and a Slack thread are conversations too. Times are strings made by
`knowledge.times.iso`, so they sort as text.
"""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Literal

Role = Literal["user", "assistant"]

Act = Literal[
    "speech",
    "question",  # assistant: a question asked through a tool, its options as a list below it
    "answer",  # user: the answer given to the `question` turn just before it
    "plan",  # assistant: a plan put up for approval, with no verdict recorded, or dismissed with no words
    "approved_plan",  # assistant: a plan that the person approved with a button, which leaves no words of theirs
    "rejected_plan",  # assistant: a plan that the person sent back with words, which follow as a `rejection`
    "rejection",  # user: what the person typed when refusing a tool call
    "command",  # user: the arguments of a slash command
    "automated",  # assistant: a bot's commit or comment, or a script's prompt
    "notice",  # assistant: a program's text that an earlier reader took for speech, which nothing may quote
]

# Sources that are not dialogue. Any other value of `Conversation.source` names a chat format.
COMMIT = "git"
DOCUMENT = "document"
CORRECTION = "correction"
HOST = "host"  # what a script printed there. Its turns are the assistant's, by the author "host NAME"

UNASSIGNED = "unassigned"
IMPORTED = "imported"  # the `parent_id` of a chat that opens with a copy of another tool's, which it does not name
JOINED = "joined: "  # starts the reason for a log that is filed under another name than its folder's, on evidence


@dataclass(frozen=True, slots=True)
class Turn:
    """Something that a person or an assistant said. Attached text follows the words, inside `<attachment>` tags."""

    anchor: str  # the source's message id or a stable stand-in; unique within the conversation
    role: Role
    text: str
    at: str | None = None
    author: str | None = None
    act: Act = "speech"
    abandoned: bool = False  # stored once, but missing from a later version of the conversation


@dataclass(frozen=True, slots=True)
class Activity:
    """A tool call, or a file changed by a commit. It is kept beside the turns and is nobody's speech."""

    anchor: str  # the call's id or a stable stand-in; unique within the conversation
    kind: Literal["command", "write", "edit", "delete", "read", "other"]
    target: str  # the command line, the path, or a short summary of the call's input
    turn_anchor: str | None = None  # the turn that it follows
    at: str | None = None
    tool: str | None = None
    purpose: str | None = None  # the description that the agent gave the call
    outcome: Literal["ok", "error", "rejected"] | None = None
    output: str | None = None  # whole until redaction, then cut to its two ends
    cwd: str | None = None


@dataclass(frozen=True, slots=True)
class Artefact:
    """A file made in a chat, rebuilt to its last version."""

    name: str  # the path or title as the chat gave it; unique within the conversation
    origin: Literal["artifact", "canvas", "tool", "patch", "code_block", "mention"]
    content: str | None  # None when the chat only mentions the file, or never shows the whole of it
    turn_anchor: str | None = None
    at: str | None = None
    created: bool = True  # False when the chat changed a file that was there before
    deleted: bool = False  # the chat removed it again
    exact: bool = True  # False when an edit could not be applied, so that `content` lacks it
    earlier: tuple[str, ...] = ()  # earlier versions: their text from a reader, their keyed hashes once redacted
    digest: str | None = None  # set by redaction: the keyed hash of the true, newline-normalised content


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str  # the source's own id where it has one; a commit's full hash
    source: str
    title: str
    turns: tuple[Turn, ...]
    activities: tuple[Activity, ...] = ()
    artefacts: tuple[Artefact, ...] = ()
    started_at: str | None = None
    updated_at: str | None = None  # decides which of two versions is the later one
    whole: bool = True  # False for a log or a slice, where a missing turn does not mean that it was abandoned
    global_anchors: bool = False  # a turn with the same anchor in another conversation is a copy of it
    parent_id: str | None = None  # the conversation that it was forked or spawned from
    repository: str | None = None  # the name of the repository that it was held in or belongs to
    cwd: str | None = None
    remote: str | None = None
    branch: str | None = None
    url: str | None = None  # the commit, pull request or chat on the web
    collection: str | None = None  # the source's own grouping: a ChatGPT project id, a Slack channel
    account: str | None = None
    project: str = UNASSIGNED  # set by the store, never by a reader
    # Not stored: the anchors of messages that are no turns here, but that an earlier reading may have left in a home.
    withheld: tuple[str, ...] = field(default=(), compare=False)  # nobody's speech: notices, if stored
    withdrawn: tuple[str, ...] = field(default=(), compare=False)  # edited or rolled back, so they are abandoned

    @property
    def size(self) -> int:
        """Roughly the bytes that it takes in memory."""
        files = sum(len(artefact.content or "") for artefact in self.artefacts)
        return sum(len(turn.text) + 200 for turn in self.turns) + 1000 * len(self.activities) + files

    def without(self, anchors: Container[str | None]) -> "Conversation":
        """Returns it without these turns, and without the tool calls and files that go with them."""
        return replace(
            self,
            turns=tuple(turn for turn in self.turns if turn.anchor not in anchors),
            activities=tuple(activity for activity in self.activities if activity.turn_anchor not in anchors),
            artefacts=tuple(artefact for artefact in self.artefacts if artefact.turn_anchor not in anchors),
        )


@dataclass(frozen=True, slots=True)
class Skip:
    """Something that was left out, and why."""

    reason: str  # a fixed phrase that quotes no content, so that equal reasons add up
    subject: str = ""  # the file or conversation id that it concerns
    count: int = 1
    warning: bool = False  # the user may have lost something and is told at once; otherwise it is only counted
    retry: bool = False  # the cause may pass (a locked file), so the next run tries again
