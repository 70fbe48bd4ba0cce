"""Who is reading the backlog, and what each one holds. It is kept in the store's state, and holds no chat text."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, TypeAdapter

from ...knowledge.store.working import Store

HELD_MINUTES = 30  # after this long in silence, a reader's requests are offered to others
_REMEMBERED_SECONDS = 7 * 24 * 3600
_STATE = "backlog readers"


class Reader(BaseModel):
    """One context of one agent."""

    scope: list[str] | None = None  # a keyed hash of each of its projects; none: all
    room: int = 0  # characters in a take
    told: set[str] = set()  # the tasks whose instructions it has
    holds: list[str] = []  # request ids
    left: int = 0  # requests in its scope when they were last counted, less those answered since
    seen: float = 0

    @property
    def is_active(self) -> bool:
        return time.time() - self.seen < HELD_MINUTES * 60


Readers = dict[str, Reader]
_READERS = TypeAdapter(Readers)


@contextmanager
def readers_of(store: Store) -> Iterator[Readers]:
    """Yields the readers by name, and saves what is changed in them."""
    stored = store.state(_STATE) or "{}"
    known = _READERS.validate_json(stored).items()
    readers = {name: reader for name, reader in known if time.time() - reader.seen < _REMEMBERED_SECONDS}
    yield readers
    if (changed := _READERS.dump_json(readers).decode()) != stored:
        store.note(_STATE, changed)


def new_name(readers: Readers) -> str:
    return next(name for name in iter(lambda: f"r{secrets.token_hex(2)}", None) if name not in readers)


def held(readers: Readers) -> tuple[str, ...]:
    return tuple(id for reader in readers.values() if reader.is_active for id in reader.holds)


def settle(readers: Readers, id: str) -> None:
    """Notes that a request is answered, for its holder and for those who read beside it."""
    for holder in [reader for reader in readers.values() if id in reader.holds]:
        holder.holds.remove(id)
        holder.seen = time.time()
        for reader in readers.values():
            reader.left -= reader.scope == holder.scope
