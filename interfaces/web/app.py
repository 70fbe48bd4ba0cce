"""The routes, and what happens around each view: the snapshot is lent, a form is checked, a fault gets a page."""

import os
from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from ...knowledge.errors import OnrecordError, UsageError, describe
from ...knowledge.store.snapshot import NothingPublishedError
from .access import Access, Guard, same
from .follower import Follower
from .markup import environment
from .views import chats, files, home, masked, records, review, search
from .visit import NotFoundError, Visit

View = Callable[[Visit], Response]

LONGEST_FORM = 200_000  # bytes

READS: dict[str, View] = {
    "/": home.overview,
    "/current": home.current,
    "/records": records.listing,
    "/record": records.one,
    "/search": search.results,
    "/review": review.inbox,
    "/corrections": review.log,
    "/chats": chats.listing,
    "/conversation": chats.one,
    "/files": files.listing,
    "/file": files.one,
    "/download": files.download,
    "/masked": masked.listing,
}
WRITES: dict[str, View] = {
    "/correct": review.correct,
    "/undo": review.undo,
    "/move": chats.move,
    "/apply": review.apply,
}


def application(follower: Follower, access: Access) -> ASGIApp:
    def answer(view: View, path: str, given: QueryParams) -> Response:
        library = follower.desk.library
        try:
            with library.open() as catalog:
                if catalog.projects:
                    return view(Visit(path, given, catalog, follower, access.form_key))
        except NothingPublishedError:
            pass
        except OnrecordError as error:
            status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, UsageError) else 503
            return _fault(status, str(error))
        except Exception as error:  # its text might quote a chat, so it reaches neither the page nor the log
            if os.environ.get("ONRECORD_DEBUG"):
                raise
            return _fault(500, f"An unexpected {describe(error)} stopped this page. ONRECORD_DEBUG=1 shows why.")
        return HTMLResponse(environment().get_template("empty.html").render(home=library.home.path))

    def read(request: Request) -> Response:
        path = request.scope["path"]
        return answer(READS[path], path, request.query_params)

    async def write(request: Request) -> Response:
        body, path = b"", request.scope["path"]
        async for chunk in request.stream():
            if len(body := body + chunk) > LONGEST_FORM:
                return _fault(413, f"A form may hold {LONGEST_FORM:,} bytes at most. Nothing was changed.")
        form = QueryParams(body)
        if not same(form.get("key", ""), access.form_key):
            return _fault(403, "That form is from another site, or from before onrecord was restarted. Reload it.")
        return await run_in_threadpool(answer, WRITES[path], path, form)

    def unknown(request: Request, error: Exception) -> Response:
        return _fault(getattr(error, "status_code", 404), "There is no such page.")

    routes = [
        *(Route(path, read) for path in READS),
        *(Route(path, write, methods=["POST"]) for path in WRITES),
        Route("/state", lambda request: JSONResponse({"state": follower.state, "fault": follower.fault})),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: unknown})
    app.router.redirect_slashes = False
    return Guard(app, access)


def _fault(status: int, message: str) -> Response:
    return HTMLResponse(environment().get_template("fault.html").render(status=status, message=message), status)
