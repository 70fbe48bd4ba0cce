"""Finds an installed program and runs it once."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ....knowledge import programs


class Output(NamedTuple):
    events: list[Any]  # the JSON objects that it printed, one a line
    errors: str  # never shown, since it may quote the request


def find(name: str, package: str, given: Path | None) -> Path | None:
    """Returns the program at `given`, or else on PATH."""
    for file in programs.matches(given or name):
        if not programs.is_batch(file):
            return file
        # npm's shim, so the program behind it is started.
        if behind := sorted(file.parent.glob(f"node_modules/{package}*/**/{file.stem}.exe")):
            return behind[0]
    return None


def run(command: Sequence[str], text: str, folder: Path, variables: Mapping[str, str], timeout: float) -> Output:
    """Gives `text` to the program on stdin. After `timeout` it is ended with its children, and the error is raised."""
    pipe = subprocess.PIPE
    with programs.start(command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=variables) as process:
        try:
            out, errors = process.communicate(text.encode(errors="replace"), timeout)
        except BaseException:
            programs.end(process.pid)
            raise
    events = []
    for line in out.splitlines():
        with suppress(ValueError):
            events.append(json.loads(line))
    return Output([event for event in events if isinstance(event, dict)], errors.decode(errors="replace"))
