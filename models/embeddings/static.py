"""WordLlama's static word vectors, read straight from its installed wheel.

The `wordllama` package itself is never imported: it configures logging, and may go to the network for its tokenizer.
"""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer, pre_tokenizers

from ...knowledge.errors import OnrecordError

NAME = "wordllama/l2_supercat_256"
DIMENSIONS = 256

_BATCH = 2000


def embed(texts: Sequence[str]) -> np.ndarray:
    """One float32 row of length 1 for each text, so that a dot product is a cosine. A blank text gives zeros."""
    return unit(totals(texts))


def totals(texts: Sequence[str]) -> np.ndarray:
    """Each text's token vectors, summed. For a single word, the length says how telling it is in general English."""
    sums = np.zeros((len(texts), DIMENSIONS), np.float32)
    for start in range(0, len(texts), _BATCH):
        tokenizer, table = _model()
        batch = [" ".join(text.encode(errors="ignore").decode().split()) for text in texts[start : start + _BATCH]]
        for row, encoding in enumerate(tokenizer.encode_batch_fast(batch, add_special_tokens=False), start):
            sums[row] = table[encoding.ids].sum(axis=0)
    return sums


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)


def as_bytes(vectors: np.ndarray) -> np.ndarray:
    """Only the direction matters, so each row is scaled to use the whole range of a signed byte."""
    return np.rint(vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9) * 127).astype(np.int8)


@cache
def _model() -> tuple[Tokenizer, np.ndarray]:
    spec = find_spec("wordllama")
    folder = Path(spec.origin).parent if spec and spec.origin else Path()
    vocabulary = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
    weights = folder / "weights" / "l2_supercat_256.safetensors"
    if not (spec and vocabulary.is_file() and weights.is_file()):
        raise OnrecordError("WordLlama's vectors are missing. Run `pip install --force-reinstall wordllama`.")
    tokenizer = Tokenizer.from_str(vocabulary.read_text(encoding="utf-8"))
    # No token spans two words, so splitting first gives the same tokens, and lets the tokenizer cache each word.
    tokenizer.normalizer = None  # pyright: ignore[reportAttributeAccessIssue]
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer, load_file(weights)["embedding.weight"].astype(np.float32)
