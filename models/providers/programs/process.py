"""Finds an installed program and runs it once."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

WINDOWS = os.name == "nt"


class Output(NamedTuple):
    events: list[Any]  # the JSON objects that it printed, one a line
    errors: str  # never shown, since it may quote the request


def find(name: str, package: str, given: Path | None) -> Path | None:
    """Returns the program at `given`, or else on PATH. The current folder is not searched: it may be anybody's."""
    places = [given] if given else [Path(folder, name) for folder in os.get_exec_path() if Path(folder).is_absolute()]
    found = (file for place in places for file in _files(place, package))
    return next((file.absolute() for file in found if os.access(file, os.X_OK) and file.is_file()), None)


def _files(place: Path, package: str) -> Iterator[Path]:
    if not WINDOWS:
        yield place
        return
    yield place.with_suffix(".exe")
    # npm's shim would pass the arguments through cmd.exe, which mangles JSON, so the program behind it is started.
    if os.access(place.with_suffix(".cmd"), os.F_OK):
        yield from sorted(place.parent.glob(f"node_modules/{package}*/**/{place.stem}.exe"))


def run(command: Sequence[str], text: str, folder: Path, variables: Mapping[str, str], timeout: float) -> Output:
    """Gives `text` to the program on stdin. After `timeout` it is ended with its children, and the error is raised."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=variables) as process:
        try:
            out, errors = process.communicate(text.encode(errors="replace"), timeout)
        except BaseException:
            _end(process.pid)
            raise
    events = []
    for line in out.splitlines():
        with suppress(ValueError):
            events.append(json.loads(line))
    return Output([event for event in events if isinstance(event, dict)], errors.decode(errors="replace"))


def _end(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()
