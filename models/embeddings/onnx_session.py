"""Runs an ONNX text model from its two files. Hooks import it, so it knows no settings."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ...knowledge.errors import OnrecordError, describe

Files = tuple[Path, Path]  # the model and its tokenizer

_MOST_TOKENS = 256
_MOST_THREADS = 4


def embed(files: Files, texts: Sequence[str], pooling: str = "mean") -> np.ndarray:
    """Returns a row for each text, of any length."""
    outputs = run(files, texts)
    return np.array([out if out.ndim == 1 else out[0] if pooling == "cls" else out.sum(axis=0) for out in outputs])


def run(files: Files, inputs: Sequence[str | tuple[str, str]]) -> list[np.ndarray]:
    """Returns the model's first output for each text or pair of texts.

    Each runs alone: a quantized model scales by its batch, so a text's vector would depend on its neighbours.
    """

    def one(text: str | tuple[str, str]) -> np.ndarray:
        own = tokenizer.encode(text) if isinstance(text, str) else tokenizer.encode(*text)
        feed = {"input_ids": own.ids, "attention_mask": own.attention_mask, "token_type_ids": own.type_ids}
        return session.run(None, {name: np.array([feed[name]], np.int64) for name in wanted})[0][0]

    try:
        session, tokenizer = _load(*files)
        wanted = [one.name for one in session.get_inputs()]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(one, inputs) if len(inputs) > 1 else map(one, inputs))
    except Exception as error:
        raise OnrecordError(f"The model {files[0]} could not be run ({describe(error)}).") from None


@cache
def _load(model: Path, vocabulary: Path) -> tuple[Any, Tokenizer]:
    import onnxruntime

    tokenizer = Tokenizer.from_str(vocabulary.read_text(encoding="utf-8"))
    tokenizer.enable_truncation(_MOST_TOKENS)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1  # texts are short, so threads do better with one each
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"]), tokenizer
