"""The `onrecord` command. An agent waits for its hooks, so they are served before Typer is imported."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from ..knowledge.errors import OnrecordError, UsageError, describe, is_damage, is_disk_full
from ..knowledge.process import collect_rarely, distrust_working_folder
from .streams import filtered

# Python's arguments for running the command. Without -P, a file in the working folder could stand in for a module.
PYTHON_ARGUMENTS = ("-P", "-c", "import sys; from onrecord.interfaces.cli import main; sys.exit(main())")


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    if arguments is None:
        _own_the_process()
    # The matrices here are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    return _run(arguments)


@filtered()
def _run(arguments: Sequence[str] | None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words[:2] == ["agents", "hook"] and {"-h", "--help"}.isdisjoint(words):
        from .agents import hook

        return hook.main(words[2:])
    try:
        from .app import run

        run(arguments)
    except SystemExit as exit:
        return int(exit.code or 0)
    except Exception as error:
        if os.environ.get("ONRECORD_DEBUG"):
            raise
        print(f"onrecord: {_explain(error)}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _own_the_process() -> None:
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # In such a locale Python cannot spell most file names. Windows never has one.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONUTF8": "1"})
    distrust_working_folder()
    sys.excepthook = filtered()(sys.excepthook)
    collect_rarely()
    atexit.register(gc.freeze)  # or Python spends a second looking for garbage that the system is about to take back


def _explain(error: Exception) -> str:
    if isinstance(error, OnrecordError):
        return str(error)
    if is_disk_full(error):
        return f"{describe(error)}. What was stored is whole: free some, and the next run goes on from there."
    if is_damage(error):
        return f"{describe(error)}."
    if isinstance(error, OSError):
        return describe(error) + (f": {error.filename}" if error.filename else "")
    return (
        f"an unexpected {describe(error)} stopped the command. `onrecord check` tells whether the store is sound. "
        "Set ONRECORD_DEBUG=1 to see the details, which may quote unredacted text."
    )
