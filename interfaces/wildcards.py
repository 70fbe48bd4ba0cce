"""Expands `~`, variables and wildcards in paths, which Windows' shells leave to the program.

Typer would do it to every argument, and so change a query, a pattern or a password that is to be forgotten.
"""

import glob
import os
import re
from collections.abc import Iterable
from typing import Any

WINDOWS = os.name == "nt"
_A_PATH = re.compile(r"\b(?:PATH|DIR|FOLDER|FILE|REPO)\b")


def expand_paths(parameters: Iterable[Any]) -> None:
    """Has it done for those of a command's parameters that its help shows as paths."""
    for parameter in parameters if WINDOWS else ():
        if _A_PATH.search(parameter.metavar or ""):
            process = parameter.process_value
            parameter.process_value = lambda context, value, process=process: process(context, _expanded(value))


def _expanded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [path for typed in value for path in _matches(str(typed))]
    return found[0] if isinstance(value, str) and len(found := _matches(value)) == 1 else value


def _matches(typed: str) -> list[str]:
    if os.path.lexists(typed):
        return [typed]
    path = os.path.expandvars(os.path.expanduser(typed))  # noqa: PTH111
    # On Windows a bracket is part of a name.
    return sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]  # noqa: PTH207
