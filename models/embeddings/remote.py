"""Embeddings from a provider's service."""

from collections.abc import Sequence
from time import sleep

import numpy as np

from ...knowledge import registry
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.settings.search import EmbeddingSettings
from ..provider import Embedding
from ..retries import TransientError, retrying

_PER_REQUEST = 64
_BACKOFF = 3


def embed(settings: EmbeddingSettings, texts: Sequence[str], query: bool) -> np.ndarray:
    """Returns a row for each text, from any provider that offers embeddings."""
    starts = range(0, len(texts), _PER_REQUEST)
    return np.concatenate(
        [_one_request(settings, list(texts[start : start + _PER_REQUEST]), query) for start in starts]
    )


def _one_request(settings: EmbeddingSettings, texts: list[str], query: bool) -> np.ndarray:
    provider: Embedding = registry.load("providers", settings.provider)
    # A query gets one short try, since full text can answer at once. Documents are worth waiting for.
    attempts, timeout = (1, 5) if query else (4, 120)
    try:
        vectors = np.array(retrying(attempts, _BACKOFF, sleep)(provider.embed, settings, texts, query, timeout), "f4")
    except Exception as error:
        cause = str(error) if isinstance(error, TransientError) else describe(error)
        raise OnrecordError(f"The embedding model {settings.model} did not answer ({cause}).") from None
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise OnrecordError(f"The embedding model {settings.model} did not give one vector for each text.")
    return vectors
