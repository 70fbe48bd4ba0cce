"""The embedding model that the settings choose. Nothing is loaded until a text is embedded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from time import sleep

import numpy as np

from ...knowledge import registry
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.hashing import digest
from ...knowledge.settings.search import EmbeddingSettings
from ..provider import Embedding
from ..retries import TransientError, retrying
from . import minilm, static

_PER_REQUEST = 64
_BACKOFF = 3


@dataclass(frozen=True)
class Embedder:
    """Its methods give unit rows, and raise `OnrecordError` when the model cannot be had."""

    name: str  # stored with each vector; vectors of two names are never compared
    encode: Callable[[Sequence[str], bool], np.ndarray]  # texts, and whether they are queries
    settings: EmbeddingSettings
    batch: int  # documents between two saves

    def documents(self, texts: Sequence[str]) -> np.ndarray:
        return static.unit(self.encode([self.settings.document_prefix + text for text in texts], False))

    def query(self, text: str) -> np.ndarray:
        return static.unit(self.encode([self.settings.query_prefix + text], True))[0]


BUILT_IN = Embedder(static.NAME, lambda texts, query: static.totals(texts), EmbeddingSettings(), 20_000)
DEFAULT = Embedder(minilm.NAME, lambda texts, query: minilm.embed(texts), EmbeddingSettings(min_similarity=0.45), 128)


def embedder_for(settings: EmbeddingSettings, corpus: str) -> Embedder | None:
    if settings.provider == "none":
        return None
    if settings.provider == "auto":
        return DEFAULT if corpus == "records" and minilm.is_here() else BUILT_IN
    if settings.provider == "static" or (corpus == "turns" and not settings.turns):
        return BUILT_IN
    # Whatever changes a document's vector is part of the name.
    variant = settings.model_dump(include={"folder", "file", "base_url", "dimensions", "document_prefix", "pooling"})
    label = settings.model or (settings.folder and settings.folder.name)
    name = f"{settings.provider}/{label}@{digest(sorted(variant.items()), length=8)}"
    if settings.provider == "onnx":
        from . import onnx_models

        return Embedder(name, partial(onnx_models.embed, settings), settings, 256)
    return Embedder(name, partial(_embed_remotely, settings), settings, 64)


def _embed_remotely(settings: EmbeddingSettings, texts: Sequence[str], query: bool) -> np.ndarray:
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
