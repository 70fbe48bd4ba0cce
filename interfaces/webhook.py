"""`POST /api/webhook/errors`, on a port of its own. What is not signed costs no disk and no signed sender's turn."""

import asyncio
import hmac
import re
import time
from collections import deque
from collections.abc import Callable
from typing import Any, ClassVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from ..knowledge.errors import UsageError, describe
from ..pipelines.incidents.intake import NoErrorError

PATH = "/api/webhook/errors"
LARGEST = 256 * 1024  # bytes of a body
PATIENCE = 5.0  # seconds for the headers, and again for the body
MOST_UNFINISHED = 128  # connections whose request has not come whole
_SIGNATURE = re.compile(r"(?i)(?:sha256=)?([0-9a-f]{64})")

Answer = tuple[int, dict[str, str]]


class Webhook:
    """`accept` is given a body and the sender's id for it. It returns the error's id once the error is stored."""

    def __init__(self, secret: str, per_minute: int, accept: Callable[[bytes, str], str]) -> None:
        self._secret, self._accept = secret.encode(errors="surrogateescape"), accept
        self._taken: deque[float] = deque(maxlen=per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, content = await self._answer(Request(scope, receive))
        more = {405: {"Allow": "POST"}, 429: {"Retry-After": "60"}, 503: {"Retry-After": "60"}}.get(status, {})
        await JSONResponse(content, status, {"Connection": "close", **more})(scope, receive, send)

    async def _answer(self, request: Request) -> Answer:
        if request.scope["path"].rstrip("/") != PATH or request.method != "POST":
            return 405 if request.scope["path"] == PATH else 404, {"error": f"Errors go to POST {PATH}."}
        too_large = 413, {"error": f"The body is over {LARGEST // 1024} KiB."}
        unsigned = 401, {"error": "X-Signature must be the body's HMAC-SHA256, in hexadecimal."}
        if int(request.headers.get("content-length", 0)) > LARGEST:
            return too_large
        if not (signature := _SIGNATURE.fullmatch(request.headers.get("x-signature", "").strip())):
            return unsigned
        body = bytearray()
        try:
            async with asyncio.timeout(PATIENCE):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > LARGEST:
                        return too_large
        except (TimeoutError, ClientDisconnect):
            return 408, {"error": f"The body did not come within {PATIENCE:g} seconds."}
        if not hmac.compare_digest(hmac.digest(self._secret, body, "sha256"), bytes.fromhex(signature[1])):
            return unsigned
        if len(self._taken) == self._taken.maxlen and self._taken[0] > time.monotonic() - 60:
            return 429, {"error": "Too many errors in a minute."}
        self._taken.append(time.monotonic())
        try:
            id = await run_in_threadpool(self._accept, bytes(body), request.headers.get("idempotency-key", ""))
        except (NoErrorError, UsageError) as error:
            return 400, {"error": str(error)}
        except Exception as error:
            return 503, {"error": f"It was not stored: {describe(error)}"}
        return 202, {"status": "accepted", "id": id}


class Impatient(H11Protocol):
    """Uvicorn waits for headers for ever, so idle strangers could take every socket. Here the oldest gives way."""

    _unfinished: ClassVar[dict["Impatient", asyncio.TimerHandle]] = {}

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._unfinished[self] = self.loop.call_later(2 * PATIENCE, self._drop)
        if len(self._unfinished) > MOST_UNFINISHED:
            next(iter(self._unfinished))._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._drop()

    def _drop(self) -> None:
        if timer := self._unfinished.pop(self, None):
            timer.cancel()
            if self.cycle is None or self.cycle.more_body:
                self.transport.abort()
