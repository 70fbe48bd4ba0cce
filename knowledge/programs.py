"""Finds and starts other programs. Nothing else may, since the working folder can be anybody's clone.

On Windows, `shutil.which` and `subprocess` look in that folder first, and a relative entry of PATH does so anywhere.
"""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

WINDOWS = os.name == "nt"
_BATCH = (".cmd", ".bat")
_ENDINGS = (".exe", ".com", *_BATCH)

Command = Sequence[str | Path]


def matches(name: str | Path, folders: Sequence[str] | None = None) -> Iterator[Path]:
    """Yields the executable files of that name, best first: in `folders`, else on PATH. A path stands for itself."""
    if isinstance(name, Path) or Path(name).name != name:
        places = [Path(name).absolute()]
    else:
        listed = (Path(folder.strip('"') if WINDOWS else folder) for folder in folders or os.get_exec_path())
        places = [folder / name for folder in listed if folder.is_absolute()]
    for place in places:
        stem = place.with_suffix("") if place.suffix.lower() in _ENDINGS else place
        for file in [Path(f"{stem}{ending}") for ending in _ENDINGS] if WINDOWS else [place]:
            if os.access(file, os.X_OK) and file.is_file():
                yield file


def is_installed(name: str) -> bool:
    """Returns whether a shell would find it, if only as a batch file."""
    return any(matches(name))


def find(name: str, folders: Sequence[str] | None = None) -> Path | None:
    """Returns the first match that can be started."""
    return next((file for file in matches(name, folders) if not is_batch(file)), None)


def is_batch(file: Path) -> bool:
    """Windows runs one through cmd.exe, which would read its arguments as commands."""
    return WINDOWS and file.suffix.lower() in _BATCH


def start(command: Command, **options: Any) -> subprocess.Popen[Any]:
    """`subprocess.Popen`, for a command whose first word is from `find`, or `sys.executable`."""
    return subprocess.Popen(_checked(command), **options)


def run(command: Command, **options: Any) -> subprocess.CompletedProcess[bytes]:
    """Like `start`, but gives the program no input, waits for it and keeps what it printed."""
    return subprocess.run(_checked(command), stdin=subprocess.DEVNULL, capture_output=True, **options)


def end(pid: int) -> None:
    """Kills a process with all that it started."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()


def _checked(command: Command) -> list[str]:
    program = Path(command[0])
    if not program.is_absolute() or is_batch(program):
        raise ValueError("A program is started by the path that `find` returns.")
    return [str(word) for word in command]
