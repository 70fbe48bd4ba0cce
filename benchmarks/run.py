"""Times `onrecord run`: a first run, one with nothing new, and one with one more chat or commit.

python benchmarks/run.py PATH [--larger PATH] [--presidio SHARE] [--agentsview PROGRAM]

PATH is an export, a folder of them, or a repository, which is cloned. One more chat is timed twice: without a project,
and given to the project that has the most records. A machine's speed drifts, so the small runs, those on the larger
archive and agentsview take turns for five rounds, and each figure is the median of the rounds' times or ratios.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from statistics import mean, median

import psutil
from redaction_speed import presidio

from onrecord.interfaces.cli import PYTHON_ARGUMENTS
from onrecord.knowledge.conversation import Conversation
from onrecord.sources import intake

COMMAND = [sys.executable, *PYTHON_ARGUMENTS]
CHOICES = [  # one for each round
    ("Redis", "the session store"),
    ("Kafka", "the event queue"),
    ("Terraform", "the staging servers"),
    ("Grafana", "the dashboards"),
    ("Stripe", "the invoices"),
]
NOTHING = "nothing new"
Command = Sequence[object]
Times = dict[str, float]


def call(command: Command, **environment: str) -> subprocess.Popen[bytes]:
    silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(list(map(str, command)), env={**os.environ, **environment}, **silent)


def with_memory(command: Command) -> tuple[float, float]:
    """Returns the wall time, and the peak of the resident memory of all its processes together, in MB."""
    started, peak, process = time.perf_counter(), 0, call(command)
    while process.poll() is None:
        with suppress(psutil.Error):
            first = psutil.Process(process.pid)
            peak = max(peak, sum(p.memory_info().rss for p in (first, *first.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, peak / 1e6


def seconds(command: Command, **environment: str) -> float:
    started = time.perf_counter()
    if call(command, **environment).wait():
        sys.exit(f"{command} failed")
    return time.perf_counter() - started


def new_chat(folder: Path, n: int) -> Path:
    tool, purpose = CHOICES[n]
    turn = {"uuid": "m0", "sender": "human", "text": f"We'll use {tool} for {purpose}."}
    folder.mkdir(exist_ok=True)
    chat = {"uuid": f"{folder.name}-{n}", "name": tool, "chat_messages": [turn]}
    (folder / f"{n}.json").write_text(json.dumps([chat]), encoding="utf-8")
    return folder


def new_commit(repository: Path, n: int) -> Path:
    tool, purpose = CHOICES[n]
    (repository / f"{tool.lower()}.py").write_text(f"import {tool.lower()}\n", encoding="utf-8")
    git = ["git", "-C", repository, "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run([*git, "add", "--all"], check=True)
    subprocess.run([*git, "commit", "-qm", f"Use {tool} for {purpose}, because it is simpler to run"], check=True)
    return repository


class Subject:
    """An input with a home of its own."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder, self.home = path, folder, ("--home", folder / "home")
        self.run = [*COMMAND, "run", "--out", folder / "pages", *self.home]
        folder.mkdir()
        if (path / ".git").exists():
            self.path = folder / path.name
            subprocess.run(["git", "clone", "-q", path, self.path], check=True)

    def first_run(self) -> float:
        taken, memory = with_memory([*self.run, self.path])
        print(f"{self.path.name}: first run {taken:.1f} s and {memory:.0f} MB", end="", flush=True)
        print(*(f", {name} {seconds([*COMMAND, name, *self.home]):.1f} s" for name in ("verify", "check")), sep="")
        return taken

    @cached_property
    def project(self) -> str:
        records = subprocess.check_output([*COMMAND, "export", "records", *self.home]).splitlines()
        return Counter(json.loads(line)["project"] for line in records).most_common(1)[0][0]

    def small_runs(self, n: int) -> Times:
        times = {NOTHING: seconds([*self.run, self.path])}
        if (self.path / ".git").exists():
            return times | {"one more commit": seconds([*self.run, new_commit(self.path, n)])}
        times["one more chat"] = seconds([*self.run, self.path, new_chat(self.folder / "loose", n)])
        filed = ["--project", self.project, new_chat(self.folder / "filed", n)]
        return times | {"one more chat, in a project": seconds([*self.run, *filed])}


def inputs(paths: Sequence[Path]) -> list[intake.Input]:
    return [found for found in intake.discover(paths) if isinstance(found, intake.Input)]


def time_presidio(paths: Sequence[Path], share: float) -> float:
    """Scaled by characters from a share of the turns. Presidio refuses a text of a million characters."""
    chats = (chat for found in inputs(paths) for chat in intake.read(found) if isinstance(chat, Conversation))
    texts = [turn.text for chat in chats for turn in chat.turns]
    sample = [text[:900_000] for text in random.Random(0).sample(texts, max(1, int(len(texts) * share)))]
    engine = presidio()
    engine.analyze("warm up: a@example.org, 212-555-0123", "en")
    started = time.perf_counter()
    for text in sample:
        engine.analyze(text, "en")
    return (time.perf_counter() - started) * sum(map(len, texts)) / sum(map(len, sample))


def time_agentsview(path: Path, program: str) -> tuple[float, float]:
    """Returns the times of its import and of its rerun. It is given each input as a Claude.ai export."""
    with tempfile.TemporaryDirectory() as folder:
        switches = {"TELEMETRY_ENABLED": "0", "DISABLE_UPDATE_CHECK": "1", "NO_DAEMON": "1", "DATA_DIR": folder}
        environment = {"HOME": folder, **{f"AGENTSVIEW_{name}": value for name, value in switches.items()}}
        commands = [[program, "import", "--type", "claude-ai", found.path] for found in inputs([path])]
        first, again = (sum(seconds(command, **environment) for command in commands) for _ in range(2))
    return first, again


def measure(subject: Subject, larger: Subject | None, agentsview: str | None) -> float:
    """Returns the time of the first run."""
    if larger:
        larger.first_run()
    before = time_agentsview(subject.path, agentsview)[0] if agentsview else 0
    first, figures = subject.first_run(), defaultdict(list)
    for n in range(len(CHOICES)):
        theirs = time_agentsview(subject.path, agentsview) if agentsview else None
        ours = subject.small_runs(n)
        found = {f"{label}, s": taken for label, taken in ours.items()}
        if theirs:
            found |= {"agentsview's import, s": theirs[0], "agentsview's rerun, s": theirs[1]}
            found |= {} if n else {"first run, against agentsview": first / mean([before, theirs[0]])}
            found |= {f"{label}, against agentsview": ours[label] / theirs[label == NOTHING] for label in ours}
        for label, taken in larger.small_runs(n).items() if larger else ():
            found[f"{label}, larger against smaller"] = taken / ours[label]
        for label, figure in found.items():
            figures[label].append(figure)
    for label, own in figures.items():
        print(f"{label:<54} {median(own):6.2f}  ({min(own):.2f} to {max(own):.2f})")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--larger", type=Path, help="a larger archive, for how the times grow")
    parser.add_argument("--presidio", type=float, help="time its default recognizers on this share of the turns")
    parser.add_argument("--agentsview", help="time this program's import")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        larger = options.larger and Subject(options.larger, Path(folder, "larger"))
        first = measure(Subject(options.path, Path(folder, "given")), larger, options.agentsview)
    if options.presidio:
        theirs = time_presidio([options.path], options.presidio)
        print(f"Presidio takes {theirs:.0f} s, {theirs / first:.1f} times the first run.")


if __name__ == "__main__":
    main()
