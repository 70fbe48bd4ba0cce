"""Runs `onrecord run --cluster` with each Dask worker on a machine of its own, as far as namespaces can make one.

python benchmarks/cluster.py PATH

Needs Linux, root, `ip` and `unshare`. The network is a bridge between namespaces made here, with no route out. A worker
sees the inputs, read-only, and the shard folder, but no home. PATH is read by one process, by one worker, by two, and by
two of which one is killed. The demo's archive is read by workers that lack a folder. Exits with 1 if a result differs.
"""

import argparse
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from onrecord.interfaces.cli import PYTHON_ARGUMENTS
from onrecord.interfaces.setup.demo import unpack

ONRECORD = [sys.executable, *PYTHON_ARGUMENTS]
MACHINES = {"run": "10.77.0.1", "worker1": "10.77.0.2", "worker2": "10.77.0.3"}
ADDRESS = f"tcp://{MACHINES['run']}:8786"
EXPORTS = ("turns", "records", "artefacts")
# What each of two workers cannot see.
BLIND = {
    "one lacks the inputs": (["inputs"], []),
    "one lacks the shard folder": (["shards"], []),
    "both lack the shard folder": (["shards"], ["shards"]),
}


def namespace(machine: str) -> str:
    return f"onrecord-{os.getpid()}-{machine}"


@contextmanager
def network() -> Iterator[None]:
    def ip(machine: str, command: str) -> None:
        subprocess.run(["ip", "-n", namespace(machine), *command.split()], check=True)

    with ExitStack() as stack:
        for machine, address in MACHINES.items():
            subprocess.run(["ip", "netns", "add", namespace(machine)], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", namespace(machine)])
            if machine == "run":
                ip("run", "link add name wire type bridge")
            else:
                ip("run", f"link add name {machine} type veth peer name wire netns {namespace(machine)}")
                ip("run", f"link set {machine} master wire up")
            for command in (f"address add {address}/29 dev wire", "link set wire up", "link set lo up"):
                ip(machine, command)
        yield


def wait_for(condition: Callable[[], object], process: subprocess.Popen[bytes], what: str) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"It never came to this: {what}.")
        time.sleep(0.02)


class Site:
    """A folder with `inputs` and `shards`, which are shared, and `private`, which is another on each machine."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.private, self.key = folder, folder / "private", b""
        for name in ("inputs", "shards", "private"):
            (folder / name).mkdir()

    @contextmanager
    def start(
        self, machine: str, command: Sequence[object], log: Path, hidden: Sequence[str] = ()
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Starts a process on a machine, and ends it afterwards."""
        words = [str(word) for word in command]
        if machine != "run":
            mounts = ["mount --bind -o ro inputs inputs", *(f"mount -t tmpfs none {n}" for n in ("private", *hidden))]
            words = ["unshare", "--mount", "sh", "-ec", f"{'; '.join(mounts)}; exec {shlex.join(words)}"]
        own = dict.fromkeys(("HOME", "TMPDIR"), str(self.private))
        environment = {**own, "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HF_HUB_OFFLINE": "1"}
        with log.open("wb") as file:
            words = ["ip", "netns", "exec", namespace(machine), *words]
            process = subprocess.Popen(words, cwd=self.folder, env=environment, stdout=file, stderr=file)
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    @contextmanager
    def dask(
        self, machine: str, program: str, *arguments: str, hidden: Sequence[str] = ()
    ) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
        log = self.private / f"{machine}-{program}.log"
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", MACHINES[machine], *arguments]
        with self.start(machine, [*command, "--no-dashboard"], log, hidden) as process:
            yield process, log

    @contextmanager
    def workers(self, hidden: Sequence[Sequence[str]]) -> Iterator[list[int]]:
        """Yields the ids of new workers, so that no cache serves a second run. They have imported Dagster."""
        with ExitStack() as stack:
            options = (ADDRESS, "--nthreads", "1", "--no-nanny", "--preload", "dagster_dask")
            started = [
                stack.enter_context(self.dask(f"worker{number}", "worker", *options, hidden=own))
                for number, own in enumerate(hidden, 1)
            ]
            for process, log in started:
                wait_for(lambda log=log: b"Registered to" in log.read_bytes(), process, "a worker joins the scheduler")
            yield [process.pid for process, _ in started]

    def run(
        self, label: str, source: str, hidden: Sequence[Sequence[str]] = (), kill: bool = False
    ) -> tuple[float, list[bytes]]:
        """Returns the seconds and the exports of a first run, with a worker for each member of `hidden`."""
        home = Path(tempfile.mkdtemp(dir=self.private))
        (home / "shards").symlink_to(self.folder / "shards")
        (home / "onrecord.toml").write_text("processes = 1\n", encoding="utf-8")
        if self.key:  # for equal tags
            (home / "key").write_bytes(self.key)
        command = [*ONRECORD, "run", self.folder / "inputs" / source, "--home", home, "--out", home / "pages"]
        command += ["--cluster", ADDRESS] if hidden else []
        log = self.private / "run.log"
        with self.workers(hidden) as workers, self.start("run", command, log) as process:
            started, before = time.perf_counter(), _cpu_of_children()
            if kill:
                wait_for(lambda: _killed_in_a_shard(workers[0]), process, "a worker is in the middle of a shard")
            status = process.wait()
            seconds, cpu = time.perf_counter() - started, _cpu_of_children() - before
            theirs = sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in workers)
        said = log.read_text(encoding="utf-8")
        if status:
            sys.exit(f"{label}: the run failed.\n{said}")
        print(f"{label:<28} {seconds:6.1f} s; CPU: the run {cpu:5.1f} s, workers with their start {theirs:5.1f} s")
        for line in re.findall(r"(?m)^.*\b(?:cluster|workers?)\b.*$", said):
            print(f"    {line}")
        if left := list((self.folder / "shards").iterdir()):
            sys.exit(f"{label}: {left[0]} was left behind.")
        self.key = (home / "key").read_bytes()
        return seconds, [subprocess.check_output([*ONRECORD, "export", name, "--home", home]) for name in EXPORTS]


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _killed_in_a_shard(pid: int) -> bool:
    """Kills a worker if it has written a part of a result. It is stopped first, so that it cannot finish that."""
    worker = psutil.Process(pid)

    def writing() -> bool:
        with suppress(OSError):
            return any(re.search(r"/\d+\.[0-9a-f]{8}$", file.path) and file.position for file in worker.open_files())
        return False

    if not writing():
        return False
    worker.suspend()
    caught = writing()
    worker.send_signal(signal.SIGKILL if caught else signal.SIGCONT)
    return caught


