"""Runs onrecord once for each number on stdin, and kills it at that step of its work. Each run is a fork, which saves
the seconds that imports take. It answers with the run's exit status, and the number of steps if it finished."""

import gc
import os
import signal
import sys
from pathlib import Path

import dagster as dg

import onrecord.pipelines.dagster.materialize  # noqa: F401
from onrecord.extractors.offline.chat.extraction import from_chat
from onrecord.interfaces.cli import main
from onrecord.knowledge.conversation import Conversation, Turn
from onrecord.knowledge.process import collect_rarely
from onrecord.knowledge.store.working import Store
from onrecord.models.embeddings.static import embed
from onrecord.pipelines import workers
from onrecord.pipelines.checks import gate, suites
from onrecord.redaction import Redactor
from onrecord.renderers.page import environment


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


collect_rarely()
workers.MOST_PROCESSES = 1
os.environ["TOKENIZERS_PARALLELISM"] = "false"  # threads do not survive a fork
embed([Redactor(b"").text("Loads the rules and the vectors.")])
dg.materialize_to_memory([dg.asset(name="loads_dagster")(lambda: None)])
suites.validate({name: [] for name in gate.CHECKS} | {"private": [{"masked": 0}]})
from_chat(Conversation("c", "claude_ai", "", (Turn("t", "user", "We'll use Redis. Is the model loaded?", None),)))
for template in environment().list_templates():
    environment().get_template(template)
gc.freeze()
for line in sys.stdin:
    if not (child := os.fork()):
        os._exit(run(int(line)))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
