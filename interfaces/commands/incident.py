"""`onrecord incident`: an error becomes a cited issue."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event, current_thread, main_thread
from typing import Annotated

import typer

from ...knowledge.errors import UsageError
from ...knowledge.home import Home
from ...models.http import key_in
from ...pipelines.incidents.filing import Desk, file_waiting, preview, preview_waiting, require_configured
from ...pipelines.incidents.fixing import fix_waiting
from ...pipelines.incidents.intake import read_error
from ...pipelines.incidents.places import Places
from ...pipelines.incidents.queue import Queue
from ...pipelines.progress import Progress
from ...renderers.page import count
from ..console import Terminal
from ..options import open_home

_LARGEST = 10_000_000  # bytes of a log
_SHORTEST_SECRET = 16
_say = partial(print, flush=True)


def incident(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A stack trace, a log or JSON. Default: standard input.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="File it, notify and run the fix command.")] = False,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Whose error it is.")] = None,
    repo: Annotated[
        Path, typer.Option(metavar="DIR", show_default=False, help="Default: the one you are in, or the project's.")
    ] = Path(),
    service: Annotated[str, typer.Option(metavar="NAME", help="For an error that names none.")] = "",
    environment: Annotated[str, typer.Option(metavar="NAME", help="Likewise.")] = "",
    waiting: Annotated[bool, typer.Option("--waiting", help="Read no error, and handle those that wait.")] = False,
    listen: Annotated[bool, typer.Option("--listen", help="Take signed errors at POST /api/webhook/errors.")] = False,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="With --listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="With --listen.")] = 8770,
) -> None:
    home = open_home()
    if listen + waiting + bool(file or service or environment) > 1:
        raise UsageError("Give an error, --waiting or --listen, and only one of them.")
    if not repo.is_dir():
        raise UsageError(f"{repo} is no folder.")
    if apply or listen:
        require_configured(home)
    if listen:
        return _listen(home, repo.resolve(), project, apply, host, port)
    desk, queue = Desk(home, Places(home, repo.resolve(), project), Progress(Terminal()), _say), Queue(home)
    desk.redactor.check()
    if not waiting:
        error = read_error(_read(file), desk.redactor, service, environment)
        (queue.add if apply else partial(preview, desk))(error, desk.places.project(error.service))
    if apply:
        with _ending_tidily():
            file_waiting(desk)
            fix_waiting(desk, Event())
    left = [entry for entry in queue.entries().values() if entry and entry.error]
    for entry in left if waiting and not apply else ():
        preview_waiting(desk, entry)
    if left:
        _say(f"{count(len(left), 'error waits', 'errors wait')} in {queue.folder} for the next --apply.")
    elif waiting:
        _say("No error waits.")
    if not apply:
        off = "" if "incidents" in home.settings.model_fields_set else ", once onrecord.toml has [incidents]"
        _say(f"This was a dry run, and nothing was changed. --apply files it{off}.")
    if desk.progress.failed:
        raise typer.Exit(1)
    return None


def _read(file: Path | None) -> bytes:
    if file and file != Path("-"):
        with file.open("rb") as stream:
            data = stream.read(_LARGEST + 1)
    elif sys.stdin is None or sys.stdin.isatty():
        raise UsageError("Give a file with the error, or pipe it in.")
    else:
        data = sys.stdin.buffer.read(_LARGEST + 1)
    if len(data) > _LARGEST:
        raise UsageError(f"It is over {_LARGEST // 1_000_000} MB. Give the part with the error, such as the log's end.")
    return data


def _listen(home: Home, folder: Path, project: str | None, apply: bool, host: str, port: int) -> None:
    from ...pipelines.incidents.background import Background
    from .. import serving, webhook

    settings = home.settings.incidents
    if len(secret := key_in(settings.secret_variable)) < _SHORTEST_SECRET:
        raise UsageError(
            f"Set {settings.secret_variable} to the secret with which senders sign, of {_SHORTEST_SECRET} characters "
            "or more. Without it, anybody could file issues."
        )

    def announce(address: str) -> None:
        dry = "" if apply else " This is a dry run: errors are shown, and kept for --apply."
        print(f"Listening at {address}{webhook.PATH}{dry}", file=sys.stderr, flush=True)

    with _ending_tidily(), Background(home, folder, project, apply, Terminal(), _say) as background:
        app = webhook.Webhook(secret, settings.requests_per_minute, background.accept)
        serving.serve(app, host, port, announce, http=webhook.Impatient, lifespan="off")


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """CI and service managers stop a job with SIGTERM, which would leave a fix command running."""
    if current_thread() is not main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
