"""What a run with a model would send and cost. Nothing here reaches a network."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....extractors.llm.tasks import PAIRS, NumberedRequest
from ....knowledge.errors import OnrecordError, UsageError, describe
from ....knowledge.files import write_atomically
from ....knowledge.store import projects, replies
from ....knowledge.store.working import Store
from ....models.batch_file import request_line
from ....models.provider import Batching, Price, Provider, Usage
from . import pending
from .inbox import issue
from .job import ModelJob


@dataclass
class Load:
    """What is pending for one project."""

    requests: int = 0
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    pairs: int = 0

    def add(self, request: NumberedRequest) -> None:
        self.requests += 1
        self.characters += request.characters
        self.input_tokens += request.input_tokens
        self.output_tokens += request.task.output_tokens(request.text)
        self.pairs += len(request.sheets) * (request.task is PAIRS)

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens)


@dataclass
class Plan:
    price: Price
    batch_share: float | None  # of the price, if the provider takes batch jobs
    batch_jobs: Counter[str]  # to collect, by provider
    given_up: int  # conversations with a part that is not sent again
    projects: dict[str, Load] = field(default_factory=lambda: defaultdict(Load))  # in the order of sending
    total: Load = field(default_factory=Load)


def read_again(store: Store, project: str) -> None:
    if not (ids := projects.members(store, project)):
        raise UsageError(f"There is no project {project}. `onrecord status` lists them.")
    replies.retire(store, ids)


def make_plan(job: ModelJob, provider: Provider, file: Path | None, show: Callable[[NumberedRequest], None]) -> Plan:
    """Prices the next round of requests. With `file`, they are also written there, to be answered elsewhere."""
    plan = Plan(
        provider.price(),
        provider.batch_share if isinstance(provider, Batching) else None,
        Counter(batch.provider for batch in replies.batch_jobs(job.store)),
        replies.count_given_up(job.store),
    )
    lines: list[bytes] = []
    written: list[NumberedRequest] = []
    for project, request in pending.outbound(job):
        plan.projects[project].add(request)
        plan.total.add(request)
        show(request)
        if file:
            lines.append(f"{request_line(request, plan.price.model, provider.limits.max_output_tokens)}\n".encode())
            written.append(replace(request, text="", halves=tuple))
    if file:
        issue(job.store, written)
        try:
            write_atomically(file, b"".join(lines))
        except OSError as error:
            raise OnrecordError(f"Cannot write {file}: {describe(error)}.") from None
    return plan
