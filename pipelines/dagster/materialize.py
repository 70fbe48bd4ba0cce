"""Materialises stages in this process, as `onrecord run` does."""

from collections.abc import Sequence

import dagster as dg

from ...knowledge.errors import OnrecordError, describe
from ..cluster import Cluster
from ..session import Session
from ..stages import Options, Stage
from .assets import Job, StageFailure, assets_of

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(session: Session, options: Options, stages: Sequence[Stage]) -> None:
    """Raises a stage's own error if one fails. The Dagster instance is ephemeral, so the home keeps no history."""
    if options.cluster:
        session.workers.cluster = Cluster(options.cluster)
    try:
        dg.materialize_to_memory(assets_of(stages), resources={"run": Job(session, options)}, run_config=_QUIET)
    except StageFailure as failure:
        raise failure.error from None
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except Exception as error:
        raise OnrecordError(
            f"Dagster could not run the stages ({describe(error)}); what was stored is whole. It needs a temporary "
            "folder, and on Windows the loopback interface. ONRECORD_DEBUG=1 shows the details."
        ) from error
