"""The embedding model that the settings choose. Nothing is loaded until a text is embedded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...knowledge.hashing import digest
from ...knowledge.settings.search import EmbeddingSettings
from . import static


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


def embedder_for(settings: EmbeddingSettings, corpus: str) -> Embedder | None:
    if settings.provider == "none":
        return None
    if settings.provider == "static" or (corpus == "turns" and not settings.turns):
        return BUILT_IN
    # Whatever changes a document's vector is part of the name.
    variant = settings.model_dump(include={"folder", "file", "base_url", "dimensions", "document_prefix", "pooling"})
    label = settings.model or (settings.folder and settings.folder.name)
    name = f"{settings.provider}/{label}@{digest(sorted(variant.items()), length=8)}"
    if settings.provider == "onnx":
        from . import onnx_models

        return Embedder(name, partial(onnx_models.embed, settings), settings, 256)
    from . import remote_models

    return Embedder(name, partial(remote_models.embed, settings), settings, 64)
