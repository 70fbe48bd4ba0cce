import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import archive
import pytest
import shortcuts
from support import COMMAND, contents, onrecord

from onrecord.knowledge.store.snapshot import open_snapshot

RUN = ("run", "in", "--out", "pages")
posix = pytest.mark.skipif(os.name != "posix", reason="the test, not onrecord, needs fork and resource limits")


class Months:
    """A home that has read March, with April waiting, and what a clean run makes of that."""

    def __init__(self, home):
        self.home = home
        archive.write(archive.MARCH)
        onrecord(*RUN)
        self.before = self.published()
        for folder in (home.path, Path("pages")):
            shutil.copytree(folder, Path("march", folder.name))
        archive.write(archive.APRIL)
        onrecord(*RUN)
        self.after, self.pages = self.published(), archive.pages()
        assert self.after != self.before
        self.reset()

    def reset(self):
        for folder in (self.home.path, Path("pages")):
            shutil.rmtree(folder)
            shutil.copytree(Path("march", folder.name), folder)

    def published(self):
        with open_snapshot(self.home) as snapshot:
            return [snapshot.tuples(f"FROM {table} ORDER BY ALL") for table in ("turns", "records")]

    def assert_recovers(self):
        assert self.published() in (self.before, self.after)
        onrecord(*RUN)
        assert (self.published(), archive.pages()) == (self.after, self.pages)
        assert len(list(self.home.snapshots.iterdir())) == 2


@pytest.fixture
def months(home, once):
    return once(lambda: Months(home))


@posix
@pytest.mark.parametrize("kills", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_a_run_killed_at_random_points_loses_nothing(months, monkeypatch, kills):
    shortcuts.remember_verdicts(monkeypatch)
    command = [sys.executable, Path(__file__).with_name("killing.py"), *RUN]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="ascii") as killer:

        def run_until(step):
            months.reset()
            print(step, file=killer.stdin, flush=True)
            return int(killer.stdout.readline())

        assert run_until(0) == 0
        steps = int(Path("steps").read_text(encoding="ascii"))
        for step in random.Random(8).sample(range(1, steps + 1), kills):
            assert run_until(step) == -9
            months.assert_recovers()


@posix
@pytest.mark.slow
def test_a_forget_killed_at_random_points_is_finished_or_has_not_begun(months, monkeypatch):
    shortcuts.remember_verdicts(monkeypatch)
    value = b"Norway"

    def holding():
        return [path for path, data in (contents(months.home.path) | contents("pages")).items() if value in data]

    command = [sys.executable, Path(__file__).with_name("killing.py"), "forget", "--value", value.decode(), "-y"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="ascii") as killer:

        def forget_until(step):
            months.reset()
            assert holding()
            print(step, file=killer.stdin, flush=True)
            return int(killer.stdout.readline())

        assert forget_until(0) == 0
        steps = int(Path("steps").read_text(encoding="ascii"))
        for step in [*range(1, 7), *random.Random(8).sample(range(7, steps), 12), steps]:
            assert forget_until(step) == -9
            noted = (months.home.path / "forgotten.json").exists()
            onrecord(*RUN)
            assert (bool(holding()), list(Path().rglob("*.partial"))) == (not noted, [])


@posix
@pytest.mark.parametrize("room", [pytest.param(1_000, marks=pytest.mark.slow), 300_000])
def test_a_run_that_cannot_write_says_so_and_loses_nothing(months, room):
    """A limit on the size of files stands in for a full disk; benchmarks/faults.py uses a real one."""
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); {COMMAND[2]}"
    stopped = subprocess.run([sys.executable, "-B", "-c", limited, *RUN], capture_output=True, encoding="utf-8")
    assert (stopped.returncode, len(stopped.stderr.splitlines())) == (1, 1), stopped.stderr
    assert "no room" in stopped.stderr
    assert months.published() == months.before
    months.assert_recovers()


def test_two_runs_at_once_take_turns(months):
    runs = [subprocess.Popen([*COMMAND, *RUN], stdout=subprocess.PIPE, encoding="utf-8") for _ in range(2)]
    said = sorted(run.communicate()[0].partition(":")[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert said == ["Read 2 inputs", "Read nothing new"]
    assert (months.published(), archive.pages()) == (months.after, months.pages)


@pytest.mark.slow
def test_a_locale_that_is_not_utf8_gives_the_same_pages(months):
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    subprocess.run([*COMMAND, *RUN], env=ascii_only, check=True, capture_output=True)
    assert (months.published(), archive.pages()) == (months.after, months.pages)
