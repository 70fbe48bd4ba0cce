"""Knows a forgotten chat that had no id again, though it has been edited, has grown or lies in another file.

What is kept of it is a keyed hash of each turn, and a few bits of its first words.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...knowledge.conversation import Skip
from ...knowledge.errors import OnrecordError
from ...knowledge.files import write_atomically
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...knowledge.store import sightings
from ...knowledge.store.conversations import load_conversations
from ...knowledge.store.database import Database
from ...knowledge.store.erasing import emptied_inputs
from ...redaction.forgotten import Forgotten
from ..ingest.likeness import Outline

KEPT_OUT = Skip("conversation that you told onrecord to forget")
_OPENS_ALIKE = Skip(
    "chat that opens like one that you told an earlier onrecord to forget; if it is another, add a word to its opening",
    warning=True,
)
_SAME_FILE = Skip(
    "chat in a file whose earlier chat you told onrecord to forget; if it is another chat, rename the file",
    warning=True,
)


@dataclass
class Gone:
    outline: Outline
    inputs: list[str]


_CHATS = TypeAdapter(dict[str, Gone])


@dataclass
class ForgottenChats:
    home: Home
    forgotten: Forgotten
    chats: dict[str, Gone]  # by a token, which counts only while `forgotten` has it
    emptied: set[str] = field(default_factory=set)  # inputs whose chats were forgotten before outlines were kept

    @classmethod
    def load(cls, home: Home, database: Database, forgotten: Forgotten) -> "ForgottenChats":
        chats = {token: gone for token, gone in _read(home).items() if forgotten.has_id(home.key, token)}
        outlined = {key for gone in chats.values() for key in gone.inputs}
        return cls(home, forgotten, chats, set(emptied_inputs(database)) - outlined)

    def save(self) -> None:
        _write(self.home, self.chats)

    def has_id(self, id: str) -> bool:
        return self.forgotten.has_id(self.home.key, id)

    def held_by(self, input_key: str) -> list[str]:
        return [token for token, gone in self.chats.items() if input_key in gone.inputs]

    def keep_out(self, found: str | None, proposed: str, input_key: str, *, alone: bool) -> Skip | None:
        """Returns why a chat may not be stored. `found` is the id or token of the chat that it is a version of."""
        if gone := self.chats.get(found or ""):
            if input_key not in gone.inputs:
                gone.inputs.append(input_key)
                self.save()
            return KEPT_OUT
        if found is not None:
            return None
        # Of a chat that an earlier release forgot, only the id and the file are known.
        if self.has_id(proposed) and _token(self.home.key, proposed) not in self.chats:
            return KEPT_OUT if input_key in self.emptied else _OPENS_ALIKE
        return _SAME_FILE if alone and input_key in self.emptied else None


def remember(home: Home, database: Database, ids: Sequence[str]) -> list[str]:
    """Keeps the outlines of those of these chats that have no id, and returns the tokens to forget with them."""
    inputs: dict[str, list[str]] = {id: [] for id in ids}
    for id, input_key in sightings.load(database):
        inputs.get(id, []).append(input_key)
    chats = {
        _token(home.key, chat.id): Gone(Outline.of(home.key, chat).blurred(home.key), sorted(inputs[chat.id]))
        for chat in load_conversations(database, [id for id in ids if inputs[id]], speech_only=True)
    }
    if chats:
        _write(home, _read(home) | chats)
    return list(chats)


def _token(key: bytes, id: str) -> str:
    return keyed(key, "outline of", id)


def _file(home: Home) -> Path:
    return home.path / "forgotten-chats.json"


def _read(home: Home) -> dict[str, Gone]:
    try:
        return _CHATS.validate_json(_file(home).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError:
        raise OnrecordError(
            f"{_file(home)} is damaged. Restore it from a backup, or delete it and let edited copies of forgotten "
            "chats come back."
        ) from None


def _write(home: Home, chats: dict[str, Gone]) -> None:
    if chats:
        write_atomically(_file(home), _CHATS.dump_json(chats), mode=0o600)
    else:
        _file(home).unlink(missing_ok=True)
