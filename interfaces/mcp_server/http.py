"""Streamable HTTP, behind one guard that checks the Host, the Origin and the token of every request."""

from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ... import __version__
from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.home import Home
from ...knowledge.store import migrations
from ...knowledge.store.snapshot import current_path
from ...search.memory import Memory
from .. import serving
from ..serving import bracketed, is_loopback
from . import tokens
from .server import build

HEALTH = "/health"

# Empty unless the guard has set it, so that a request which somehow went round the guard can read nothing.
_allowed: ContextVar[Collection[str] | None] = ContextVar("allowed", default=())


class _Guard:
    def __init__(self, app: ASGIApp, home: Home, security: TransportSecuritySettings, locked: bool) -> None:
        self.app, self.home, self.locked = app, home, locked
        self.headers = TransportSecurityMiddleware(security)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = Request(scope)
        answer = await self.headers.validate_request(request)
        if answer is None:
            answer = _health(self.home) if scope["path"] == HEALTH else self._admit(request)
        return await (answer or self.app)(scope, receive, send)

    def _admit(self, request: Request) -> Response | None:
        """Tokens are read for each request, so revoking one takes effect at once. Revoking the last opens nothing."""
        try:
            grants = tokens.grants(self.home)
        except (OnrecordError, OSError):
            return JSONResponse({"error": "The server cannot read its tokens."}, 503)
        self.locked = self.locked or bool(grants)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        grant = tokens.grant_for(token.strip(), grants) if scheme.lower() == "bearer" else None
        if self.locked and grant is None:
            return JSONResponse({"error": "A valid bearer token is needed."}, 401, {"WWW-Authenticate": "Bearer"})
        _allowed.set(grant.projects if grant else None)
        return None


def application(memory: Memory, host: str, names: Sequence[str] = ()) -> ASGIApp:
    """`names` are further host names under which clients reach it. Refuses to serve others without a token."""
    home = memory.library.home
    locked = bool(tokens.grants(home))
    if not locked and (outside := next((name for name in (host, *names) if not is_loopback(name)), None)) is not None:
        raise UsageError(
            f"Serving on {outside or 'every address'} would let other machines read your chats, so it needs a token. "
            f"Make one with `onrecord token add NAME`, or set {tokens.VARIABLE}."
        )
    hosts = [bracketed(name) + port for name in ("127.0.0.1", "localhost", "::1", host, *names) for port in ("", ":*")]
    origins = [f"{scheme}://{name}" for scheme in ("http", "https") for name in hosts]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    # Without sessions, no request can run with the rights of the one that opened a session.
    app = build(memory, _allowed.get).streamable_http_app(
        stateless_http=True, json_response=True, transport_security=security
    )
    return _Guard(app, home, security, locked)


def serve(memory: Memory, host: str, port: int, names: Sequence[str], announce: Callable[[str], None]) -> None:
    serving.serve(application(memory, host, names), host, port, lambda address: announce(f"{address}/mcp"))


def _health(home: Home) -> Response:
    schema = int(migrations.known()[-1][1:4])
    return JSONResponse({"status": "ok", "version": __version__, "schema": schema, "ready": bool(current_path(home))})
