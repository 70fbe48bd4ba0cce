"""Has a model read what is unread, if the user chose one, and in any case keeps the records of earlier answers."""

from ....knowledge.errors import OnrecordError, UsageError
from ....knowledge.home import Home
from ....knowledge.store.working import Store
from ....redaction import Redactor
from ....renderers.page import count
from ...progress import Counts, Progress
from .context import ModelChoice, Run
from .live import use_model
from .replay import replay
from .replies import take_replies


def is_due(home: Home, store: Store, choice: ModelChoice) -> bool:
    return bool(choice.provider or choice.replies)


def extract_with_model(
    home: Home, store: Store, redactor: Redactor, progress: Progress, options: ModelChoice
) -> Counts:
    """A model that cannot be used fails the run, but the pages are still written from what there is."""
    run = Run(home, store, redactor, progress, options)
    if options.batch and options.extractor != "gemini":
        raise UsageError("--batch needs --extractor gemini. For other batch services, use `onrecord plan --requests`.")
    replay(run)
    try:
        if options.replies:
            take_replies(run, options.replies)
        # A file of answers stands in for the model, even when an extractor is named.
        elif options.extractor != "offline":
            use_model(run)
    except OnrecordError as error:
        run.progress.failed = True
        run.progress.warn(str(error))
    replay(run)
    if jobs := run.store.value("SELECT count(*) FROM batches"):
        run.progress.notes.append(
            f"Gemini has {count(jobs, 'batch job')} in hand, which can take a day. "
            "`onrecord run --extractor gemini --batch` collects what is ready."
        )
    return run.counts
