"""`onrecord mcp`, and `onrecord token` for its HTTP clients."""

import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from ...search.library import Library
from ...search.memory import Memory
from ..mcp_server import tokens
from ..options import open_home

_LOOPBACK, _PORT = "127.0.0.1", 8765

token = typer.Typer(no_args_is_help=True)


def mcp(
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP at /mcp, not stdio.")] = False,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help=f"Where to listen. Default: {_LOOPBACK}. Any other needs a token."),
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="N", min=0, max=65535, help=f"Default: {_PORT}.")] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which clients reach this server. Repeatable.")
    ] = None,
) -> None:
    if not http and (host is not None or port is not None or allow_host):
        raise typer.BadParameter("--host, --port and --allow-host go with --http")
    with Memory(Library(open_home()), started_in=Path.cwd().resolve()) as memory:
        warming = Thread(target=memory.warm)  # while the SDK is imported and the client says hello
        warming.start()
        try:
            with suppress(KeyboardInterrupt):
                if http:
                    from ..mcp_server.http import serve

                    address = _LOOPBACK if host is None else host.strip("[]")
                    serve(memory, address, _PORT if port is None else port, allow_host or (), _announce)
                else:
                    from ..mcp_server.server import build

                    build(memory).run()
        finally:
            warming.join()


def _announce(url: str) -> None:
    print(f"Serving {url}. Stop with Ctrl-C.", file=sys.stderr, flush=True)


@token.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Whose token it is.")],
    project: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A project that it may read. Repeatable. Default: all.")
    ] = None,
) -> None:
    """Make a token and print it, this once."""
    place = open_home()
    with Memory(Library(place)) as memory:
        known = {row["project"] for row in memory.projects()["results"]}
    print(tokens.add(place, name, project or ()))
    for unknown in sorted(set(project or ()) - known):
        print(f"warning: no project is named exactly {unknown} yet.", file=sys.stderr)
    print("Clients send it as `Authorization: Bearer TOKEN`. It cannot be shown again.", file=sys.stderr)


@token.command("list")
def list_tokens() -> None:
    """List the tokens and what each may read."""
    for name, grant in tokens.stored(open_home()).items():
        print(f"{name}: {'all projects' if grant.projects is None else ', '.join(grant.projects)}")


@token.command()
def revoke(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Withdraw a token. A running server refuses it from its next request."""
    tokens.revoke(open_home(), name)
    print(f"Revoked {name}.")
