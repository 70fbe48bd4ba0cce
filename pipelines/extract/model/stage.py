"""Has a model read what is unread, if the user chose one, and in any case keeps the records of earlier answers."""

from collections import Counter

from ....knowledge import registry
from ....knowledge.errors import OnrecordError, UsageError
from ....knowledge.home import Home
from ....knowledge.store.replies import batch_jobs
from ....knowledge.store.working import Store
from ....models.provider import provider_named
from ....redaction import Redactor
from ....renderers.page import count
from ...progress import Counts, Progress
from .job import ModelChoice, ModelJob, awaiting_replay


def is_due(home: Home, store: Store, choice: ModelChoice) -> bool:
    """Says whether the stage has anything to send, take in, replay or report."""
    return bool(choice.provider or choice.replies or choice.batch or awaiting_replay(store) or batch_jobs(store))


def extract_with_model(home: Home, store: Store, redactor: Redactor, progress: Progress, choice: ModelChoice) -> Counts:
    """Runs the stage. A model that cannot be used fails the run, but the pages are still written from what there is."""
    if choice.batch and not (choice.provider and _takes_batches(choice.provider)):
        able = " or ".join(filter(_takes_batches, registry.names("providers")))
        raise UsageError(f"--batch needs --extractor {able}. For other batch services, use `onrecord plan --requests`.")
    job = ModelJob(home, store, redactor, progress, choice)
    job.replay()
    try:
        if choice.replies:  # a file of answers stands in for the model, even when a provider is named
            from .replies import take_replies

            take_replies(job, choice.replies)
        elif choice.provider:
            _use_model(job, choice.provider)
    except OnrecordError as error:
        progress.fail(str(error))
    job.replay()
    for name, jobs in Counter(out.provider for out in batch_jobs(store)).items():
        progress.note(
            f"{name.capitalize()} has {count(jobs, 'batch job')} in hand, which can take a day. "
            f"`onrecord run --extractor {name} --batch` collects what is ready."
        )
    return job.counts


def _takes_batches(name: str) -> bool:
    return hasattr(registry.load("providers", name), "submit")


def _use_model(job: ModelJob, name: str) -> None:
    from . import batch, live, pending

    provider = provider_named(name, job.home.settings.llm)
    batch.collect(job, name, provider)
    if not next(pending.next_round(job), None):
        job.progress.note("Nothing was left to send to the model.")
    elif job.choice.batch:
        batch.submit(job, name, provider)
    else:
        live.send(job, name, provider)
