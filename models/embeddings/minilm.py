"""The default model for records: all-MiniLM-L6-v2, quantized. It is downloaded once, for all homes."""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.places import models_path

if TYPE_CHECKING:
    import numpy as np

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
NAME = f"{REPOSITORY}@int8"
OFF = 'To do without it, set `provider = "static"` under [search.embedding] in onrecord.toml.'

_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # stored vectors and the thresholds belong to these weights
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


def folder() -> Path:
    return models_path() / REPOSITORY.partition("/")[2]


def is_here() -> bool:
    return all((folder() / name).is_file() for name in _FILES) and find_spec("onnxruntime") is not None


def embed(texts: Sequence[str]) -> "np.ndarray":
    """Returns a unit row for each text."""
    from . import onnx_session, static

    return static.unit(onnx_session.embed((folder() / _FILES[0], folder() / _FILES[1]), texts))


def download(tell: Callable[[str], None]) -> None:
    """Fetches it, unless it is here, cannot be run on this system, or the hub's client is told to stay offline."""
    if is_here() or not find_spec("onnxruntime") or os.environ.get("HF_HUB_OFFLINE", "0") not in ("0", ""):
        return
    from huggingface_hub import hf_hub_download

    tell(f"Downloading the search model {REPOSITORY} (24 MB) from Hugging Face to {folder()}, once. {OFF}")
    try:
        for name in _FILES:
            hf_hub_download(REPOSITORY, name, revision=_REVISION, local_dir=folder(), token=False)
    except Exception as error:  # the hub's client has many ways to say that a file cannot be had
        raise OnrecordError(
            f"The search model could not be downloaded ({describe(error)}). Search works without it, less well, and "
            "the next run tries again."
        ) from None
