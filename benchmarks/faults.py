"""Kills real runs at random moments, or fills their disk, and checks what is left and what the next run makes of it.

    python benchmarks/faults.py FIRST SECOND [--trials 20] [--disk FOLDER]

A home that has read FIRST goes on to read SECOND. FOLDER must be a small file system of its own: it is filled up.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from run import COMMAND

from onrecord.knowledge.home import Home
from onrecord.knowledge.store.snapshot import open_snapshot


def published(place: Path) -> list[object]:
    with open_snapshot(Home(place / "home")) as snapshot:
        return [snapshot.tuples(f"FROM {table} ORDER BY ALL") for table in ("turns", "records")]


def pages(place: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in (place / "pages").rglob("*") if path.is_file()}


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=Path)
    parser.add_argument("second", type=Path)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--disk", type=Path)
    options = parser.parse_args()
    chance, tally = random.Random(0), Counter[str]()
    with tempfile.TemporaryDirectory(dir=options.disk) as name, tempfile.TemporaryDirectory() as saved:
        place, ballast = Path(name, "work"), Path(name, "ballast")

        def run(*paths: Path, seconds: float | None = None) -> subprocess.CompletedProcess[str]:
            command = [*COMMAND, "run", "--home", place / "home", "--out", place / "pages", *paths]
            return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=seconds)

        run(options.first).check_returncode()
        shutil.copytree(place, saved, dirs_exist_ok=True)
        before, started = published(place), time.perf_counter()
        run(options.first, options.second).check_returncode()
        whole, after, clean, needed = time.perf_counter() - started, published(place), pages(place), size(place)
        for _ in range(options.trials):
            shutil.rmtree(place)
            shutil.copytree(saved, place)
            ending = "killed"
            if options.disk:
                ballast.write_bytes(bytes(shutil.disk_usage(name).free - int(needed * chance.random() ** 2)))
            with suppress(subprocess.TimeoutExpired):
                result = run(
                    options.first, options.second, seconds=None if options.disk else 0.8 * whole * chance.random()
                )
                ending = result.stderr.splitlines()[-1][:60] if result.returncode else "finished"
            ballast.unlink(missing_ok=True)
            left = published(place)
            run(options.first, options.second)
            sound = left in (before, after) and (published(place), pages(place)) == (after, clean)
            tally[f"{ending}: {'recovered' if sound else 'DAMAGED'}"] += 1
    print(*(f"{number:3} {outcome}" for outcome, number in tally.items()), sep="\n")
    sys.exit(any("DAMAGED" in outcome for outcome in tally))


if __name__ == "__main__":
    main()
