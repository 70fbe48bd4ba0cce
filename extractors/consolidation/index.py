"""Finds the few earlier items that share terms with a new one, without looking at all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

T = TypeVar("T")

_NEWEST = 120  # of a common term's items, only so many count
_RARE = 12


class Index(Generic[T]):
    def __init__(self) -> None:
        self._items: list[T] = []
        self._postings: dict[str, list[int]] = defaultdict(list)

    def add(self, item: T, keys: Iterable[str]) -> None:
        for key in keys:
            self._postings[key].append(len(self._items))
        self._items.append(item)

    def near(self, keys: Iterable[str], limit: int) -> list[T]:
        """Those with the most keys in common, a rare key counting double and one common key as none."""
        shared: Counter[int] = Counter()
        for key in keys:
            if posting := self._postings.get(key):
                shared.update(posting * 2 if len(posting) <= _RARE else posting[-_NEWEST:])
        telling = sorted((n for n, count in shared.items() if count > 1), reverse=True)
        ranked = sorted(telling, key=shared.__getitem__, reverse=True)
        return [self._items[n] for n in ranked[:limit]]
