"""WordLlama's static word vectors, read straight from its installed wheel.

The `wordllama` package itself is never imported: it configures logging, and may go to the network for its tokenizer.
"""

from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer, pre_tokenizers

from ...knowledge.errors import OnrecordError

DIMENSIONS = 256

_MANY_WORDS = 10_000
_WORD_START = "▁"
_SPECIAL = (_WORD_START, "<s>", "</s>", "<unk>")  # around these, a text is more than the sum of its words


def embed(texts: Sequence[str]) -> np.ndarray:
    """One float32 row of length 1 for each text, so that a dot product is a cosine. A blank text gives zeros."""
    return unit(totals(texts))


def totals(texts: Sequence[str]) -> np.ndarray:
    """Each text's token vectors, summed. For a single word, the length says how telling it is in general English."""
    sums = np.zeros((len(texts), DIMENSIONS), np.float32)
    for text, total in zip(texts, sums, strict=True):
        np.add.reduce(_vectors(_token_ids(text)), axis=0, out=total)
    return sums


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)


def as_bytes(vectors: np.ndarray) -> np.ndarray:
    """Only the direction matters, so each row is scaled to use the whole range of a signed byte."""
    return np.rint(vectors / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9) * 127).astype(np.int8)


def _vectors(ids: np.ndarray) -> np.ndarray:
    """They are stored at half width. Widening them all at once pays off only for much text."""
    if _word_ids.cache_info().currsize < _MANY_WORDS:
        return _model()[1].take(ids, axis=0).astype(np.float32)
    return _widened().take(ids, axis=0)


@cache
def _widened() -> np.ndarray:
    return _model()[1].astype(np.float32)


def _token_ids(text: str) -> np.ndarray:
    words = (text if text.isascii() else text.encode(errors="ignore").decode()).split()
    if ("<" in text or _WORD_START in text) and any(sign in word for word in words for sign in _SPECIAL):
        return np.array(_model()[0].encode(" ".join(words), add_special_tokens=False).ids, np.uint16)
    return np.frombuffer(b"".join(map(_word_ids, words)), np.uint16)


@lru_cache(maxsize=50_000)
def _word_ids(word: str) -> bytes:
    """Packed, so that a text's are joined in one step. This is several times quicker than the tokenizer's own cache."""
    return array("H", [token.id for token in _model()[0].model.tokenize(_WORD_START + word)]).tobytes()


@cache
def _model() -> tuple[Tokenizer, np.ndarray]:
    spec = find_spec("wordllama")
    folder = Path(spec.origin).parent if spec and spec.origin else Path()
    vocabulary = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
    weights = folder / "weights" / "l2_supercat_256.safetensors"
    if not (spec and vocabulary.is_file() and weights.is_file()):
        raise OnrecordError("WordLlama's vectors are missing. Run `pip install --force-reinstall wordllama`.")
    tokenizer = Tokenizer.from_str(vocabulary.read_text(encoding="utf-8"))
    # No token spans two words, so splitting first gives the same tokens.
    tokenizer.normalizer = None  # pyright: ignore[reportAttributeAccessIssue]
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer, load_file(weights)["embedding.weight"]
