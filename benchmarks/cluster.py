"""Runs `onrecord run --cluster` with each Dask worker on a machine of its own, as far as namespaces can make one.

python benchmarks/cluster.py PATH

Needs Linux, root, `ip` and `unshare`. All happens in namespaces that end with this process, and have no route out. A
worker has its own network and its own disk, with a copy of the inputs and no home. PATH is read by one process, by one
worker, by two, and by two of which one is killed. Then the demo's archive is read by workers that have a copy of it,
and by workers that have none. Exits with 1 if a result differs.
"""

import argparse
import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from distributed import Client

from onrecord.interfaces.cli import PYTHON_ARGUMENTS
from onrecord.interfaces.setup.demo import unpack

ONRECORD = [sys.executable, *PYTHON_ARGUMENTS]
UNSHARE = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
MACHINES = {"run": "10.77.0.1", "worker1": "10.77.0.2", "worker2": "10.77.0.3"}
WORKERS = list(MACHINES)[1:]
ADDRESS = f"tcp://{MACHINES['run']}:8786"
EXPORTS = ("turns", "records", "artefacts")
CPU_SECONDS_BEFORE_THE_KILL = 3

Process = subprocess.Popen[bytes]


def make_network() -> None:
    """Joins a namespace for each worker to a bridge in this one, which is the run's."""

    def ip(machine: str, *commands: str) -> None:
        for command in commands:
            subprocess.run(["ip", *(["-n", machine] if machine in WORKERS else []), *command.split()], check=True)

    subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)  # where `ip` keeps the namespaces' names
    ip("run", "link add name wire type bridge")
    for worker in WORKERS:
        ip("run", f"netns add {worker}", f"link add name {worker} type veth peer name wire netns {worker}")
        ip("run", f"link set {worker} master wire up")
    for machine, address in MACHINES.items():
        ip(machine, f"address add {address}/29 dev wire", "link set wire up", "link set lo up")


def wait_for(condition: Callable[[], object], process: Process, what: str) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"It never came to this: {what}.")
        time.sleep(0.1)


@dataclass
class Outcome:
    seconds: float
    warnings: list[str]  # about the cluster
    exports: list[bytes]


