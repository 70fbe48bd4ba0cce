"""The user's corrections, and the file that keeps them: JSON Lines, one correction a line, in any order.

A line stands alone, so two branches merge by keeping both sides. It names its record by the passages that state it,
and repeats enough of the record to stand in for it when no extractor finds it any more.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import Field, ValidationError, field_validator, model_validator

from ..text.decoding import decode, json_encoding
from ..text.times import iso
from .conversation import CORRECTION, UNASSIGNED, Conversation, Role, Turn
from .errors import OnrecordError, describe
from .files import write_atomically
from .hashing import digest
from .records import STATUSES, Kind, Status, Value

FILE_NAME = "corrections.jsonl"

Action = Literal[
    "accept", "reject", "veto", "reword", "close", "answer", "restore", "reassign", "add", "supersede", "unlink",
    "explain", "pin", "drop", "merge",
]  # fmt: skip
WORDED: tuple[Action, ...] = ("reword", "answer", "explain")  # these need a text, which is all that their turn says
NoteKind = Literal["decision", "open_question"]

_NEEDS: dict[Action, tuple[str, ...]] = {
    "add": ("text",),
    "reassign": ("record", "to"),
    **dict.fromkeys(WORDED, ("record", "text")),
    **dict.fromkeys(("supersede", "unlink", "merge"), ("record", "other")),
}
# What the other corrections of a record say as a turn.
_SAYS: dict[Action, str] = {
    "accept": "Confirmed",
    "reject": "Not a true record",
    "veto": "Turned down",
    "close": "Closed",
    "restore": "Still stands",
    "reassign": "Belongs to this project",
    "supersede": "No longer holds",
    "unlink": "Has no bearing on the other record",
    "pin": "Belongs on the first page",
    "drop": "Does not belong on the first page",
    "merge": "Says the same",
}


class Target(Value):
    """A record as it stood when it was corrected."""

    statement: str = Field(min_length=1)
    id: str = Field(pattern=r"^[a-z]-[0-9a-f]{10}$")
    kind: Kind
    status: Status
    by: Role
    anchors: tuple[tuple[str, str, int], ...] = Field(min_length=1)  # conversation, message, passage
    # For a record that is taken away: the ids of all that `extractor` found and that went into it, in whatever words.
    parts: tuple[str, ...] | None = None
    extractor: str | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.status not in STATUSES[self.kind]:
            raise ValueError(f"a {self.kind} cannot be {self.status}")
        return self


class Correction(Value):
    action: Action
    text: str | None = None  # the new statement, the answer or the reason; for other actions, a note
    kind: Kind | None = None  # of an added record; a decision if not given
    why: str | None = None  # the rationale of an added record or an answer
    to: str | None = None  # the project that it is reassigned to
    by: Literal["assistant"] | None = None  # marks an agent's note, which can only add a record
    record: Target | None = None
    other: Target | None = None  # the record that supersedes it, or that it is merged into or unlinked from
    project: str = UNASSIGNED
    at: str | None = None
    author: str | None = None
    url: str | None = None  # where it was said, if on a tracker
    id: str = Field(default="", pattern=r"^[0-9a-f]{0,32}$")

    @field_validator("at")
    @classmethod
    def _time(cls, at: str | None) -> str | None:
        if at and not iso(at):
            raise ValueError("it is not a date")
        return iso(at)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for name in _NEEDS.get(self.action, ("record",)):
            value = getattr(self, name)
            if not (value.strip() if isinstance(value, str) else value):
                raise ValueError(f'{self.action} needs "{name}"')
        if self.kind == "script":
            raise ValueError("a script cannot be added")
        if self.by and (self.action != "add" or self.record or self.kind not in (None, *get_args(NoteKind))):
            raise ValueError("the assistant can only add a decision or a question")
        return self

    @property
    def conversation_id(self) -> str:
        return f"{CORRECTION}-{self.id}"

    @property
    def targets(self) -> list[Target]:
        return [target for target in (self.record, self.other) if target]

    def conversation(self, project: str) -> Conversation:
        """The correction as a turn of its speaker's, which records cite like any other."""
        if self.record and self.action in _SAYS:
            said = f"{_SAYS[self.action]}: {self.record.statement}"
            text = f"{self.text}\n\n{said}" if self.text else said
        else:
            text = "\n\n".join(filter(None, (self.text, self.why)))
        turn = Turn(self.id, self.by or "user", text, self.at, self.author)
        return Conversation(
            self.conversation_id,
            CORRECTION,
            "An agent's note" if self.by else "Review",
            (turn,),
            started_at=self.at,
            updated_at=self.at,
            url=self.url,
            project=project,
        )

    def line(self) -> str:
        fields = self.model_dump(mode="json", exclude_none=True)
        return json.dumps(fields, ensure_ascii=False)

    def identified(self) -> "Correction":
        """A line written by hand may have no id."""
        return self if self.id else self.model_copy(update={"id": digest(self.line(), length=10)})


@dataclass(frozen=True)
class CorrectionsFile:
    path: Path

    def content(self) -> bytes | None:
        """Returns the lines without a byte order mark, and UTF-16 as UTF-8; None if there is no such file."""
        try:
            data = self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise OnrecordError(f"Cannot read {self.path}: {describe(error)}.") from None
        # Damaged bytes stay as they are. The file is written again, so a guess at its code page could spoil every line.
        encoding = json_encoding(data)
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        return data.decode(encoding, errors).encode("utf-8", errors)

    def append(self, corrections: Sequence[Correction]) -> None:
        """Every other line stays as it is, broken ones too."""
        content = self.content() or b""
        ending = b"\r\n" if b"\r\n" in content else b"\n"
        if content and not content.endswith(b"\n"):
            content += ending
        self._write(content + b"".join(correction.line().encode() + ending for correction in corrections))

    def remove(self, ids: Sequence[str]) -> None:
        lines = (self.content() or b"").splitlines(keepends=True)
        kept = [line for line in lines if not (isinstance(read := _read(line), Correction) and read.id in ids)]
        if kept != lines:
            self._write(b"".join(kept))

    def _write(self, content: bytes) -> None:
        try:
            write_atomically(self.path, content)
        except OSError as error:
            raise OnrecordError(f"Cannot write {self.path}: {describe(error)}. Nothing was changed.") from None


def parse(content: bytes) -> tuple[list[Correction], list[str]]:
    """The corrections, and what is wrong with each line that is none. A fault never quotes its line."""
    lines = [(number, _read(line)) for number, line in enumerate(content.splitlines(), 1)]
    return (
        [read for _, read in lines if isinstance(read, Correction)],
        [f"line {number} {read}" for number, read in lines if isinstance(read, str)],
    )


def _read(line: bytes) -> Correction | str | None:
    line = line.strip()
    if not line or line.startswith(b"#"):
        return None
    if line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")):
        return "is a merge conflict marker: delete it and keep the lines of both sides"
    try:
        return Correction.model_validate_json(decode(line)).identified()
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] in ("json_invalid", "model_type"):
            return "is not a JSON object"
        if fault["type"] == "extra_forbidden":
            return "has a key that corrections do not have"
        where = ".".join(map(str, fault["loc"]))
        return f"is not a correction ({where}{': ' * bool(where)}{fault['msg'].removeprefix('Value error, ')})"
