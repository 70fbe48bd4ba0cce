"""Judges say how a later claim bears on an earlier one. The sweep asks `rules` about every pair that is near."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from ..pairs import Pair, Relation


class Judge(Protocol):
    """A second opinion, on the pairs that the rules are unsure of. It is registered as a class with no arguments."""

    def judge(self, pairs: Sequence[Pair]) -> Iterable[Relation | None]:
        """Returns a relation for each pair, in order, or None where it cannot tell."""
        ...
