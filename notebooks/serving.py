"""Runs marimo's server in this process, so that it cannot outlive the command."""

import os
import runpy
import secrets
import shutil
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from ..knowledge.errors import OnrecordError, describe
from ..knowledge.home import Home
from . import NOTEBOOKS, START

_INSTALLED = Path(__file__).parent
_FILES = [f"{name}.py" for name in (START, *NOTEBOOKS)]
_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 2718

# These override the user's own marimo settings, which were not chosen with private chats in mind.
_SETTINGS = (
    "ai.enabled=false",
    "completion.copilot=false",
    "mcp.presets=[]",
    "runtime.auto_instantiate=true",  # which also keeps the editor from saving outputs, out of reach of `forget`
    "runtime.default_auto_download=[]",
    "runtime.dotenv=[]",
    "server.base_url=",
    "server.proxy=null",
    "server.skip_update_check=true",
    "server.token_password_file=null",
    "sharing.html=false",
    "sharing.molab=false",
    "sharing.wasm=false",
)


def editable_copies(home: Home) -> Path:
    """The folder of the user's own copies. One that exists is never overwritten."""
    folder = home.path / "notebooks"
    folder.mkdir(exist_ok=True)
    for file in _FILES:
        if not (folder / file).exists():
            shutil.copyfile(_INSTALLED / file, folder / file)
    return folder


def free_port(wanted: int | None) -> int:
    """With no wish, marimo's usual port if it is free, else any."""
    try:
        with socket.create_server((_LOOPBACK, _USUAL_PORT if wanted is None else wanted)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        if wanted is None:
            return free_port(0)
        cause = os.strerror(error.errno) if error.errno else describe(error)
        raise OnrecordError(f"Cannot listen on port {wanted}: {cause}. Choose another with --port.") from None


def serve(home: Home, name: str | None, port: int, copies: Path | None, on_ready: Callable[[str], None]) -> None:
    """Serves every notebook until interrupted: to read, or to edit if `copies` is given.

    `on_ready` gets the address of the named notebook, or of the start page, with the access token.
    """
    os.environ["ONRECORD_HOME"] = str(home.path)
    token = secrets.token_urlsafe(24)
    address = f"http://{_LOOPBACK}:{port}/?file={name or START}.py&access_token={token}"
    Thread(target=_when_listening, args=(port, lambda: on_ready(address)), daemon=True).start()

    targets = ["edit", str(copies)] if copies else ["run", *(str(_INSTALLED / file) for file in _FILES)]
    options = [f"--host={_LOOPBACK}", f"--port={port}", "--token", f"--token-password={token}", "--headless"]
    settings = [f"--config={setting}" for setting in _SETTINGS]
    sys.argv = ["marimo", "--quiet", "--log-level=error", *targets, *options, "--no-sandbox", *settings]
    try:
        runpy.run_module("marimo", run_name="__main__")
    except SystemExit as exit:
        if exit.code:
            raise OnrecordError("marimo stopped; its messages are above.") from None


def _when_listening(port: int, then: Callable[[], None]) -> None:
    while True:
        try:
            socket.create_connection((_LOOPBACK, port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            return then()
