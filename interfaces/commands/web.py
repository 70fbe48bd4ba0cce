"""`onrecord web`: read and correct the record in a browser."""

import sys
import webbrowser
from contextlib import closing, suppress
from threading import Thread
from typing import Annotated

import typer

from ...knowledge.errors import OnrecordError
from ...search.library import Library
from .. import serving
from ..options import open_home
from ..web.access import Access
from ..web.app import application
from ..web.follower import Follower

_LOOPBACK, _PORT = "127.0.0.1", 8760
_IDLE = 60  # seconds for which the snapshot stays open


def web(
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help=f"Default: {_PORT}, or any that is free.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback lets other machines in.")
    ] = _LOOPBACK,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which browsers reach this server. Repeatable.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    if not (host := host.strip("[] ")):
        raise typer.BadParameter("it is empty; 0.0.0.0 stands for every address", param_hint="--host")
    access = Access([host, *(allow_host or ())], public=not serving.is_loopback(host))
    follower = Follower(Library(open_home(), _IDLE))

    def announce(address: str) -> None:
        address = f"{address.replace('//0.0.0.0:', f'//{_LOOPBACK}:').replace('[::]', '[::1]')}/?token={access.token}"
        print(address, flush=True)
        reach = f"on {host}, without encryption, to anyone with the token" if access.public else "on this computer only"
        print(f"Serving {reach}. Stop with Ctrl-C.", file=sys.stderr, flush=True)
        follower.start()
        if not no_browser:  # a browser in the terminal would not return
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with closing(follower.desk.library):
        with suppress(KeyboardInterrupt):
            serving.serve(application(follower, access), host, _PORT if port is None else port, announce, port is None)
        follower.stop()
        if follower.behind:
            print("Your corrections are saved. Bringing the pages up to date…", file=sys.stderr, flush=True)
            follower.catch_up()
            if follower.fault:
                raise OnrecordError(f"{follower.fault} `onrecord review apply` tries again.")
