"""The embedding model that the settings choose. Nothing is loaded until a text is embedded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ...knowledge.hashing import digest
from ...knowledge.settings.search import EmbeddingSettings
from . import minilm

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Embedder:
    """Its methods give unit rows, and raise `OnrecordError` when the model cannot be had."""

    name: str  # stored with each vector; vectors of two names are never compared
    encode: "Callable[[Sequence[str], bool], np.ndarray]"  # texts, and whether they are queries
    settings: EmbeddingSettings
    batch: int  # documents between two saves

    def documents(self, texts: Sequence[str]) -> "np.ndarray":
        from .static import unit

        return unit(self.encode([self.settings.document_prefix + text for text in texts], False))

    def query(self, text: str) -> "np.ndarray":
        from .static import unit

        return unit(self.encode([self.settings.query_prefix + text], True))[0]


def _static(texts: Sequence[str], query: bool) -> "np.ndarray":
    from .static import totals

    return totals(texts)


BUILT_IN = Embedder("wordllama/l2_supercat_256", _static, EmbeddingSettings(), 20_000)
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
    from . import remote

    return Embedder(name, partial(remote.embed, settings), settings, 64)
