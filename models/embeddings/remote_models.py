"""Embeddings from an OpenAI-compatible endpoint or from Gemini."""

import json
import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.settings.search import EmbeddingSettings

_PER_REQUEST = 64
_PAUSES = (1, 4, 15)  # seconds before each further try
_PASSING = (408, 429, 500, 502, 503, 504)


def embed(settings: EmbeddingSettings, texts: Sequence[str], query: bool) -> np.ndarray:
    """A query gets one short try, since full text can answer at once. Documents are worth waiting for."""
    ask = partial(_gemini if settings.provider == "gemini" else _openai, settings, query, 5 if query else 120)
    rows = []
    for start in range(0, len(texts), _PER_REQUEST):
        some = list(texts[start : start + _PER_REQUEST])
        rows.append(_patiently(settings, partial(ask, some), len(some), () if query else _PAUSES))
    return np.concatenate(rows)


def _patiently(settings: EmbeddingSettings, ask: Callable[[], object], count: int, pauses: Sequence[int]) -> np.ndarray:
    try:
        vectors = np.array(ask(), np.float32)
    except OnrecordError:
        raise
    except Exception as error:
        status = getattr(error, "code", None)
        if isinstance(error, HTTPError):
            error.close()
        if status in _PASSING and pauses:
            time.sleep(pauses[0])
            return _patiently(settings, ask, count, pauses[1:])
        cause = f"HTTP {status}" if isinstance(status, int) else describe(getattr(error, "reason", error))
        raise OnrecordError(f"The embedding model {settings.model} did not answer ({cause}).") from None
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise OnrecordError(f"The embedding model {settings.model} did not give one vector for each text.")
    return vectors


def _openai(settings: EmbeddingSettings, query: bool, seconds: int, texts: list[str]) -> object:
    body = {"model": settings.model, "input": texts} | settings.model_dump(include={"dimensions"}, exclude_none=True)
    request = Request(f"{(settings.base_url or '').rstrip('/')}/embeddings", json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    if settings.api_key_env:  # no key is sent unasked, since the endpoint may be anybody's
        request.add_unredirected_header("Authorization", f"Bearer {_key(settings.api_key_env)}")
    with urlopen(request, timeout=seconds) as response:
        items = json.load(response)["data"]
    return [item["embedding"] for item in sorted(items, key=lambda item: item.get("index", 0))]


def _gemini(settings: EmbeddingSettings, query: bool, seconds: int, texts: list[str]) -> object:
    key = _key(settings.api_key_env) if settings.api_key_env else _key("GEMINI_API_KEY", "GOOGLE_API_KEY")
    from google import genai
    from google.genai import types

    # Only the first generation takes a task type. Later ones are told their task by a prefix.
    task = ("RETRIEVAL_QUERY" if query else "RETRIEVAL_DOCUMENT") if (settings.model or "").endswith("-001") else None
    options = types.HttpOptions(base_url=settings.base_url, timeout=1000 * seconds)
    with genai.Client(api_key=key, vertexai=False, http_options=options) as client:
        reply = client.models.embed_content(
            model=settings.model or "",
            # Bare strings would be joined into one content, and give one vector.
            contents=[types.Content(parts=[types.Part(text=text)]) for text in texts],
            config=types.EmbedContentConfig(task_type=task, output_dimensionality=settings.dimensions),
        )
    return [embedding.values for embedding in reply.embeddings or ()]


def _key(*names: str) -> str:
    if key := next(filter(None, map(os.environ.get, names)), None):
        return key.strip()
    raise OnrecordError(f"The embedding model needs a key in the variable {names[0]}.")
