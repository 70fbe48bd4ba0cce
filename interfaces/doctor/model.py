"""Checks a provider with one tiny request, which holds nothing of the user's."""

import time
from collections.abc import Iterator

from ...extractors.llm.tasks import Items
from ...knowledge import registry
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.home import Home
from ...knowledge.ledger import dollars
from ...models.budget import Budget
from ...models.provider import Reply, Request, Task, provider_named
from ...pipelines.extract.model.offers import choices
from ..setup.models import terms
from . import Finding

# With the schema of a real request, since that is what a server is most likely to refuse.
_TASK = Task("doctor", 'This tests a connection. Answer with the JSON object {"items": []}.', Items, lambda _: 10)
_REQUEST = Request(_TASK.cache_key(""), _TASK, "CONVERSATION: Test\n\nUSER:\n[1] Hello.")
_FAULTS = {
    "complete": "answered, but not with the JSON asked for. Try a more capable model",
    "too_long": "cut its answer off. Raise `max_output_tokens` under [llm], or the model's context",
    "blocked": "blocked the request",
    "busy": "is busy or cannot be reached. Check its settings, or try again later",
    "lost": "gave no answer. Check that it works by itself, or raise `timeout` under [llm]",
    "refused": "refused the request. Check the model's name and its settings",
}


def check_model(home: Home, name: str) -> Iterator[Finding]:
    """Without a provider, says what each one needs, and sends nothing."""
    if not registry.has("extractors", name):
        yield from _ask(home, name)
        return
    yield Finding("note", "model", f"A run uses the {name} extractor. Your own agent can read `onrecord backlog`.")
    for choice in choices(home.settings.llm):
        test = f"{terms(choice)}. `onrecord doctor --extractor {choice.name}` tests it."
        yield Finding("note", choice.name, choice.offer.missing or f"Available: {test}")


def _ask(home: Home, name: str) -> Iterator[Finding]:
    provider = provider_named(name, home.settings.llm)
    if (offer := provider.offer()).missing:
        raise OnrecordError(offer.missing)
    budget = Budget(home, name, provider.price(), None, 0)
    if not budget.allows(budget.ceiling(_REQUEST)):
        yield Finding("fault", name, "The budget under [llm] allows no request, so none was sent.")
        return
    if offer.notice:
        yield Finding("note", name, offer.notice)
    provider.connect()
    started = time.monotonic()
    try:
        reply = provider.send(_REQUEST)
    except OnrecordError:
        raise
    except Exception as error:
        reply = Reply("lost", cause=describe(error))
    home.create()
    budget.charge(_REQUEST, reply)
    model = budget.price.model
    if reply.ending == "complete" and _TASK.answer_in(reply):
        cost = f", for {dollars(budget.spent)}" if budget.spent else ""
        yield Finding("ok", name, f"{model} answered one tiny request in {time.monotonic() - started:.1f} s{cost}.")
    else:
        fault = _FAULTS.get(reply.ending, "gave no answer")
        yield Finding("fault", name, f"{model} {fault}{f' ({reply.cause})' if reply.cause else ''}.")
