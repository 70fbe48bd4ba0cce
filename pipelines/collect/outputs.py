"""What a script printed, as a conversation: one for each host and script, with a turn for each output that differs."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from ...extractors.offline.hosts import NOTHING
from ...knowledge.conversation import HOST, Conversation, Turn
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import keyed
from ...knowledge.store.conversations import Provenance, load_conversations, save_conversations
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...renderers.markdown import block, shorten
from ...text.controls import printable
from ...text.decoding import decode, is_binary, with_lf
from ...text.times import iso
from .library import Entry
from .ssh import Printed, Ssh

# All go before redaction, as `grep --color` puts them in the middle of a secret.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_TITLE = 80  # characters
_COMPLAINT = 200


def collect(store: Store, redactor: Redactor, ssh: Ssh, entry: Entry) -> str:
    """Runs a script, stores its output and says how that compares with the last. A failure stores nothing."""
    id = keyed(redactor.key, HOST, ssh.name, entry.text)
    if redactor.forgotten.has_id(redactor.key, id):
        return f"not run, since you had its output forgotten; `onrecord forget --undo --conversation {id}` lets it in"
    printed = ssh.run(entry.text)
    stored = next(iter(load_conversations(store, [id])), Conversation(id, HOST, title(ssh, entry), ()))
    # A clock that is put back must not change their order.
    at = max(iso(datetime.now(UTC)) or "", stored.updated_at or "")
    text = f"{block(entry.text, 'sh')}\n\n{block(_output(redactor, entry.text, printed))}"
    turn = Turn(str(len(stored.turns)), "assistant", text, at, f"{HOST} {ssh.name}", "automated")
    grown = replace(stored, turns=(*stored.turns, turn), started_at=stored.started_at or at, updated_at=at)
    # With the earlier outputs, one of which may name a secret that is bare in another.
    clean = redactor.conversation(grown)
    same = bool(stored.turns) and clean.turns[-1].text == clean.turns[-2].text
    origin = Provenance(asked_project=redactor.without_forgotten(ssh.settings.project or entry.project))
    save_conversations(store, [replace(clean, turns=clean.turns[:-1]) if same else clean], {id: origin})
    return "the same as before" if same else "differs, and replaces the earlier fact" if stored.turns else "a new fact"


def title(ssh: Ssh, entry: Entry) -> str:
    return f"{ssh.name}: {shorten('; '.join(filter(None, entry.text.splitlines())), _TITLE)}"


def _output(redactor: Redactor, script: str, printed: Printed) -> str:
    out, errors = _text(printed.out), _text(printed.errors)
    if printed.status:
        last = redactor.texts([script, out, errors])[2].rpartition("\n")[2]
        raise OnrecordError(
            f"it ended with status {printed.status}" + (f": {shorten(last, _COMPLAINT)}" if last else "")
        )
    return "\n".join(filter(None, (out, errors and f"(on stderr)\n{errors}"))) or NOTHING


def _text(data: bytes) -> str:
    text = _ESCAPES.sub("", decode(data))
    if text.strip("\0") and is_binary(text):
        raise OnrecordError("what it printed is not text")
    lines = printable(with_lf(text).replace("\0", "\n")).split("\n")
    return "\n".join(line.rstrip() for line in lines).strip("\n")
