"""One request: what it asks for, checked, and how a page is made of the answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Generic, TypeVar

from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse, Response

from ...knowledge.errors import UsageError
from ...pipelines.review.desk import Desk, Standing
from ...search.retrieval.catalog import Catalog
from .follower import Follower
from .markup import environment, url

T = TypeVar("T")

_PASSING = ("token", "done")  # no part of a view's address
_LARGEST = 10**9


class NotFoundError(UsageError):
    pass


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: Sequence[T]
    number: int  # from 1
    last: int
    total: int


@dataclass(frozen=True)
class Visit:
    path: str
    given: QueryParams  # the query, or a form's fields
    catalog: Catalog
    follower: Follower
    form_key: str

    @property
    def desk(self) -> Desk:
        return self.follower.desk

    def text(self, name: str) -> str:
        return self.given.get(name, "").replace("\0", "").strip()

    def number(self, name: str) -> int | None:
        given = self.text(name)
        if given and not (given.isdecimal() and len(given) < 20 and int(given) < _LARGEST):
            raise UsageError(f"In this address, {name} must be a whole number.")
        return int(given) if given else None

    def day(self, name: str) -> str:
        try:
            return self.text(name) and date.fromisoformat(self.text(name)).isoformat()
        except ValueError:
            raise UsageError(f"In this address, {name} must be a date such as 2026-03-31.") from None

    @cached_property
    def project(self) -> str | None:
        """The one that was asked for, or the only one."""
        name, known = self.given.get("project"), self.catalog.projects
        if name and name not in known:
            raise NotFoundError("There is no project of that name. Its chats may have been moved or forgotten.")
        return name or (known[0] if len(known) == 1 else None)

    @cached_property
    def standing(self) -> Standing:
        return self.desk.standing(self.catalog, self.project)

    @property
    def shown(self) -> Collection[str]:
        """The ids on the chosen project's CURRENT.md."""
        return self.desk.shown(self.catalog, self.project) if self.project else ()

    def paged(self, items: Sequence[T], size: int = 50) -> Paged[T]:
        last = max(-(-len(items) // size), 1)
        number = min(self.number("page") or 1, last)
        return Paged(items[(number - 1) * size : number * size], number, last, len(items))

    def here(self, **changes: object) -> str:
        """Returns this view's address with some of its query changed."""
        return url(self.path, **{name: value for name, value in self.given.items() if name not in _PASSING} | changes)

    def page(self, template: str, section: str, /, **values: object) -> Response:
        """`values` may have the `project` that the page turned out to be about, and a more exact `address`."""
        project = str(values["project"]) if "project" in values else self.project
        common = {
            "visit": self,
            "project": project,
            "section": section,
            "address": self.here(),
            "projects": self.catalog.projects,
            "to_review": project and len(self.desk.queue(self.catalog, project)),
            "done": self.desk.filing(self.text("done")),
            "undoable": self.desk.latest(),
        }
        return HTMLResponse(environment().get_template(template).render(common | values))
