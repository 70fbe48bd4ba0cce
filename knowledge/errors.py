"""Errors that are shown to the user as one line. They never carry chat text."""


class OnrecordError(Exception):
    """Says what was tried, why it failed and what to do about it."""


class UsageError(OnrecordError):
    """The request itself is wrong, so trying it again cannot help."""


def describe(error: BaseException) -> str:
    """A description that is safe to show or store. Other libraries' messages may quote their input, so only the
    class is named."""
    if isinstance(error, OnrecordError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return type(error).__name__
