"""Materialises the assets in this process, as `onrecord run` does."""

import dagster as dg

from ..context import Run
from .assets import ASSETS, data_checks
from .cluster import connect

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(run: Run, *, read: bool = True) -> None:
    """With `read=False` no input is looked at: all else is brought up to date with the store and the corrections.

    The Dagster instance is an ephemeral one, so a run with nothing to do leaves no byte changed.
    """
    run.refreshing = not read
    if not (read or run.forgetting):
        run.helpers.start()
    if run.options.cluster:
        run.cluster = connect(run.options.cluster)
    result = dg.materialize_to_memory(
        [*ASSETS, data_checks],
        selection=ASSETS if read else ASSETS[1:],
        resources={"run": run},
        run_config=_QUIET,
        raise_on_error=False,
    )
    if run.error:
        raise run.error
    if not result.success:
        # Steps catch their own errors, which leaves Dagster's handling of Ctrl-C.
        raise KeyboardInterrupt
