"""The built-in rules. Raise `redactor.RULES_VERSION` when one changes, so that stored text is redacted again."""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import re2

from ..spans import Rule, Span, gate_options
from . import (
    addresses,
    banks,
    chinese,
    codes,
    commands,
    fields,
    joined_numbers,
    keys,
    links,
    manifests,
    numbers,
    phrases,
    pieces,
    prose,
    tables,
)

# Where two rules find the same span, the earlier one names its kind.
RULES = (
    *keys.RULES,
    *phrases.RULES,
    *commands.RULES,
    *fields.RULES,
    *addresses.RULES,
    *numbers.RULES,
    *banks.RULES,
    *chinese.RULES,
    *joined_numbers.RULES,
    *prose.RULES,
    *codes.RULES,
    *tables.RULES,
    *manifests.RULES,
    *links.RULES,
    *pieces.RULES,
    keys.LAST_RESORT,
)
_GROUP = 9
_STRETCH = 1500


@cache
def _groups() -> list[tuple[Any, Sequence[Rule]]]:
    """The gates, a few to an automaton. All in one, their states would multiply and take seconds to build."""
    groups = []
    for first in range(0, len(RULES), _GROUP):
        gates, rules = re2.Set.SearchSet(gate_options()), RULES[first : first + _GROUP]
        for rule in rules:
            gates.Add(rule.gate.encode("ascii"))
        gates.Add(rb"\z")  # always matches, which tells "no gate" from RE2 running out of memory
        gates.Compile()
        groups.append((gates, rules))
    return groups


def _opened(stretch: bytes) -> Iterator[Rule]:
    for gates, rules in _groups():
        opened = gates.Match(stretch)
        yield from (rules[place] for place in sorted(opened)[:-1]) if opened else rules


def _stretches(data: bytes) -> Iterator[tuple[int, int]]:
    """Cuts at the NULs between texts, which no gate needs to cross. Each NUL belongs to both its neighbours."""
    start = 0
    while (end := data.find(0, start + _STRETCH)) >= 0:
        yield start, end + 1
        start = end
    yield start, len(data)


def find(view: str, deadline: float) -> Iterator[Span]:
    """Every span that a rule finds. Raises TimeoutError once the thread's CPU time is past the deadline."""
    data = view.encode("ascii")
    for first, last in _stretches(data):
        for rule in _opened(data[first:last]):
            reached = 0
            for count, gate in enumerate(rule.pattern.finditer(data, first, last)):
                if count % 64 == 0 and time.thread_time() > deadline:
                    raise TimeoutError
                start, end = gate.span()
                if end > reached:
                    for span in rule.judge(view, start, end):
                        if span.start <= end + 8:
                            reached = max(reached, span.end)
                        yield span
