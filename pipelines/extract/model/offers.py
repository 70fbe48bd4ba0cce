"""The providers that a user could choose on this machine, and what reading the backlog with each would cost."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial
from itertools import chain
from typing import NamedTuple

from ....extractors.llm import windows
from ....knowledge import registry
from ....knowledge.conversation import COMMIT, Conversation
from ....knowledge.process import Share
from ....knowledge.settings.llm import LlmSettings
from ....knowledge.spans import Coverage
from ....knowledge.store import replies
from ....knowledge.store.conversations import load_conversations, load_in_shards, stored_ids
from ....models.provider import Offer, Price, offer_of, provider_named
from ...workers import SHARD_CHARACTERS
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


def unread(job: ModelJob, share: Share = map) -> Load:
    """Returns the load of reading a home that no model has been given yet."""
    store, conversations = job.store, replies.conversations_to_read(job.store)
    commits = set(stored_ids(store, COMMIT))
    ids = [conversations[project] for project in pending.in_order(job, conversations)]
    chats = load_in_shards(store, [id for own in ids for id in own if id not in commits], SHARD_CHARACTERS)
    # A project's commits are packed together, so they are one shard.
    packs = (load_conversations(store, [id for id in own if id in commits], speech_only=True) for own in ids)
    loads = share(partial(_load_of, job.home.key, job.window), chain(chats, filter(None, packs)))
    return Load(*map(sum, zip(*map(astuple, chain.from_iterable(loads)), strict=True)))


def _load_of(key: bytes, size: int, conversations: Sequence[Conversation]) -> list[Load]:
    load = Load()
    whole = (window for c in conversations for window in windows.unread(c, Coverage(key, c, []), size))
    for request in windows.requests_for(key, whole, size):
        load.add(request)
    return [load]
