"""What a script printed, as a conversation: one for each host and script, with a turn for each output that differs."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from ...extractors.offline.hosts import NOTHING, gist
from ...knowledge.conversation import HOST, Conversation, Turn
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import keyed
from ...knowledge.store.conversations import Provenance, load_conversations, save_conversations
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...renderers.markdown import block
from ...text.controls import AFTER_ESCAPE, printable
from ...text.decoding import decode, is_binary, with_lf
from ...text.times import iso
from .library import Entry
from .ssh import Printed, Ssh

# All go before redaction, as `grep --color` puts them in the middle of a secret.
_ESCAPES = re.compile(rf"\x1b(?:{AFTER_ESCAPE}|[ -/]*[0-~])")
# Of `timeout`, and of a program that a signal ended. What it printed may stop in the middle of a secret.
_CUT_OFF = (124, *range(129, 193))


def id_of(redactor: Redactor, ssh: Ssh, entry: Entry) -> str:
    return keyed(redactor.key, HOST, ssh.name, entry.text)


def collect(store: Store, redactor: Redactor, ssh: Ssh, entry: Entry) -> str:
    """Runs a script, stores its output and says how that compares with the last. If it is cut off, stores nothing."""
    id, printed = id_of(redactor, ssh, entry), ssh.run(entry.text)
    new = Conversation(id, HOST, f"{ssh.name}: {gist(entry.text)}", ())
    stored = next(iter(load_conversations(store, [id])), new)
    # A clock that is put back must not change their order.
    at = max(iso(datetime.now(UTC)) or "", stored.updated_at or "")
    text = as_text(entry.text, printed)
    turn = Turn(str(len(stored.turns)), "assistant", text, at, f"{HOST} {ssh.name}", "automated")
    grown = replace(stored, turns=(*stored.turns, turn), started_at=stored.started_at or at, updated_at=at)
    # With the earlier outputs, one of which may name a secret that is bare in another.
    clean = redactor.conversation(grown)
    same = bool(stored.turns) and clean.turns[-1].text == clean.turns[-2].text
    origin = Provenance(asked_project=redactor.without_forgotten(ssh.settings.project or entry.project))
    save_conversations(store, [replace(clean, turns=clean.turns[:-1]) if same else clean], {id: origin})
    said = "the same as before" if same else "differs, and replaces the earlier fact" if stored.turns else "a new fact"
    return f"{said}; it ended with status {printed.status}" if printed.status else said


def as_text(script: str, printed: Printed) -> str:
    """Returns a turn's text, unredacted. A status other than 0 is an answer too, as from `systemctl is-active`."""
    if printed.status in _CUT_OFF:
        raise OnrecordError(f"it was cut off, with status {printed.status}")
    output = "\n".join(filter(None, (_text(printed.out), _text(printed.errors)))) or NOTHING
    return f"{block(script, 'sh')}\n\nIt ended with status {printed.status}.\n\n{block(output)}"


def _text(data: bytes) -> str:
    text = _ESCAPES.sub("", decode(data))
    if text.strip("\0") and is_binary(text):
        raise OnrecordError("what it printed is not text")
    lines = printable(with_lf(text).replace("\0", "\n")).split("\n")
    return "\n".join(line.rstrip() for line in lines).strip("\n")
