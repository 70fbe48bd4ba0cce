"""Work that needs no store, cut into shards that other processes or machines can do.

A folder holds the shards and their results as files. Whoever does a shard writes its result whole or not at all, so a
worker may die at any point, and a shard may be done twice. The run does what is left over, and is the only writer.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ... import __version__
from ...knowledge.errors import OnrecordError

if TYPE_CHECKING:
    from .context import Run

Shard = TypeVar("Shard")
Result = TypeVar("Result")

# Each takes about 300 MB, and the one writer cannot keep more of them busy.
_MOST_PROCESSES = 4


def spread(
    run: "Run", work: Callable[[Shard], Iterable[Result]], shards: Iterable[Shard], *, heavy: bool = False
) -> Iterator[Iterator[Result]]:
    """What `work` makes of each shard, in order. Without a cluster, only `heavy` work is worth starting processes."""
    helpers = _processes(run) - 1 if heavy else 0
    if not (run.cluster or helpers):
        yield from (iter(work(shard)) for shard in shards)
        return
    with run.home.scratch() as folder, ExitStack() as stack:
        (folder / "version").write_text(__version__, encoding="ascii")
        _save(folder / "work", [work])
        count = 0
        for count, shard in enumerate(shards, 1):
            _save(folder / f"{count - 1}.shard", [shard])
        if run.cluster:
            run.cluster(folder, count)
            done = sum(_result(folder, number).exists() for number in range(count))
            run.report.counts["shards done by the cluster"] += done
            if done < count:
                run.warn(f"The cluster left {count - done} of {count} shards undone, so they are done here.")
        processes = [] if run.cluster else [stack.enter_context(_helper(folder, count)) for _ in range(helpers)]
        for number in range(count):
            if not _claim(folder, number):
                while not _result(folder, number).exists() and _is_working(processes):
                    time.sleep(0.02)
            done = _result(folder, number)
            yield _load(done) if done.exists() else iter(work(next(_load(folder / f"{number}.shard"))))


def do_shards(folder: Path, numbers: Iterable[int]) -> None:
    """What a worker calls. It needs the folder and nothing else of the home."""
    if (folder / "version").read_text(encoding="ascii") != __version__:
        raise OnrecordError("This worker has another version of onrecord than the run.")
    work = next(_load(folder / "work"))
    for number in numbers:
        if not _result(folder, number).exists():
            _save(_result(folder, number), work(next(_load(folder / f"{number}.shard"))))


def _result(folder: Path, number: int) -> Path:
    return folder / f"{number}.result"


def _claim(folder: Path, number: int) -> bool:
    try:
        (folder / f"{number}.claim").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _save(path: Path, values: Iterable[object]) -> None:
    partial = path.with_suffix(f".{os.urandom(4).hex()}")
    with partial.open("wb") as file:
        for value in values:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
    partial.replace(path)


def _load(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)


def _processes(run: "Run") -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return run.home.settings.processes or min(cores, _MOST_PROCESSES)


def _is_working(processes: list[subprocess.Popen[bytes]]) -> bool:
    """After a helper has failed, its shard cannot be told from the others', so nobody is waited for."""
    statuses = {process.poll() for process in processes}
    return None in statuses and statuses <= {None, 0}


@contextmanager
def _helper(folder: Path, count: int) -> Iterator[subprocess.Popen[bytes]]:
    # -P keeps the working folder, which may be anybody's repository, off the import path.
    command = [sys.executable, "-P", "-m", __name__, str(folder), str(count)]
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    # Its errors may quote text. The run does the shard again, and reports a fault that is real.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _help(folder: Path, count: int) -> None:
    """Works from the far end towards the run, and ends with it, however it ends."""

    def end_with_the_run() -> None:
        with suppress(OSError):
            os.read(0, 1)
        os._exit(1)

    next(_load(folder / "work"))  # its imports come first: on Windows they can hang while a thread reads stdin
    threading.Thread(target=end_with_the_run, daemon=True).start()
    do_shards(folder, (number for number in reversed(range(count)) if _claim(folder, number)))


if __name__ == "__main__":
    _help(Path(sys.argv[1]), int(sys.argv[2]))
