"""What a rule is and what it finds."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import re2

from .view import TAG


class Span(NamedTuple):
    start: int
    end: int
    kind: str  # the first part of its tag
    spreads: bool = False  # only its context gave it away, so it must also be looked for where it stands bare


Judge = Callable[[str, int, int], Iterable[Span]]


class Rule:
    """A gate, which RE2 runs over a whole view in linear time, and a judge of each place where it stops.

    A judge gets the view and the gate's start and end. It may read only a bounded stretch around them, apart from
    what it then masks, so that the whole stays linear.
    """

    def __init__(self, gate: str, judge: Judge) -> None:
        self.gate = gate
        self.judge = judge
        self.pattern = compile_gate(gate)


def gate_options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    options.log_errors = False  # RE2 would print the pattern, which may be a secret
    options.max_mem = 256 << 20
    return options


def compile_gate(pattern: str) -> Any:
    return re2.compile(pattern.encode("ascii"), gate_options())


def rejudged(view: str, rules: Iterable[Rule]) -> Iterator[Span]:
    """What rules find in a short stretch that was put together for them."""
    data = view.encode("ascii")
    for rule in rules:
        for gate in rule.pattern.finditer(data):
            yield from rule.judge(view, *gate.span())


def before(pattern: re.Pattern[str], view: str, position: int, reach: int = 40) -> re.Match[str] | None:
    """Searches the stretch that ends at `position`, which is where `\\Z` in the pattern matches."""
    return pattern.search(view, max(0, position - reach), position)


def stands_alone(view: str, start: int, end: int) -> bool:
    """Whether no letter or digit touches the stretch. A percent escape, such as `%20`, counts as a gap."""
    if view[end : end + 1].isalnum():
        return False
    return start == 0 or not view[start - 1].isalnum() or (start > 2 and view[start - 3] == "%")


def merged(spans: Iterable[Span]) -> list[Span]:
    """Overlapping spans become one, of the kind of the first and longest."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def outside_tags(text: str, span: Span) -> Iterator[Span]:
    """The parts of a span that are not in a tag already."""
    start = span.start
    for tag in TAG.finditer(text, max(0, span.start - 50), span.end + 50):
        if tag.end() > start and tag.start() < span.end:
            if text[start : tag.start()].strip():
                yield span._replace(start=start, end=tag.start())
            start = tag.end()
    if text[start : span.end].strip():
        yield span._replace(start=start)
