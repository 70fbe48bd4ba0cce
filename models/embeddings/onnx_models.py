"""Embedding and reranking models in ONNX format, from a folder or from the Hugging Face hub. Needs the `onnx` extra."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ...knowledge import extras
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.settings.search import EmbeddingSettings, ModelSettings, RerankerSettings

_USUAL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_TOKENS = 256
_BATCH = 16


def embed(settings: EmbeddingSettings, texts: Sequence[str], query: bool) -> np.ndarray:
    """Only a run downloads a model; a query must not wait for that."""
    rows = {}
    for numbers, output, mask in _run(settings, texts, download=not query):
        if output.ndim == 3:
            output = output[:, 0] if settings.pooling == "cls" else (output * mask[..., None]).sum(axis=1)
        rows.update(zip(numbers, output, strict=True))
    return np.array([rows[n] for n in range(len(texts))])


def rerank(settings: RerankerSettings, query: str, texts: Sequence[str]) -> np.ndarray:
    logits = np.zeros(len(texts))
    for numbers, output, _ in _run(settings, [(query, text) for text in texts], download=False):
        logits[numbers] = output.reshape(len(numbers), -1)[:, -1]
    # Flatter than the usual sigmoid, which would make near-ties of all good results.
    return 1 / (1 + np.exp(-logits.clip(-100, 100) / 4))


def locate(settings: ModelSettings, *, download: bool) -> tuple[Path, Path]:
    """The model's file and its tokenizer's."""
    name = settings.folder or settings.model
    if not (find_spec("onnxruntime") and find_spec("huggingface_hub")):
        raise extras.missing("onnx", f"The model {name}")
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


def _run(
    settings: ModelSettings, inputs: Sequence[Any], *, download: bool
) -> Iterator[tuple[list[int], np.ndarray, np.ndarray]]:
    """Yields the numbers of some inputs, the model's first output for them, and their attention mask."""
    files = locate(settings, download=download)
    order = sorted(range(len(inputs)), key=lambda n: len(str(inputs[n])))  # like lengths need little padding
    try:
        session, tokenizer = _load(*files)
        for start in range(0, len(order), _BATCH):
            numbers = order[start : start + _BATCH]
            encodings = tokenizer.encode_batch([inputs[n] for n in numbers])
            feed = {
                "input_ids": np.array([encoding.ids for encoding in encodings], np.int64),
                "attention_mask": np.array([encoding.attention_mask for encoding in encodings], np.int64),
                "token_type_ids": np.array([encoding.type_ids for encoding in encodings], np.int64),
            }
            output = session.run(None, {wanted.name: feed[wanted.name] for wanted in session.get_inputs()})[0]
            yield numbers, output, feed["attention_mask"]
    except Exception as error:
        raise OnrecordError(f"The model {files[0]} could not be run ({describe(error)}).") from None


@cache
def _load(model: Path, vocabulary: Path) -> tuple[Any, Tokenizer]:
    import onnxruntime

    tokenizer = Tokenizer.from_str(vocabulary.read_text(encoding="utf-8"))
    tokenizer.enable_truncation(_MOST_TOKENS)
    tokenizer.enable_padding(pad_id=(tokenizer.padding or {}).get("pad_id", 0))
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"]), tokenizer
