"""Times `onrecord run`: a first run, one with nothing new, and one with one more chat or commit.

python benchmarks/run.py PATH [--larger PATH] [--presidio SHARE] [--agentsview PROGRAM]

PATH is an export, a folder of them, or a repository, which is cloned. A small run's time is the median of five. One
more chat is timed twice: without a project, and given to the project that has the most records.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from redaction_speed import presidio

from onrecord.interfaces.cli import PYTHON_ARGUMENTS
from onrecord.knowledge.conversation import Conversation
from onrecord.sources import intake

COMMAND = [sys.executable, *PYTHON_ARGUMENTS]
REPEATS = 5
CHOICES = [
    ("Redis", "the session store"),
    ("Kafka", "the event queue"),
    ("Terraform", "the staging servers"),
    ("Grafana", "the dashboards"),
    ("Stripe", "the invoices"),
]
Command = Sequence[object]
Times = dict[str, float]


def call(command: Command, **environment: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env={**os.environ, **environment})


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


def runs(path: Path) -> Times:
    times: Times = {}

    def small(label: str, command: Callable[[int], Command], repeats: int = REPEATS) -> None:
        times[label] = median(seconds(command(n)) for n in range(repeats))
        print(f"  {label:<28} {times[label]:7.2f} s", flush=True)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if is_repository := (path / ".git").exists():
            subprocess.run(["git", "clone", "-q", path, path := folder / path.name], check=True)
        home = ("--home", folder / "home")
        run = [*COMMAND, "run", "--out", folder / "pages", *home]
        times["first run"], memory = with_memory([*run, path])
        print(f"{path.name}\n  {'first run':<28} {times['first run']:7.2f} s {memory:6.0f} MB", flush=True)
        small("nothing new", lambda _: [*run, path])
        if is_repository:
            small("one more commit", lambda n: [*run, new_commit(path, n)])
        else:
            small("one more chat", lambda n: [*run, path, new_chat(folder / "loose", n)])
            records = subprocess.check_output([*COMMAND, "export", "records", *home]).splitlines()
            [(project, _)] = Counter(json.loads(line)["project"] for line in records).most_common(1)
            small("one more chat, in a project", lambda n: [*run, "--project", project, new_chat(folder / "own", n)])
        for command in ("verify", "check"):
            small(command, lambda _, command=command: [*COMMAND, command, *home], repeats=1)
    return times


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
    """Returns the medians of its import and of its rerun. It is given each input as a Claude.ai export."""
    rounds = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            switches = {"TELEMETRY_ENABLED": "0", "DISABLE_UPDATE_CHECK": "1", "NO_DAEMON": "1", "DATA_DIR": folder}
            environment = {"HOME": folder, **{f"AGENTSVIEW_{name}": value for name, value in switches.items()}}
            commands = [[program, "import", "--type", "claude-ai", found.path] for found in inputs([path])]
            rounds.append([sum(seconds(command, **environment) for command in commands) for _ in range(2)])
    first, again = map(median, zip(*rounds, strict=True))
    return first, again


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--larger", type=Path, help="a larger archive, for how the times grow")
    parser.add_argument("--presidio", type=float, help="time its default recognizers on this share of the turns")
    parser.add_argument("--agentsview", help="time this program's import")
    options = parser.parse_args()
    ours = runs(options.path)
    if options.agentsview:
        first, again = time_agentsview(options.path, options.agentsview)
        print(f"agentsview imports in {first:.2f} s, and again in {again:.2f} s")
        for label in (label for label in ours if label not in ("verify", "check")):
            theirs, name = (again, "rerun") if label == "nothing new" else (first, "import")
            print(f"  {label:<28} {ours[label] / theirs:7.2f}x its {name}")
    if options.presidio:
        theirs = time_presidio([options.path], options.presidio)
        print(f"Presidio takes {theirs:.0f} s, {theirs / ours['first run']:.1f} times the first run.")
    if options.larger:
        larger = runs(options.larger)
        print("The larger against the smaller", *(f"  {n:<28} {larger[n] / ours[n]:7.2f}x" for n in ours), sep="\n")


if __name__ == "__main__":
    main()