class Site:
    """A folder for each machine. A worker has its own in the place of the run's."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.disk, self.key = folder, folder / "run", b""

    def copy_to_workers(self, source: str) -> None:
        for worker in WORKERS:
            shutil.copytree(self.disk / source, self.folder / worker / source, copy_function=shutil.copy)

    @contextmanager
    def start(self, machine: str, command: Sequence[object], log: Path) -> Iterator[Process]:
        """Starts a process on a machine, and ends it afterwards."""
        words = [str(word) for word in command]
        if machine in WORKERS:
            script = f"mount --bind {machine} run; cd run; exec {shlex.join(words)}"
            words = ["ip", "netns", "exec", machine, "sh", "-ec", script]  # with mounts of its own
        environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        environment |= {"HOME": str(self.disk), "TMPDIR": str(self.disk), "LANG": "C.UTF-8", "HF_HUB_OFFLINE": "1"}
        with log.open("wb") as file:
            process = subprocess.Popen(words, cwd=self.folder, env=environment, stdout=file, stderr=file)
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    @contextmanager
    def dask(self, machine: str, program: str, ready: bytes, *arguments: str) -> Iterator[psutil.Process]:
        log = self.folder / f"{machine}-{program}.log"
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", MACHINES[machine], *arguments]
        with self.start(machine, [*command, "--no-dashboard"], log) as process:
            wait_for(lambda: ready in log.read_bytes(), process, f"the {program} starts")
            yield psutil.Process(process.pid)

    def run(self, label: str, source: str, count: int = 0, kill: bool = False) -> Outcome:
        """Makes a first run with so many workers. They are new, so that no cache serves a second run."""
        home, log = Path(tempfile.mkdtemp(dir=self.disk)), self.folder / "run.log"
        (home / "onrecord.toml").write_text("processes = 1\n", encoding="utf-8")
        if self.key:  # for equal tags
            (home / "key").write_bytes(self.key)
        command = [*ONRECORD, "run", self.disk / source, "--home", home, "--out", home / "pages"]
        with ExitStack() as stack:
            options = (b"Registered to", ADDRESS, "--nthreads", "1", "--no-nanny")
            workers = [stack.enter_context(self.dask(name, "worker", *options)) for name in WORKERS[:count]]
            started, own, theirs = time.perf_counter(), _cpu_of_children(), [*map(_cpu, workers)]
            process = stack.enter_context(self.start("run", command + ["--cluster", ADDRESS] * bool(count), log))
            if kill:
                _kill_in_a_shard(workers[0], process)
            status = process.wait()
            seconds, own = time.perf_counter() - started, _cpu_of_children() - own
            theirs = [_cpu(worker) - before for worker, before in zip(workers, theirs, strict=True)]
        said = log.read_text(encoding="utf-8")
        if status:
            sys.exit(f"{label}: the run failed.\n{said}")
        print(f"{label:<28} {seconds:5.1f} s; CPU seconds: {own:.1f} in the run", *(f"+ {s:.1f}" for s in theirs))
        for line in (warnings := re.findall(r"(?m)^.*\bcluster\b.*$", said)):
            print(f"    {line}")
        self.key = (home / "key").read_bytes()
        exports = [subprocess.check_output([*ONRECORD, "export", name, "--home", home]) for name in EXPORTS]
        return Outcome(seconds, warnings, exports)


def _cpu(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _kill_in_a_shard(worker: psutil.Process, run: Process) -> None:
    """The worker is stopped first, so that it cannot finish the shard that it is seen to have."""
    enough = _cpu(worker) + CPU_SECONDS_BEFORE_THE_KILL

    def caught() -> bool:
        if _cpu(worker) < enough:
            return False
        worker.suspend()
        time.sleep(0.2)  # for what it has sent to arrive
        if any(tasks for address, tasks in client.processing().items() if MACHINES[WORKERS[0]] in address):
            return True
        worker.resume()
        return False

    with Client(ADDRESS, set_as_default=False) as client:
        wait_for(caught, run, "a worker is in the middle of a shard")
    worker.kill()


def add_demo(site: Site, source: str) -> None:
    """Lays out the demo's archive, and an agent's log that was held in a repository which no worker has."""
    unpack(folder := site.disk / source)
    subprocess.run(["git", "init", "--quiet", repository := site.disk / "orchard"], check=True)
    line = {"type": "user", "sessionId": "s1", "uuid": "u1", "parentUuid": None, "cwd": str(repository / "firmware")}
    line["message"] = {"content": "We decided to use MQTT for the frost sensors."}
    (folder / "log.jsonl").write_text(json.dumps(line) + "\n", encoding="utf-8")


def same(expected: Outcome, found: Outcome) -> bool:
    verdicts = (
        f"{len(theirs.splitlines())} {name} {'equal' if ours == theirs else 'DIFFER'}"
        for name, ours, theirs in zip(EXPORTS, expected.exports, found.exports, strict=True)
    )
    print(f"    {', '.join(verdicts)}")
    return expected.exports == found.exports


def measure(site: Site, path: Path) -> bool:
    shutil.copytree(path, site.disk / "given")
    site.copy_to_workers("given")
    alone = site.run("one process", "given")
    equal = same(alone, one := site.run("one worker", "given", 1))
    equal &= same(alone, two := site.run("two workers", "given", 2))
    equal &= same(alone, site.run("two workers, one killed", "given", 2, kill=True))
    if one.warnings or two.warnings:
        print("The run did some of the workers' part, so these times give no speed-up.\n")
    else:
        over_one, over_none = one.seconds / two.seconds, alone.seconds / two.seconds
        print(f"Speed-up of two workers: {over_one:.2f}x over one worker, {over_none:.2f}x over one process.\n")
    add_demo(site, "demo")
    alone = site.run("the demo, one process", "demo")
    equal &= same(alone, site.run("two workers without a copy", "demo", 2))
    site.copy_to_workers("demo")
    return equal & same(alone, site.run("two workers with a copy", "demo", 2))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path, help="a folder of exports, with some MB of text")
    path = parser.parse_args().path
    if not path.is_dir():
        parser.error(f"{path} is not a folder")
    if sys.platform != "linux" or os.geteuid() or not all(map(shutil.which, ("ip", "unshare"))):
        parser.error("it needs Linux, root, ip and unshare")
    if os.environ.get("ONRECORD_OUTER_NETWORK", _network()) == _network():
        with tempfile.TemporaryDirectory() as folder:
            environment = {**os.environ, "ONRECORD_OUTER_NETWORK": _network(), "TMPDIR": folder}
            return subprocess.run([*UNSHARE, sys.executable, *sys.argv], env=environment).returncode
    make_network()
    site = Site(Path(tempfile.gettempdir()).resolve())
    site.disk.mkdir()
    with site.dask("run", "scheduler", b"Scheduler at"):
        return 0 if measure(site, path) else 1


def _network() -> str:
    return str(Path("/proc/self/ns/net").readlink())


if __name__ == "__main__":
    sys.exit(main())
