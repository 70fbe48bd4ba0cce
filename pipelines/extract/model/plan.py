"""What a run with a model would send and cost. Nothing here reaches a network."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....extractors.llm import cache
from ....extractors.llm.batch_file import request_line
from ....extractors.llm.exchange import Request, Tariff, Usage
from ....extractors.llm.tariffs import tariff_for
from ....knowledge.errors import OnrecordError, UsageError, describe
from ....knowledge.files import write_atomically
from . import pending
from .context import Run


@dataclass
class Load:
    """What is pending for one project."""

    requests: int = 0
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    pairs: int = 0

    def add(self, request: Request) -> None:
        self.requests += 1
        self.characters += request.characters
        self.input_tokens += request.input_tokens
        self.output_tokens += request.output_tokens
        self.pairs += len(request.sheets) * (request.task == "pairs")

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens)


@dataclass
class Plan:
    tariff: Tariff
    batch_jobs: int
    given_up: int  # conversations with a part that is not sent again
    projects: dict[str, Load] = field(default_factory=lambda: defaultdict(Load))  # in the order of sending
    total: Load = field(default_factory=Load)


def read_again(run: Run, project: str) -> None:
    ids = run.store.column("SELECT conversation_id FROM assignments WHERE project = ?", [project])
    if not ids:
        raise UsageError(f"There is no project {project}. `onrecord status` lists them.")
    cache.retire(run.store, ids)


def retry_failed(run: Run) -> None:
    cache.forgive(run.store)


def make_plan(run: Run, file: Path | None = None, show: Callable[[Request], None] = lambda request: None) -> Plan:
    """Prices the next round of requests. With `file`, they are also written there, to be answered elsewhere."""
    plan = Plan(
        tariff_for(run.home.settings.llm, run.options.extractor),
        run.store.value("SELECT count(*) FROM batches"),
        run.store.value(
            f"SELECT count(DISTINCT conversation_id) FROM readings WHERE outcome IN {cache.GIVEN_UP} AND NOT retired"
        ),
    )
    with _request_file(run, file, plan.tariff.model) as write:
        for project, request in pending.outbound(run, pending.pending(run)):
            plan.projects[project].add(request)
            plan.total.add(request)
            show(request)
            write(request)
    return plan


@contextmanager
def _request_file(run: Run, file: Path | None, model: str) -> Iterator[Callable[[Request], None]]:
    lines: list[bytes] = []
    written: list[Request] = []

    def write(request: Request) -> None:
        if file:
            lines.append(f"{request_line(request, model, run.home.settings.llm.max_output_tokens)}\n".encode())
            written.append(replace(request, text="", halves=tuple))

    yield write
    if file:
        cache.issue(run.store, written)
        try:
            write_atomically(file, b"".join(lines))
        except OSError as error:
            raise OnrecordError(f"Cannot write {file}: {describe(error)}.") from None
