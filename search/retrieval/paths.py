"""Comparing paths that were written from different folders, and on different systems."""

import re
from fnmatch import fnmatchcase


def normal(path: str) -> str:
    return re.sub(r"^(?:\.{1,2}/)+", "", re.sub(r"[\\/]+", "/", path.strip().casefold())).strip("/")


def same_file(a: str, b: str) -> bool:
    """Whether one of two normal paths is the other's tail."""
    return f"/{a}".endswith(f"/{b}") or f"/{b}".endswith(f"/{a}")


def covers(wanted: str, path: str) -> bool:
    """Whether `wanted`, a normal path of a file or folder or a pattern with `*`, takes in a normal path."""
    if "*" in wanted:
        pattern = wanted.replace("[", "[[]").replace("**/", "*")
        return fnmatchcase(path, pattern) or fnmatchcase(path, f"*/{pattern}")
    return same_file(wanted, path) or f"/{wanted}/" in f"/{path}"


def clue(wanted: str) -> str:
    """A piece of text that every path which `wanted` covers has, for a quick first sieve."""
    return max(wanted.rsplit("/", 1)[-1].split("*"), key=len)
