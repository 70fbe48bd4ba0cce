"""Standard output and error, through which no control character passes, whoever prints it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from ..text.controls import printable


class _Filtered:
    def __init__(self, stream: TextIO) -> None:
        self.unfiltered = unfiltered(stream)

    def write(self, text: str) -> int:
        self.unfiltered.write(printable(text))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unfiltered, name)


@contextmanager
def filtered() -> Iterator[None]:
    """Pipes are filtered too, since most end at a terminal. A stream that the process was started without is None."""
    out, errors = (stream and cast(TextIO, _Filtered(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(errors):
        yield


def unfiltered(stream: TextIO) -> TextIO:
    """For `screen.Screen`, which needs its own colours to pass."""
    return stream.unfiltered if isinstance(stream, _Filtered) else stream
