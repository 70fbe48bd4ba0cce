"""The one place that uses Presidio. Importing it takes seconds, so that waits for the first text that needs it.

Its patterns and checks are used, but never its pattern search, which skips a pattern that times out and so fails open.
"""

import time
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

import re2
import regex

from ..knowledge.errors import OnrecordError
from .spans import Span, compile_gate

# RE2 does not count these as white space. Without them, a pattern means the same to the gate and to the search.
_SPACES = str.maketrans("\x0b\x1c\x1d\x1e\x1f", "\n    ")


@lru_cache(maxsize=4096)
def valid(recognizer: str, value: str) -> bool:
    return _recognizer(recognizer).validate_result(value) is not False


@lru_cache(maxsize=4096)
def is_phone(value: str) -> bool:
    found = _phones().analyze(value, ["PHONE_NUMBER"])
    return any(result.end - result.start >= len(value) - 1 for result in found)


def find(name: str, view: str, deadline: float) -> Iterator[Span]:
    """Yields what a recognizer finds in one text. Raises TimeoutError when the deadline, in CPU time, has passed."""
    view = view.translate(_SPACES)
    for gate, pattern in searches(name):
        if gate is None or gate.search(view.encode("ascii")):
            recognizer = _recognizer(name)
            for match in pattern.finditer(view, timeout=max(0, deadline - time.thread_time())):
                if recognizer.validate_result(match[0]) is not False and not recognizer.invalidate_result(match[0]):
                    yield Span(match.start(), match.end(), recognizer.supported_entities[0])


@cache
def searches(name: str) -> list[tuple[Any, Any]]:
    """Returns each pattern of a recognizer that the settings name, after its gate."""
    recognizer = _recognizer(name)
    return [(_gate(own.regex), regex.compile(own.regex, recognizer.global_regex_flags)) for own in recognizer.patterns]


def _gate(pattern: str) -> Any:
    """The pattern itself, run by RE2 in linear time. One that needs lookaround or backreferences has no gate."""
    try:
        return compile_gate(f"(?ims){pattern}")
    except (re2.error, UnicodeError):
        return None


@cache
def _recognizer(name: str) -> Any:
    """By its class's name or its entity's, such as UK_NINO, in any case."""
    from presidio_analyzer import PatternRecognizer, predefined_recognizers

    # The other kinds would download a model or send the text to a service.
    kinds: dict[str, Any] = {
        own: kind
        for own, kind in vars(predefined_recognizers).items()
        if isinstance(kind, type) and issubclass(kind, PatternRecognizer)
    }
    if name in kinds:
        return kinds[name]()
    for own in kinds:
        if _plain(name) in (_plain(own), _plain(_recognizer(own).supported_entities[0])):
            return _recognizer(own)
    near = get_close_matches(_plain(name), names := {_plain(own): own for own in kinds}, n=2, cutoff=0.5)
    raise OnrecordError(
        f"`recognizers` under [redaction] names {name}, which is none of Presidio's predefined pattern "
        f"recognizers, such as {' or '.join(names[one] for one in near) or 'UsSsnRecognizer or UkNinoRecognizer'}."
    )


@cache
def _phones() -> Any:
    from presidio_analyzer.predefined_recognizers import PhoneRecognizer

    return PhoneRecognizer()


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower())).removesuffix("recognizer")
