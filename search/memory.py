"""Every query, as a method."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from ..knowledge.records import Kind
from ..knowledge.store.snapshot import NothingPublishedError
from ..models.embeddings import static
from ..models.embeddings.embedders import DEFAULT, embedder_for
from ..text import echo
from .index.documents import CORPORA
from .library import Library
from .questions import arguments as a
from .questions import briefing, history, projects, reading, trace
from .questions.answers import NOTICE, Answer, NothingFoundError, Scope, packed, record_row, remarks, turn_row
from .retrieval.catalog import Catalog
from .retrieval.passages import passages_for
from .retrieval.record_search import RecordFilter, search_records
from .retrieval.turn_search import TurnFilter, search_turns

Limit = Annotated[int, Field(ge=1, le=1000)]

_MOST_NAMES = 20


@dataclass(frozen=True)
class Memory(AbstractContextManager["Memory"]):
    """Read-only questions to a home's latest snapshot. Safe to use from several threads, and during a run.

    Each answer is a dictionary of JSON values. When it is empty, `reason` says why.
    """

    library: Library
    started_in: Path | None = None  # the repository around this folder is the default project
    only: Collection[str] | None = None  # the projects that may be read; None for all
    now: Callable[[], datetime] = field(default=lambda: datetime.now(UTC), repr=False)

    @a.checked
    def search(
        self,
        query: str,
        *,
        kind: a.Kinds = None,
        project: a.Project = None,
        path: a.FilePath = None,
        scope: a.Reach = None,
        since: a.Since = None,
        days: a.Days = None,
        limit: Limit = 10,
        max_tokens: a.Budget | None = None,
        include_superseded: bool = False,
        whole: bool = False,
    ) -> Answer:
        """Ranked records, and as `passages` up to three turns that say what they do not.

        With `whole`, each record has every field and citation of the export.
        """
        earliest = a.earliest(since, days, self.now())
        kinds: Collection[Kind] = [kind] if isinstance(kind, str) else kind or ()

        def ask(within: Scope, head: Answer) -> Answer:
            global_from = within.readable if scope == "global" or not within.named else ()
            filter = RecordFilter(within.projects, global_from, kinds, path, scope, earliest, include_superseded)
            found = search_records(within.catalog, query, filter, limit, self.now().date())
            rows = [record_row(within, record, whole=whole) for record in found.results]
            turns = []
            if not (kinds or path or scope or echo.RECORD_ID.fullmatch(query.strip())):  # those ask for records alone
                among = TurnFilter(within.projects, earliest)
                turns = passages_for(within.catalog, query, among, found.results, self.now().date())
            passages = [turn_row(t, t["start"], t["end"]) | ({"outdated": ids} if ids else {}) for t, ids in turns]
            return packed(head | remarks(found), {"results": rows, "passages": passages}, max_tokens, "results")

        return self._answer(project, ask, ("results", "passages"))

    @a.checked
    def search_conversations(
        self,
        query: str,
        *,
        project: a.Project = None,
        role: a.Speaker = None,
        since: a.Since = None,
        days: a.Days = None,
        limit: Limit = 10,
        max_tokens: a.Budget | None = None,
        whole: bool = False,
    ) -> Answer:
        """Ranked turns, cut to the matching passage. With `whole` they are uncut, and `start` and `end` mark it."""
        earliest = a.earliest(since, days, self.now())

        def ask(within: Scope, head: Answer) -> Answer:
            filter = TurnFilter(within.projects, earliest, role)
            found = search_turns(within.catalog, query, filter, limit, self.now().date())
            rows = [turn if whole else turn_row(turn, turn["start"], turn["end"]) for turn in found.results]
            return packed(head | remarks(found), {"results": rows}, max_tokens)

        return self._answer(project, ask)

    @a.checked
    def read_conversation(
        self,
        conversation_id: str,
        turn: a.TurnNumber = None,
        *,
        context: a.Around = 2,
        offset: a.Offset = 0,
        max_tokens: a.Budget = 3000,
    ) -> Answer:
        """The turns around one turn, or without `turn` a summary. A record's id stands for its first quote."""
        id = _clean(conversation_id)
        if turn is None and echo.RECORD_ID.fullmatch(id):
            return self._answer(None, lambda within, _: reading.around_record(within, _head(), id, context, max_tokens))
        if turn is None:
            return self._answer(None, lambda within, _: reading.summary(within, _head(), id, max_tokens))
        return self._answer(
            None, lambda within, _: reading.turns_around(within, _head(), id, turn, context, offset, max_tokens)
        )

    @a.checked
    def briefing(self, project: a.Project = None, *, days: a.Lately = 14, max_tokens: a.Budget = 3000) -> Answer:
        """What holds, is open, changed lately or was ruled out, and recurring problems with what solved them."""
        lists = ("holds", "open", "changed", "ruled_out", "recurring")
        return self._answer(project, lambda within, head: briefing.briefing(within, head, days, max_tokens), lists)

    @a.checked
    def history(self, subject: str, *, project: a.Project = None, max_tokens: a.Budget = 3000) -> Answer:
        """The records about a record's id, a file or a name, oldest first, with the commits and chats behind them."""
        return self._answer(
            project,
            lambda within, head: history.history(within, head, _clean(subject), max_tokens, self.now().date()),
            ("results", "commits", "chats"),
        )

    @a.checked
    def trace_error(self, error: str, *, project: a.Project = None, max_tokens: a.Budget = 3000) -> Answer:
        """The commits that last changed the files in an error, the records about them, and earlier fixes."""
        return self._answer(
            project,
            lambda within, head: trace.trace(within, head, _clean(error), max_tokens, self.now().date()),
            ("commits", "results", "fixes", "failures", "mentions"),
        )

    def projects(self) -> Answer:
        """Each project with its size, and the one that queries are about by default."""
        return self._answer(
            None, lambda within, head: _head() | {"default": head["project"], "results": briefing.overview(within)}
        )

    def pages(self, project: str) -> dict[str, str]:
        """A project's pages, as file name to Markdown. Empty if there is no project of exactly this name."""
        from ..renderers.project import render_project

        with suppress(NothingPublishedError), self.library.open() as catalog:
            if project in self._readable(catalog):
                return catalog.once(("pages", project), lambda: render_project(catalog.database, project))
        return {}

    def limited_to(self, projects: Collection[str] | None) -> Self:
        """The same memory, as if it held no other project."""
        return replace(self, only=projects)

    def warm(self) -> None:
        """Loads what the first query would wait for. Any fault is left for that query to report."""
        with suppress(Exception), self.library.open() as catalog:
            for corpus in CORPORA:
                if embedder := embedder_for(catalog.settings.embedding, corpus):
                    catalog.shelf(corpus).vectors(catalog.database, embedder.name)
                    if embedder is DEFAULT:
                        embedder.query("warm")
            static.embed(["warm"])

    def close(self) -> None:
        self.library.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer(
        self, project: str | None, ask: Callable[[Scope, Answer], Answer], lists: Collection[str] = ("results",)
    ) -> Answer:
        head = _head()
        try:
            with self.library.open() as catalog:
                scope = self._scope(catalog, _clean(project or ""))
                head["project"] = scope.projects[0] if len(scope.projects) == 1 else "all"
                return ask(scope, head)
        except (NothingFoundError, NothingPublishedError) as nothing:
            return head | {"reason": str(nothing)} | {name: [] for name in lists} | {"dropped_for_budget": 0}

    def _readable(self, catalog: Catalog) -> list[str]:
        return [project for project in catalog.projects if self.only is None or project in self.only]

    def _scope(self, catalog: Catalog, asked: str) -> Scope:
        readable, settings = self._readable(catalog), self.library.settings
        if not readable:
            raise NothingFoundError("No conversation is stored that can be read. Start with `onrecord run PATH`.")
        if not asked:
            here = self.started_in and projects.of_folder(catalog, settings, self.started_in, readable)
            return Scope(catalog, here or readable, readable, named=False)
        if chosen := projects.resolve(catalog, settings, asked, readable, self.started_in or Path.cwd()):
            return Scope(catalog, chosen, readable, named=True)
        more = " and others" * (len(readable) > _MOST_NAMES)
        raise NothingFoundError(f"There is no such project. There are: {', '.join(readable[:_MOST_NAMES])}{more}.")


def _head() -> Answer:
    return {"notice": NOTICE}


def _clean(text: str) -> str:
    """A broken surrogate, which JSON and a Windows console can both deliver, cannot be sent to the database."""
    return text.encode(errors="ignore").decode().strip()
