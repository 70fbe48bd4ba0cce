"""Who may ask: the right Host, the token, and for a write, proof that it comes from one of our own pages."""

import hmac
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..serving import ip_address, is_loopback

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # chats stay out of the browser's cache, and Back shows what holds now
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_NO_TOKEN = (
    "onrecord needs its token. Open the address that `onrecord web` printed in your terminal: it is new at each start."
)


def _secret() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Access:
    names: Collection[str] = ()  # further host names under which it is reached
    public: bool = False  # it listens on more than loopback
    token: str = field(default_factory=_secret, repr=False)
    # Every form carries it. A browser sends a cookie to all ports of a host, so the cookie alone proves too little.
    form_key: str = field(default_factory=_secret, repr=False)

    def refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_ours(host):
            return PlainTextResponse("This is not a name of this server. See `onrecord web --allow-host`.", 421)
        foreign = origin is not None and origin.partition("://")[2].lower() != host.lower()
        fetched_from = request.headers.get("sec-fetch-site", "none")
        if foreign or (request.method not in ("GET", "HEAD") and fetched_from not in ("same-origin", "none")):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if not (self.in_address(request) or same(request.cookies.get(self.cookie(request), ""), self.token)):
            return PlainTextResponse(_NO_TOKEN, 401)
        return None

    def in_address(self, request: Request) -> bool:
        return same(request.query_params.get("token", ""), self.token)

    def cookie(self, request: Request) -> str:
        """Returns a name with the port in it, so that two homes can be open at once."""
        return f"onrecord-{(request.scope.get('server') or ('', 0))[1]}"

    def _is_ours(self, host: str) -> bool:
        """A bare IP address is safe on any interface: only a name can be pointed at us by a stranger's DNS."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        known = is_loopback(name) or name in map(str.lower, self.names) or (self.public and ip_address(name))
        return bool(known) and "@" not in host


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


class Guard:
    """Checks every request, and puts the policy on every response."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, access = Request(scope), self.access
        refusal = access.refusal(request)

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"].startswith("/static/") and message["status"] < 400:
                    headers["Cache-Control"] = "no-cache"
                if refusal is None and access.in_address(request):
                    cookie = f"{access.cookie(request)}={access.token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        return await (refusal or self.app)(scope, receive, with_policy)
