"""From what was sent to a redacted error. Raw text goes no further than this."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import digest
from ...redaction import Redactor
from ...renderers.markdown import shorten
from ...text.decoding import decode, is_binary
from ...text.traces import likeness, plain, read_trace

FIELDS = ("error_type", "error_message", "stack_trace", "service", "environment")
_TELLING_FRAMES = 3
_LONGEST_MESSAGE, _LONGEST_NAME = 1000, 80


class NoErrorError(OnrecordError):
    """What was sent is no error that can be read. The message quotes none of it."""


@dataclass(frozen=True, slots=True)
class Error:
    message: str  # with its type, on one line
    trace: str
    service: str = ""
    environment: str = ""

    @property
    def fingerprint(self) -> str:
        """Equal for repeats, in any home: it leaves out tags, which differ with the key."""
        trace = read_trace(self.trace)
        places = [likeness(f"{frame.path.rpartition('/')[2]} {_bare(frame.function)}") for frame in trace.frames]
        said = (self.service.casefold(), likeness(self.message), likeness(trace.cause))
        return digest(*said, *list(dict.fromkeys(places))[:_TELLING_FRAMES], length=16)

    def redacted(self, redactor: Redactor) -> "Error":
        return Error(*redactor.texts([self.message, self.trace, self.service, self.environment]))


def read_error(data: bytes, redactor: Redactor, service: str = "", environment: str = "") -> Error:
    """Reads JSON, a stack trace or a log that holds one. `service` and `environment` stand in for missing fields."""
    text = decode(data).strip()
    if is_binary(text):
        raise NoErrorError("It is empty, or is no text. Give a stack trace, or JSON with `error_message`.")
    given = _fields(text)
    sent = [_text(name, given.pop(name, None)) for name in FIELDS]
    texts = list(map(plain, sent))
    # What is not kept: unknown fields, and those beside the trace in a line of a JSON log.
    context = [json.dumps(given, ensure_ascii=False), "\n".join(line for line in sent[2].split("\n") if "\\n" in line)]
    texts[3:] = texts[3] or service, texts[4] or environment
    # Whole and together, since a secret that is named in one place may stand bare in another.
    kind, message, log, service, environment, *_ = redactor.texts([*texts, *context])
    trace, kind = read_trace(log), kind.strip()
    message = message.strip() or (trace.error if kind in trace.error else "")
    if kind and not re.match(rf"[\w$.]*{re.escape(kind)}\b", message):
        message = f"{kind}: {message}" if message else kind
    if not message and trace.excerpt.count("\n") > 0 and not trace.frames:
        raise NoErrorError("No line of it states an error. Give a stack trace, or JSON with `error_message`.")
    if not (message := message or trace.excerpt.partition("\n")[0]):
        raise NoErrorError("It needs `error_type`, `error_message` or `stack_trace`.")
    names = (shorten(name, _LONGEST_NAME) for name in (service, environment))
    return Error(shorten(message, _LONGEST_MESSAGE), trace.excerpt, *names)


def _fields(text: str) -> dict[str, Any]:
    try:
        given = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if _meant_as_json(text):
            raise NoErrorError("It is not valid JSON. Send one object alone, with its quotes escaped.") from None
        return {"stack_trace": text}
    if not isinstance(given, dict):
        raise NoErrorError("The JSON should be one object, with `error_type`, `error_message` or `stack_trace`.")
    return given


def _meant_as_json(text: str) -> bool:
    """A log may start with a brace too, and a JSON log may have a `stack_trace` in any line."""
    named = set(re.findall(rf"""({"|".join(FIELDS[:3])})["']?\s*:""", text))
    if not re.match(r"\[?\s*\{", text):
        return len(named) > 1 and bool(re.search(r"""(?m)^[ \t{]*["']error_(?:type|message)["']\s*:""", text))
    with suppress(ValueError, RecursionError):
        json.loads(text.partition("\n")[0])
        named.discard("stack_trace")
    return bool(named)


def _text(name: str, value: Any) -> str:
    lines = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(line, str | int) for line in lines):
        raise NoErrorError(f"`{name}` should be text, or a list of lines.")
    return "\n".join(str(line).rstrip("\n") for line in lines)


def _bare(function: str) -> str:
    """Runtimes and their versions differ in what they put before a function's name."""
    return function.rpartition(".")[2]
