"""Embedding and reranking models in ONNX format that the settings name, from a folder or the Hugging Face hub."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...knowledge.errors import OnrecordError
from ...knowledge.settings.search import EmbeddingSettings, ModelSettings, RerankerSettings
from . import onnx_session

_USUAL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


def embed(settings: EmbeddingSettings, texts: Sequence[str], query: bool) -> np.ndarray:
    """Only a run downloads a model; a query must not wait for that."""
    return onnx_session.embed(locate(settings, download=not query), texts, settings.pooling)


def rerank(settings: RerankerSettings, query: str, texts: Sequence[str]) -> np.ndarray:
    outputs = onnx_session.run(locate(settings, download=False), [(query, text) for text in texts])
    logits = np.array([output.ravel()[-1] for output in outputs])
    # Flatter than the usual sigmoid, which would make near-ties of all good results.
    return 1 / (1 + np.exp(-logits.clip(-100, 100) / 4))


def locate(settings: ModelSettings, *, download: bool) -> tuple[Path, Path]:
    """The model's file and its tokenizer's."""
    name = settings.folder or settings.model
    for online in (False, True) if download and not settings.folder else (False,):
        if tokenizer := _file(settings, "tokenizer.json", online):
            files = (_file(settings, file, online) for file in ([settings.file] if settings.file else _USUAL_FILES))
            if model := next(filter(None, files), None):
                return model, tokenizer
    if settings.folder:
        raise OnrecordError(f"The model folder {name} lacks tokenizer.json or {settings.file or 'model.onnx'}.")
    if download:
        raise OnrecordError(f"The model {name} could not be downloaded, or has no ONNX file.")
    raise OnrecordError(f"The model {name} is not on this machine; `onrecord run` downloads it.")


def _file(settings: ModelSettings, name: str, online: bool) -> Path | None:
    if settings.folder:
        return settings.folder / name if (settings.folder / name).is_file() else None
    from huggingface_hub import hf_hub_download

    with suppress(Exception):  # the hub's client has many ways to say that a file cannot be had
        return Path(hf_hub_download(settings.model or "", name, local_files_only=not online))
    return None
