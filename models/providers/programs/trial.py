"""A listener on this machine that shows what a program would send to its model. The request holds no chat text."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any

from pydantic import BaseModel

from ...provider import Request, Task


class _Nothing(BaseModel):
    pass


TRIAL = Request("trial", Task("trial", "Answer with an empty object.", _Nothing, len), "This is a trial.")


@contextmanager
def listening() -> Iterator[tuple[str, list[Any]]]:
    """Yields an address that turns down every request, and the list of their bodies."""
    bodies: list[Any] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            with suppress(ValueError):
                bodies.append(json.loads(self.rfile.read(int(self.headers.get("content-length", 0)))))
            self.send_error(400)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}", bodies
        finally:
            server.shutdown()


def offers_tools(value: Any) -> bool:
    """Says whether there is a list of tools anywhere in it: they may also come as an item of the input."""
    if isinstance(value, dict):
        return bool(value.get("tools")) or offers_tools(list(value.values()))
    return isinstance(value, list) and any(map(offers_tools, value))
