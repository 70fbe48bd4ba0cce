"""The built-in rules. Raise `redactor.RULES_VERSION` when one changes, so that stored text is redacted again."""

import time
from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from ..spans import Span, gate_options
from . import addresses, commands, fields, keys, numbers, prose, tables

# Where two rules find the same span, the earlier one names its kind.
RULES = (
    *keys.RULES,
    *commands.RULES,
    *fields.RULES,
    *addresses.RULES,
    *numbers.RULES,
    *prose.RULES,
    *tables.RULES,
    keys.LAST_RESORT,
)
_SHORT = 2000


@cache
def _all_gates() -> Any:
    gates = re2.Set.SearchSet(gate_options())
    for rule in RULES:
        gates.Add(rule.gate.encode("ascii"))
    gates.Add(b"")  # always matches, which tells "no gate" from RE2 running out of memory
    gates.Compile()
    return gates


def find(view: str, deadline: float) -> Iterator[Span]:
    """Every span that a rule finds. Raises TimeoutError once the thread's CPU time is past the deadline."""
    data = view.encode("ascii")
    # For a short text, one pass that names the open gates is cheaper than a call for each gate.
    opened = _all_gates().Match(data) if len(data) < _SHORT else None
    for rule in [RULES[place] for place in sorted(opened)[:-1]] if opened else RULES:
        reached = 0
        for count, gate in enumerate(rule.pattern.finditer(data)):
            if count % 64 == 0 and time.thread_time() > deadline:
                raise TimeoutError
            start, end = gate.span()
            if end > reached:
                for span in rule.judge(view, start, end):
                    if span.start <= end + 8:
                        reached = max(reached, span.end)
                    yield span
