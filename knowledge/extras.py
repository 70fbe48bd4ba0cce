"""The optional parts of an install."""

from importlib.util import find_spec

from .errors import OnrecordError

_MODULES = {
    "cluster": ("dagster_dask", "distributed"),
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
