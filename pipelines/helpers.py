"""Processes on this machine that take shards off a run. They start while it reads, and end with it, however it ends."""

import importlib
import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from . import shard_files

# Each takes about 300 MB, and the one writer cannot keep more of them busy.
MOST_PROCESSES = 4


class Helpers:
    def __init__(self, processes: int | None) -> None:
        """`processes` counts the run's own."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.most = (processes or min(cores, MOST_PROCESSES)) - 1
        self._started: list[subprocess.Popen[bytes]] = []

    @property
    def ready(self) -> bool:
        """Once one has failed, its shard cannot be told from the others', so none is waited for."""
        return bool(self._started) and all(process.poll() is None for process in self._started)

    def start(self, count: int = 1) -> None:
        while len(self._started) < min(count, self.most):
            # The first makes the data checks, and has their slow import behind it by the time they are due.
            warm = [] if self._started else [f"{__package__}.checks.suites"]
            try:
                # -P keeps the working folder, which may be anybody's repository, off the import path. Errors may
                # quote text, so they are not shown: the run does the shard again, and reports a fault that is real.
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, *warm],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
                )
            except OSError:
                return
            self._started.append(process)

    def offer(self, folder: Path, shards: int) -> None:
        for process in self._started[:shards]:
            with suppress(OSError):
                assert process.stdin
                process.stdin.write(json.dumps([str(folder), shards]).encode() + b"\n")

    def close(self) -> None:
        while self._started:
            with self._started.pop() as process:
                process.kill()


def _serve(modules: list[str]) -> None:
    offers: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            offers.put(line)
        os._exit(0)

    # On Windows, importing numpy can hang while another thread reads stdin.
    for name in ("numpy", *modules):
        importlib.import_module(name)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        name, count = json.loads(offers.get())
        folder = Path(name)
        # From the far end towards the run, which may have finished without help and removed the folder.
        try:
            shard_files.do(folder, (n for n in reversed(range(count)) if shard_files.claim(folder, n)))
        except OSError:
            if shard_files.is_open(folder):
                raise


if __name__ == "__main__":
    from ..knowledge.process import collect_rarely

    collect_rarely()
    _serve(sys.argv[1:])
