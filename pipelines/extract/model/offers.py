"""The providers that a user could choose on this machine, and what reading the backlog with each would cost."""

from collections.abc import Iterator
from typing import NamedTuple

from ....knowledge import registry
from ....knowledge.settings.llm import LlmSettings
from ....models.provider import Offer, Price, offer_of, provider_named
from . import pending
from .job import ModelJob
from .plan import Load


class Choice(NamedTuple):
    name: str
    offer: Offer
    price: Price | None  # none: it is not available


def choices(settings: LlmSettings) -> Iterator[Choice]:
    """Opens no connection and starts no program."""
    for name in registry.names("providers"):
        offer = offer_of(name, settings)
        yield Choice(name, offer, provider_named(name, settings).price() if offer.available else None)


def unread(job: ModelJob) -> Load:
    load = Load()
    for _, request in pending.reading(job):
        load.add(request)
    return load
