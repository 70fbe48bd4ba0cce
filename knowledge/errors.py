"""Errors that are shown to the user as one line. They never carry chat text."""

import errno
import re

# DuckDB passes on the system's words, and no number.
_NO_ROOM = re.compile(r"no space left|not enough space|quota exceeded|file too large", re.IGNORECASE)
_DAMAGE = re.compile(
    r"corrupt (?:database|wal)|could not read (?:enough|all) bytes|not a valid duckdb database|while replaying wal"
    r"|failed to deserialize",
    re.IGNORECASE,
)


class OnrecordError(Exception):
    """Says what was tried, why it failed and what to do about it."""


class UsageError(OnrecordError):
    """The request itself is wrong, so trying it again cannot help."""


def describe(error: BaseException) -> str:
    """A description that is safe to show or store. Other libraries' messages may quote their input, so only the
    class is named."""
    if isinstance(error, OnrecordError):
        return str(error)
    if is_disk_full(error):
        return "there is no room left on the disk"
    if is_damage(error):
        return "a database file is damaged, which `onrecord check --repair` mends"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return type(error).__name__


def is_damage(error: BaseException) -> bool:
    """Returns whether DuckDB found a file cut short or altered."""
    return "duckdb" in type(error).__module__ and bool(_DAMAGE.search(str(error))) and not is_disk_full(error)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return "duckdb" in type(error).__module__ and bool(_NO_ROOM.search(str(error)))
