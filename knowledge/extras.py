"""The optional parts of an install."""

import sys
from importlib.util import find_spec
from pathlib import Path

from .errors import OnrecordError

_MODULES = {
    "cluster": ("distributed",),
    "notebooks": ("marimo", "altair"),
    "ui": ("dagster_webserver",),
}


def require(extra: str, feature: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise missing(extra, feature)


def missing(extra: str, feature: str) -> OnrecordError:
    return OnrecordError(
        f'{feature} needs the `{extra}` extra. In a checkout of onrecord, run: pip install ".[{extra}]"'
    )


def require_whole(feature: str) -> None:
    """Refuses at the start, since a reader or a rule that lacks its package would only leave chats out."""
    if remedy := completion():
        raise OnrecordError(f"{feature} needs more packages than the demo installed. {remedy}")


def completion() -> str | None:
    """Returns how to add the packages that `tools/start.py demo` left out of this environment, if any is absent."""
    if not (listed := Path(sys.prefix, "left-out.txt")).is_file():
        return None
    from importlib.metadata import distributions

    if all(any(distributions(name=name)) for name in listed.read_text(encoding="utf-8").split()):
        return None  # pip has added them
    return f"In {listed.parents[1]}, run: python tools/start.py install"
