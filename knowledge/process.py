"""Settings for a process that is onrecord's own. A program that uses it as a library is left as it is."""

import gc
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

# Like `map`, but it may use other processes.
Share = Callable[[Callable[[Any], Iterable[Any]], Iterable[Any]], Iterable[Iterable[Any]]]


def collect_rarely() -> None:
    """A run makes millions of small objects and hardly a cycle, so the collector's usual pace only costs time."""
    gc.set_threshold(2_000_000, 10, 100)


def distrust_working_folder() -> None:
    """Libraries start programs too. Keeps them, and their children, from taking one or a module from this folder."""
    folders = [folder for folder in os.get_exec_path() if Path(folder.strip('"')).is_absolute()]
    os.environ["PATH"] = os.pathsep.join(folders) or os.devnull  # an empty PATH means this folder
    os.environ["PYTHONSAFEPATH"] = "1"
    if os.name == "nt":
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
