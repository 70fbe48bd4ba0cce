"""Runs onrecord once for each number on stdin, and kills it at that step of its work. Each run is a fork, which saves
the seconds that imports take. It answers with the run's exit status, and the number of steps if it finished."""

import gc
import os
import signal
import sys
from pathlib import Path

import dagster as dg

import onrecord.pipelines.checks.suites  # noqa: F401
import onrecord.pipelines.dagster.materialize  # noqa: F401
from onrecord.interfaces.cli import main
from onrecord.knowledge.store.working import Store
from onrecord.models.embeddings.static import embed
from onrecord.pipelines import workers
from onrecord.redaction import Redactor


def run(last_step):
    steps = 0

    def counted(function):
        def wrapper(*arguments, **options):
            nonlocal steps
            result = function(*arguments, **options)
            steps += 1
            if steps == last_step:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return wrapper

    Store.execute, Path.replace, os.fsync = map(counted, (Store.execute, Path.replace, os.fsync))
    sys.stdout = sys.stderr
    status = main(sys.argv[1:])
    Path("steps").write_text(str(steps), encoding="ascii")
    return status


workers.MOST_PROCESSES = 1
os.environ["TOKENIZERS_PARALLELISM"] = "false"  # threads do not survive a fork
embed([Redactor(b"").text("Loads the rules and the vectors.")])
dg.materialize_to_memory([dg.asset(name="loads_dagster")(lambda: None)])
gc.freeze()
for line in sys.stdin:
    if not (child := os.fork()):
        os._exit(run(int(line)))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
