"""What earlier checks worked out, under keyed hashes of all that it depends on."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ....knowledge.hashing import keyed
from . import VERSION

T = TypeVar("T")


class Cache:
    """Whatever this run does not ask for is dropped after it."""

    def __init__(self, key: bytes, stored: Mapping[str, bytes]) -> None:
        self.key, self.stored = key, stored
        self.used: dict[str, bytes] = {}

    def get(
        self, kind: str, wanted: Mapping[T, object], make: Callable[[list[T]], Iterable[tuple[T, bytes]]]
    ) -> dict[T, bytes]:
        """`wanted` gives all that each value depends on. Those that are missing are made in one call."""
        keys = {item: keyed(self.key, VERSION, kind, basis, length=20) for item, basis in wanted.items()}
        missing = [item for item, key in keys.items() if key not in self.stored]
        made = dict(make(missing)) if missing else {}
        self.used |= {key: made.get(item) or self.stored.get(key, b"") for item, key in keys.items()}
        return {item: self.used[key] for item, key in keys.items()}

    def values(self, kind: str, wanted: Mapping[T, object], make: Callable[[list[T]], Mapping[T, Any]]) -> dict[T, Any]:
        """The same for values that JSON can hold. One that `make` leaves out is left out."""
        found = self.get(kind, wanted, lambda new: ((k, json.dumps(v).encode()) for k, v in make(new).items()))
        return {item: json.loads(value) for item, value in found.items() if value}
