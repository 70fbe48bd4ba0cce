"""Runs Dagster's web UI and daemon for one home, on loopback."""

import os
import re
import runpy
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import chdir, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from ...knowledge import extras
from ...knowledge.errors import OnrecordError
from ...knowledge.files import write_atomically
from ...knowledge.home import Home
from .killed_runs import watch

HOST = "127.0.0.1"
_SETTINGS = Path(__file__).parents[2] / "dagster.yaml"
_STARTED_IN = "ONRECORD_UI_STARTED_IN"  # Dagster's processes work in a folder of the home
_QUIET = b"\npython_logs:\n  python_log_level: WARNING\n"


def serve(home: Home, port: int, on_ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `on_ready` is given the address once it answers."""
    extras.require("ui", "The web UI")
    _ = home.settings, home.key  # a fault in either is told here, not in Dagster's log
    home.dagster.mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(home.dagster / "ui.lock", timeout=0):
            if _answers(port):
                raise OnrecordError(f"Port {port} is in use. Choose another with --port.")
            write_settings(home)
            os.environ.update(DAGSTER_HOME=str(home.dagster), ONRECORD_HOME=str(home.path))
            os.environ[_STARTED_IN] = str(Path.cwd())
            with dg.DagsterInstance.get() as instance:
                end_abandoned_runs(instance)
            threading.Thread(target=_announce, args=(port, on_ready), daemon=True).start()
            threading.Thread(target=watch, args=(f"http://{HOST}:{port}",), daemon=True).start()
            _run_dagster(home, port)
    except Timeout:
        raise OnrecordError("`onrecord ui` is already running for this home.") from None


def write_settings(home: Home) -> None:
    """Copies Dagster's settings into the home, once. An earlier release's copy gains the log level that it lacks."""
    file = home.dagster / _SETTINGS.name
    if not file.exists():
        write_atomically(file, _SETTINGS.read_bytes())
    elif not re.search(rb"\bpython_logs\b", settings := file.read_bytes()):
        write_atomically(file, settings + _QUIET)


def typed_path(path: str) -> Path:
    """Returns a path from the launchpad as it would be meant in the shell that started `onrecord ui`."""
    return Path(os.environ.get(_STARTED_IN, ""), Path(path).expanduser()).absolute()


def end_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """A run that ended with the machine would keep its place in Dagster's queue for ever."""
    statuses = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
    for run in instance.get_runs(dg.RunsFilter(statuses=statuses)):
        instance.report_run_failed(run, "It was cut off when the UI stopped. The next run goes on from there.")


def _run_dagster(home: Home, port: int) -> None:
    """In this process, so that whatever ends the command ends Dagster's services too."""
    # Dagster treats a request to terminate as it does Ctrl-C, which a shell has its background jobs ignore.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    levels = ("--log-level", "error", "--code-server-log-level", "error")
    sys.argv = ["dagster", "dev", "-h", HOST, "-p", str(port), "-m", "onrecord.pipelines.definitions", *levels]
    # Its successor, `dg dev`, needs a further package and a project folder.
    with chdir(home.dagster), warnings.catch_warnings(action="ignore", category=dg.SupersessionWarning):
        try:
            runpy.run_module("dagster", run_name="__main__")
        except SystemExit as exit:
            if exit.code:
                raise OnrecordError("Dagster stopped; its messages are above.") from None


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port), timeout=1):
        return True
    return False


def _announce(port: int, on_ready: Callable[[str], None]) -> None:
    while not _answers(port):
        time.sleep(0.5)
    on_ready(f"http://{HOST}:{port}")
