"""Which texts a person approved for which host. The file holds ids, dates and hashes keyed by the home."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.files import write_atomically
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...sources.git.program import ask_git
from ...sources.git.repositories import enclosing_repository
from .library import Entry
from .ssh import Ssh

_FILE = "approvals.json"


class Approval(BaseModel, frozen=True, extra="forbid"):
    host: str  # a hash of its name
    script: str  # its id at the time, by which it is listed and withdrawn
    day: str
    text: str  # a hash by which the script is found again
    seal: str  # a hash of the text, the host, and where ssh logs in for it


class Standing(NamedTuple):
    approval: Approval
    entry: Entry | None
    lapse: str | None  # why it will not run


_APPROVALS = TypeAdapter(list[Approval])


def stored(home: Home) -> list[Approval]:
    # A repository that supplies the key can seal whatever it likes.
    repository, key = enclosing_repository(str(home.path.resolve())), home.path.resolve() / "key"
    if repository and ask_git(repository.root, "ls-files", "--", f":(literal){key}"):
        raise OnrecordError(f"Git tracks {key}, so a pull could plant approvals. Use a home that no repository holds.")
    try:
        return _APPROVALS.validate_json((home.path / _FILE).read_bytes())
    except FileNotFoundError:
        return []
    except ValidationError:
        raise OnrecordError(f"{home.path / _FILE} is damaged. Delete it and approve the scripts again.") from None


def standings(home: Home, ssh: Ssh, library: Sequence[Entry]) -> list[Standing]:
    by_text = {keyed(home.key, "script", entry.text): entry for entry in reversed(library)}
    by_id, found = {entry.id: entry for entry in library}, []
    for approval in (approval for approval in stored(home) if approval.host == _host(home, ssh.name)):
        if entry := by_text.get(approval.text):
            moved = approval.seal != _seal(home, ssh, entry)
            lapse = "the host's address, user, port or proxy has changed; approve it again" if moved else entry.refusal
        elif entry := by_id.get(approval.script):
            lapse = entry.refusal or "its text has changed; approve it again"
        else:
            lapse = "it is no longer in the library; withdraw it"
        found.append(Standing(approval, entry, lapse))
    return found


def approve(home: Home, ssh: Ssh, entry: Entry) -> None:
    text, day = keyed(home.key, "script", entry.text), f"{datetime.now(UTC):%Y-%m-%d}"
    new = Approval(host=_host(home, ssh.name), script=entry.id or "", day=day, text=text, seal=_seal(home, ssh, entry))
    with _editing(home) as known:
        known[:] = [a for a in known if a.host != new.host or (a.text != new.text and a.script != new.script)] + [new]


def withdraw(home: Home, host: str, id: str) -> None:
    with _editing(home) as known:
        if not (gone := [a for a in known if (a.host, a.script) == (_host(home, host), id)]):
            raise UsageError(f"{id} is not approved for {host}. `onrecord collect {host}` lists what is.")
        known[:] = [approval for approval in known if approval not in gone]


def _host(home: Home, name: str) -> str:
    return keyed(home.key, "host", name)


def _seal(home: Home, ssh: Ssh, entry: Entry) -> str:
    return keyed(home.key, "approval", ssh.name, ssh.target, entry.text)


@contextmanager
def _editing(home: Home) -> Iterator[list[Approval]]:
    with FileLock(home.path / "approvals.lock"):
        known = stored(home)
        yield known
        write_atomically(home.path / _FILE, _APPROVALS.dump_json(known, indent=2), mode=0o600)
