"""What a run with a model would send and cost. Nothing here reaches a network."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....extractors.llm.tasks import TOPICS, NumberedRequest
from ....knowledge.errors import OnrecordError, UsageError, describe
from ....knowledge.files import write_atomically
from ....knowledge.store import projects, replies, rulings
from ....knowledge.store.working import Store
from ....models.batch_file import request_line
from ....models.provider import Batching, Price, Provider, Usage
from . import pending
from .inbox import issue
from .job import ModelJob

_TOKENS_PER_ITEM = 100  # of an answer to a reading
_PER_RECORD = Usage(110, 12)  # of a request about topics, with its share of the instructions


@dataclass
class Load:
    """What is pending for one project."""

    requests: int = 0
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    topics: int = 0
    records: float = 0  # that the reading is expected to give

    def add(self, request: NumberedRequest) -> None:
        self.requests += 1
        self.characters += request.characters
        self.input_tokens += request.input_tokens
        self.output_tokens += (output := request.task.output_tokens(request.text))
        if request.task is TOPICS:
            self.topics += len({sheet.topic for sheet in request.sheets})
        else:
            self.records += output / _TOKENS_PER_ITEM

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens)

    @property
    def to_follow(self) -> Usage:
        """A guess at the topics of what is still to be read."""
        return Usage(round(self.records * _PER_RECORD.input), round(self.records * _PER_RECORD.output))


@dataclass
class Plan:
    price: Price
    file_model: str  # that a file of the requests names
    batch_share: float | None  # of the price, if the provider takes batch jobs
    batch_jobs: Counter[str]  # to collect, by provider
    given_up: int  # conversations with a part that is not sent again
    projects: dict[str, Load] = field(default_factory=lambda: defaultdict(Load))  # in the order of sending
    total: Load = field(default_factory=Load)


def ask_again(store: Store, project: str, *, reading: bool) -> None:
    """Makes a project's topics due, and with `reading` its conversations too."""
    if not (ids := projects.members(store, project)):
        raise UsageError(f"There is no project {project}. `onrecord status` lists them.")
    rulings.retire(store, ids)
    if reading:
        replies.retire(store, ids)


def make_plan(
    job: ModelJob,
    provider: Provider,
    file: Path | None,
    show: Callable[[NumberedRequest], None],
    model: str | None = None,
) -> Plan:
    """Prices the next round of requests. With `file`, they are also written there, to be answered elsewhere.

    The file names `model`, or else the provider's.
    """
    plan = Plan(
        provider.price(),
        model or provider.price().model,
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
            lines.append(f"{request_line(request, plan.file_model, provider.limits.max_output_tokens)}\n".encode())
            written.append(replace(request, text="", halves=tuple))
    if file:
        issue(job.store, written)
        try:
            write_atomically(file, b"".join(lines))
        except OSError as error:
            raise OnrecordError(f"Cannot write {file}: {describe(error)}.") from None
    return plan
