"""Hashes: plain ones for redacted text and ids, keyed ones for anything that was not redacted."""

import hashlib
import hmac


def digest(*parts: object, length: int = 32) -> str:
    """A plain hash. Never give it raw text, which could be guessed from the result."""
    return hashlib.sha256(_joined(parts)).hexdigest()[:length]


def keyed(key: bytes, *parts: object, length: int = 32) -> str:
    """A hash that nobody can recompute without the home's key."""
    return hmac.digest(key, _joined(parts), "sha256").hex()[:length]


def content_digest(key: bytes, content: str) -> str:
    """Identifies a file's true content, whatever its line endings, byte order mark and final newline."""
    return keyed(key, "content", content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n"))


def stand_in(*texts: str) -> str:
    """An id for raw text that has none. Only each word's initial and length go in, so it gives no secret away."""
    return digest(*("".join(f"{word[0]}{len(word)}" for word in text.split()) for text in texts), length=16)


def _joined(parts: tuple[object, ...]) -> bytes:
    return "\x1f".join(map(str, parts)).encode("utf-8", "surrogatepass")
