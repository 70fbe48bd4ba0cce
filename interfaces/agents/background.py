"""Starts the run that follows a conversation, in a process that outlives the agent."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from ...knowledge import programs
from ..cli import PYTHON_ARGUMENTS


def start_run(home: Path, folder: Path, transcript: str, project: str | None) -> None:
    options = {"--home": home, "--transcript": transcript, "--project": project}
    command = [sys.executable, *PYTHON_ARGUMENTS, "agents", "run", str(folder)]
    command += [f"{name}={value}" for name, value in options.items() if value]
    # An agent waits for as long as any process holds its pipes.
    nowhere = subprocess.DEVNULL
    start = partial(programs.start, cwd=home, stdin=nowhere, stdout=nowhere, stderr=nowhere)
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.IDLE_PRIORITY_CLASS
        try:
            start(command, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # the agent's job lets no process leave
            start(command, creationflags=flags)
    else:
        os.setpriority(os.PRIO_PROCESS, start(command, start_new_session=True).pid, 10)
