"""Comparing paths that were written from different folders, and on different systems."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import takewhile


def normal(path: str) -> str:
    return re.sub(r"^(?:\.{1,2}/)+", "", re.sub(r"[\\/]+", "/", path.strip().casefold())).strip("/")


def same_file(a: str, b: str) -> bool:
    """Whether one of two normal paths is the other's tail."""
    return f"/{a}".endswith(f"/{b}") or f"/{b}".endswith(f"/{a}")


def nearest(path: str, namesakes: Sequence[str]) -> list[str]:
    """A deployed file lies in another folder than the repository's, so the paths that end most alike are taken."""

    def alike(other: str) -> int:
        pairs = zip(reversed(normal(other).split("/")), reversed(path.split("/")), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    most = max(map(alike, namesakes), default=0)
    best = [other for other in namesakes if alike(other) == most]
    whole = [other for other in best if same_file(normal(other), path)]
    # A bare name that several files have says too little.
    return whole or (best if most > 1 or len(best) == 1 else [])


def covers(wanted: str, path: str) -> bool:
    """Whether `wanted`, a normal path of a file or folder or a pattern with `*`, takes in a normal path."""
    if "*" in wanted:
        pattern = wanted.replace("[", "[[]").replace("**/", "*")
        return fnmatchcase(path, pattern) or fnmatchcase(path, f"*/{pattern}")
    return same_file(wanted, path) or f"/{wanted}/" in f"/{path}"


def clue(wanted: str) -> str:
    """A piece of text that every path which `wanted` covers has, for a quick first sieve."""
    return max(wanted.rsplit("/", 1)[-1].split("*"), key=len)
