"""Tells the user a provider's terms once for each home, and again if their wording changes."""

from collections.abc import Callable

from ..knowledge.hashing import digest
from ..knowledge.home import Home
from .provider import Offer


def tell_once(home: Home, offer: Offer, say: Callable[[str], None]) -> None:
    """Says the offer's notice, unless this home's user has been told it. Call it before the first request."""
    file, mark = home.path / "notices.txt", digest(offer.notice, length=20).encode()
    if offer.notice and not (file.exists() and mark in file.read_bytes()):
        say(offer.notice)
        with file.open("ab") as told:
            told.write(mark + b"\n")
