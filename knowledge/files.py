"""Writing files so that a crash leaves the old content or the new, never a mixture."""

import glob
import os
import time
from contextlib import suppress
from pathlib import Path

_PARTIAL = "." + "[0-9a-f]" * 8 + ".partial"
_ATTEMPTS = 3
_BLOCK = 1 << 16
_ABANDONED = 60  # seconds


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for left in path.parent.glob(f".{glob.escape(path.name)}{_PARTIAL}"):
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - _ABANDONED:
                left.unlink()
    for _ in range(_ATTEMPTS - 1):
        with suppress(FileNotFoundError):  # `remove_partials` in another process took it for a leftover
            return _write(path, data, mode)
    return _write(path, data, mode)


def remove_partials(folder: Path) -> None:
    """Removes what writes that were killed left in a folder, and in those directly below it."""
    for pattern in (f".*{_PARTIAL}", f"*/.*{_PARTIAL}"):
        with suppress(OSError):
            for left in list(folder.glob(pattern)):
                with suppress(OSError):
                    left.unlink()


def _write(path: Path, data: bytes, mode: int) -> None:
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    # Windows refuses to replace a file during the moment in which a reader or a virus scanner has it open.
    for pause in (0.02, 0.1, 0.5):
        try:
            partial.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    partial.replace(path)


def same_bytes(one: Path, other: Path) -> bool:
    """False if either is missing. `filecmp` would answer from its memory of sizes and times."""
    with suppress(FileNotFoundError), one.open("rb", buffering=0) as a, other.open("rb", buffering=0) as b:
        while (block := a.read(_BLOCK)) == b.read(_BLOCK):
            if not block:
                return True
    return False
