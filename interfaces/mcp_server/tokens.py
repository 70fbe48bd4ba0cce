"""Bearer tokens for the HTTP server. The home keeps only their hashes, so a copy of it opens nothing."""

import hashlib
import hmac
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.files import write_atomically
from ...knowledge.home import Home

VARIABLE = "ONRECORD_MCP_TOKEN"  # a token for every project, for servers that are configured through the environment

_FILE = "mcp-tokens.json"
_SHORTEST = 16


class Grant(BaseModel, frozen=True, extra="forbid"):
    sha256: str
    projects: tuple[str, ...] | None  # None: all


_GRANTS = TypeAdapter(dict[str, Grant])


def stored(home: Home) -> dict[str, Grant]:
    try:
        return _GRANTS.validate_json((home.path / _FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValidationError:
        raise OnrecordError(f"{home.path / _FILE} is damaged. Delete it and make the tokens again.") from None


def grants(home: Home) -> list[Grant]:
    given = os.environ.get(VARIABLE, "").strip()
    if 0 < len(given) < _SHORTEST:
        raise UsageError(f"{VARIABLE} is too easy to guess: give it at least {_SHORTEST} characters.")
    return [*stored(home).values(), *([Grant(sha256=_hash(given), projects=None)] if given else [])]


def grant_for(token: str, among: Sequence[Grant]) -> Grant | None:
    shown = _hash(token).encode()
    return next((grant for grant in among if hmac.compare_digest(grant.sha256.encode(), shown)), None)


def add(home: Home, name: str, projects: Sequence[str]) -> str:
    token = f"onrecord_{secrets.token_urlsafe(32)}"
    with _editing(home) as known:
        if name in known:
            raise UsageError(f"There is a token named {name} already. Revoke it first, or choose another name.")
        known[name] = Grant(sha256=_hash(token), projects=tuple(projects) or None)
    return token


def revoke(home: Home, name: str) -> None:
    with _editing(home) as known:
        if not known.pop(name, None):
            raise UsageError(f"There is no token named {name}. `onrecord token list` shows them.")


@contextmanager
def _editing(home: Home) -> Iterator[dict[str, Grant]]:
    home.create()
    with FileLock(home.path / "mcp-tokens.lock"):
        known = stored(home)
        yield known
        write_atomically(home.path / _FILE, _GRANTS.dump_json(known, indent=2), mode=0o600)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
