"""Listening on a port, for the MCP server, the web app and the webhook for errors."""

import ipaddress
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from ..knowledge.errors import OnrecordError, describe


def serve(
    app: ASGIApp, host: str, port: int, announce: Callable[[str], None], or_any_port: bool = False, **options: Any
) -> None:
    """Serves until it is interrupted. `announce` is given the address once requests can be made.

    `options` are uvicorn's.
    """
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if or_any_port:
            return serve(app, host, 0, announce, **options)
        cause = describe(error).partition(" (while")[0]
        raise OnrecordError(f"Cannot listen on {host} port {port}: {cause}. Choose another with --port.") from None
    with listener:
        announce(f"http://{bracketed(host)}:{listener.getsockname()[1]}")
        return uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", **options)).run([listener])


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return address.is_loopback if (address := ip_address(host)) else host.lower() == "localhost"


def bracketed(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 else host