def add_demo(site: Site) -> None:
    """The demo's archive, and an agent's log that was held in a repository which no worker sees."""
    unpack(folder := site.folder / "inputs" / "demo")
    subprocess.run(["git", "init", "--quiet", repository := site.private / "orchard"], check=True)
    line = {"type": "user", "sessionId": "s1", "uuid": "u1", "parentUuid": None, "cwd": str(repository / "firmware")}
    line["message"] = {"content": "We decided to use MQTT for the frost sensors."}
    (folder / "log.jsonl").write_text(json.dumps(line) + "\n", encoding="utf-8")


def same(expected: list[bytes], found: list[bytes]) -> bool:
    verdicts = (
        f"{len(theirs.splitlines())} {name} {'equal' if ours == theirs else 'DIFFER'}"
        for name, ours, theirs in zip(EXPORTS, expected, found, strict=True)
    )
    print(f"    {', '.join(verdicts)}")
    return expected == found


def measure(site: Site) -> bool:
    alone, expected = site.run("one process", "given")
    one, by_one = site.run("one worker", "given", [[]])
    equal = same(expected, by_one)
    two, by_two = site.run("two workers", "given", [[], []])
    equal &= same(expected, by_two)
    equal &= same(expected, site.run("two workers, one killed", "given", [[], []], kill=True)[1])
    print(f"Speed-up of two workers: {one / two:.2f}x over one worker, {alone / two:.2f}x over one process.\n")
    expected = site.run("the demo, one process", "demo")[1]
    for label, hidden in BLIND.items():
        equal &= same(expected, site.run(label, "demo", hidden)[1])
    return equal


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path, help="a folder of exports, of a few MB at least")
    path = parser.parse_args().path
    if not path.is_dir():
        parser.error(f"{path} is not a folder")
    if sys.platform != "linux" or os.geteuid() or not all(map(shutil.which, ("ip", "unshare"))):
        parser.error("it needs Linux, root, ip and unshare")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # so that the namespaces are removed
    with tempfile.TemporaryDirectory() as name, network():
        site = Site(Path(name).resolve())
        shutil.copytree(path, site.folder / "inputs" / "given")
        add_demo(site)
        with site.dask("run", "scheduler"):
            return 0 if measure(site) else 1


if __name__ == "__main__":
    sys.exit(main())
