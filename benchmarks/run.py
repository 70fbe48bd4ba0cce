"""Times `onrecord run` on any input: a first run, a rerun, and a run with one more chat.

python benchmarks/run.py PATH [PATH...] [--larger PATH] [--presidio SHARE] [--agentsview PROGRAM]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from redaction_speed import presidio

from onrecord.knowledge.conversation import Conversation
from onrecord.sources import intake

COMMAND = [sys.executable, "-c", "import sys; from onrecord.interfaces.cli import main; sys.exit(main())"]
ONE_MORE = {
    "uuid": "one-more",
    "name": "Sessions",
    "chat_messages": [{"uuid": "m0", "sender": "human", "text": "We'll use Redis for the session store."}],
}


def timed(label: str, command: Sequence[object], **environment: str) -> tuple[float, float]:
    """Wall time, and the peak of the resident memory of all its processes together, sampled 20 times a second."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env={**os.environ, **environment})
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(0.05 if time.perf_counter() - started > 1 else 0.005)
    if process.returncode:
        sys.exit(f"{label} failed")
    seconds = time.perf_counter() - started
    print(f"{label:<24} {seconds:7.2f} s {peak / 1e6:6.0f} MB", flush=True)
    return seconds, peak


def runs(paths: Sequence[Path], prefix: str = "") -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home, more = ("--home", folder / "home"), folder / "more.json"
        more.write_text(json.dumps([ONE_MORE]), encoding="utf-8")
        run = [*COMMAND, "run", "--out", folder / "pages", *home, *paths]
        first = timed(f"{prefix}first run", run)
        timed(f"{prefix}rerun", run)
        timed(f"{prefix}one more chat", [*run, more])
        for command in ("verify", "check"):
            timed(f"{prefix}{command}", [*COMMAND, command, *home])
    return first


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


def time_agentsview(paths: Sequence[Path], program: str) -> float:
    """It is given each input as a Claude.ai export."""
    with tempfile.TemporaryDirectory() as folder:
        switches = {"TELEMETRY_ENABLED": "0", "DISABLE_UPDATE_CHECK": "1", "NO_DAEMON": "1", "DATA_DIR": folder}
        environment = {"HOME": folder, **{f"AGENTSVIEW_{name}": value for name, value in switches.items()}}
        command = [program, "import", "--type", "claude-ai"]
        return sum(timed("agentsview", [*command, found.path], **environment)[0] for found in inputs(paths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--larger", type=Path, help="a larger archive, for how time and memory grow")
    parser.add_argument("--presidio", type=float, help="time its default recognizers on this share of the turns")
    parser.add_argument("--agentsview", help="time this program's import")
    options = parser.parse_args()
    timed("--help", [*COMMAND, "--help"])
    seconds, memory = runs(options.paths)
    if options.larger:
        longer, more = runs([options.larger], "larger: ")
        print(f"The larger archive takes {longer / seconds:.1f} times the time and {more / memory:.2f} the memory.")
    if options.agentsview:
        theirs = time_agentsview(options.paths, options.agentsview)
        print(f"agentsview takes {theirs:.1f} s; the first run takes {seconds / theirs:.1f} times that.")
    if options.presidio:
        theirs = time_presidio(options.paths, options.presidio)
        print(f"Presidio takes {theirs:.0f} s; the first run takes 1/{theirs / seconds:.1f} of that.")


if __name__ == "__main__":
    main()
