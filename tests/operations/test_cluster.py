import json
import os
import pickle
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle, starmap
from pathlib import Path

import archive
import psutil
import pytest
from distributed import Client
from support import commit, contents, conversation, onrecord, write_export

from onrecord.knowledge import extras
from onrecord.knowledge.conversation import Conversation, Skip
from onrecord.pipelines.cluster import Cluster
from onrecord.pipelines.cluster_worker import OTHER_VERSION, do, pack, unpack, version
from onrecord.pipelines.extract import candidates
from onrecord.pipelines.ingest import shards
from onrecord.pipelines.ingest.read import PartEnd, Version
from onrecord.pipelines.ingest.remote import as_read_here
from onrecord.pipelines.progress import Progress
from onrecord.pipelines.session import open_session
from onrecord.pipelines.workers import WorkerPool

TOOLS = ("Redis", "Kafka", "Nginx", "Docker", "Terraform", "Django", "React", "Vite", "Stripe", "Sentry", "Celery")


@pytest.fixture
def inputs(home, monkeypatch, once):
    """Small inputs in many shards, and what one process makes of them."""
    monkeypatch.setattr(shards, "SHARD_BYTES", 1500)
    monkeypatch.setattr(candidates, "SHARD_CHARACTERS", 3000)
    return once(lambda: made_alone(home))


def made_alone(home):
    archive.write(archive.APRIL)
    write_export("in/stack", *(conversation(f"We decided to adopt {tool}.", id=f"chat-{tool}") for tool in TOOLS))
    commit("in/site", "Serve images from a CDN\n\nWe chose a CDN instead of the origin because it was too slow.")
    Path("in/broken.json").write_text('[{"uuid": "x", "chat_messages": [', encoding="utf-8")
    home.key  # noqa: B018 - both homes need the same one, for equal tags
    shutil.copytree(home.path, "alone")
    Path("alone/onrecord.toml").write_text("processes = 1", encoding="utf-8")
    onrecord("run", "in", "--out", "alone-pages", "--home", "alone")
    expected = results("alone", "alone-pages")
    assert len(expected[1]) > len(TOOLS)
    return expected


def results(home, pages):
    commands = (("export", "turns"), ("export", "records"), ("status", "--skipped", "--json"))
    return [*(onrecord(*command, "--home", home).rows for command in commands), archive.pages(pages)]


def forbid_work_here(monkeypatch):
    for name in ("pipelines.ingest.read.Reader.numbered", "extractors.offline.chat.extraction.from_chat"):
        monkeypatch.setattr(f"onrecord.{name}", lambda *_: pytest.fail("done by the writer"))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers, each a process. Yields the address and the workers."""
    with ExitStack() as stack:

        def start(program, *arguments):
            common = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *common, *arguments]
            environment = {**os.environ, "ONRECORD_HOME": str(tmp_path / "not-the-home")}
            process = stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        options = ("--scheduler-file", "scheduler.json", "--nthreads", "1", "--no-nanny", "--local-directory", "dask")
        workers = [start("worker", *options) for _ in range(2)]
        with Client(scheduler_file="scheduler.json", timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(Path("scheduler.json").read_text(encoding="utf-8"))["address"], workers


@pytest.mark.slow
def test_a_cluster_gives_the_records_of_a_local_run_also_when_a_worker_is_killed(home, inputs, cluster, monkeypatch):
    address, workers = cluster
    forbid_work_here(monkeypatch)
    assert "The cluster" not in onrecord("run", "in", "--out", "pages", "--cluster", address).err
    assert results(home.path, "pages") == inputs

    second = Path("second")
    second.mkdir()
    shutil.copy(home.path / "key", second)

    def kill_one_at_work():
        with Client(address, set_as_default=False) as client:
            wait_for(lambda: all(client.processing().values()))
            workers[0].kill()

    killer = threading.Thread(target=kill_one_at_work)
    killer.start()
    said = onrecord("run", "in", "--out", "second-pages", "--cluster", address, "--home", second)
    killer.join()
    assert workers[0].wait() != 0
    assert "The cluster" not in said.err
    assert results(second, "second-pages") == inputs
    assert archive.PASSWORD.encode() not in b"".join((contents(second) | contents("dask")).values())


@pytest.mark.slow
def test_a_worker_that_is_unfit_gets_no_shard_and_the_run_outlives_the_last_one(home, inputs, cluster, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr("onrecord.pipelines.cluster._SECONDS_WITHOUT_WORKERS", 2)
    with Client(address, set_as_default=False) as client:
        pids = client.run(os.getpid)
        unfit, fit = pids
        client.run(exec, "import onrecord.pipelines.cluster_worker as w; w.version = str", workers=[unfit])

        def kill_the_fit_one():
            assert not wait_for(lambda: (now := client.processing())[fit] and now)[unfit]
            next(worker for worker in workers if worker.pid == pids[fit]).kill()

        killer = threading.Thread(target=kill_the_fit_one, daemon=True)
        killer.start()
        said = " ".join(onrecord("run", "in", "--out", "pages", "--cluster", address).err.split())
    assert "goes without 1 of its 2 workers, which have another onrecord" in said
    assert "has had no worker" in said
    assert results(home.path, "pages") == inputs


@pytest.mark.slow
def test_the_run_outlives_the_scheduler(home, inputs, cluster):
    address, _ = cluster
    with Client(address, set_as_default=False) as client:
        scheduler = psutil.Process(client.run_on_scheduler(os.getpid))

    def kill_it_at_work():
        with Client(address, set_as_default=False) as client:
            wait_for(lambda: any(client.processing().values()))
        scheduler.kill()

    threading.Thread(target=kill_it_at_work, daemon=True).start()
    assert "has lost its scheduler" in onrecord("run", "in", "--out", "pages", "--cluster", address).err
    assert results(home.path, "pages") == inputs


def test_a_worker_gives_results_or_a_reason_without_text():
    work, shard = pack([partial(map, int)]), pack([["1", "2"]])
    assert list(unpack(do(version(), work, shard))) == [1, 2]
    assert list(unpack(do(version(), work, pack([[]])))) == []
    assert do("0.1.0", work, shard) == OTHER_VERSION
    reason = do(version(), work, pack([["1", archive.PASSWORD]]))
    assert "ValueError" in reason
    assert archive.PASSWORD not in reason


def held_in(cwd, repository):
    return Version("log", "", Conversation("log", "claude_code", "", (), cwd=str(cwd), repository=repository))


def test_what_a_worker_may_have_read_otherwise_is_read_again(tmp_path):
    commit("orchard", "Start")
    first, right = Version("first", "", None), held_in(tmp_path / "orchard" / "firmware", "orchard")
    fault = Skip("could not be read", retry=True)

    def checked(*second):
        progress = Progress()
        results = as_read_here([(0, first), *((1, one) for one in second)], lambda: iter([None, "here"]), progress)
        return list(results), len(progress.warnings)

    assert checked(right, Skip("not a chat")) == ([first, right, Skip("not a chat")], 0)
    for doubtful in (
        held_in(tmp_path / "orchard" / "firmware", "firmware"),
        held_in("/home/[NAME_3f9a2c]/orchard/firmware", "firmware"),
        fault,
        PartEnd("part", "", skips=(fault,)),
    ):
        assert checked(right, doubtful) == ([first, "here"], 1)


def use(monkeypatch, worker):
    """Runs with a cluster whose every shard goes to `worker`, packed."""

    def map_shards(self, work, shards, warn):
        for shard in shards:
            answer = worker(pack([work]), pack([shard]))
            yield shard, answer and unpack(answer)

    monkeypatch.setattr(Cluster, "map_shards", map_shards)
    monkeypatch.setattr(Cluster, "size", lambda *_: 3)
    return onrecord("run", "in", "--out", "pages", "--cluster", "elsewhere").err


def test_shards_that_a_cluster_leaves_are_done_by_the_run(home, inputs, monkeypatch):
    sent, turns = [], cycle((True, False))

    def every_other(work, shard):
        sent.extend((work, shard, answer := do(version(), work, shard)))
        return answer if next(turns) else None

    assert "undone" in use(monkeypatch, every_other)
    assert results(home.path, "pages") == inputs
    travelled = pickle.dumps([list(unpack(packed)) for packed in sent])
    assert b"adopt Redis" in travelled
    assert archive.PASSWORD.encode() not in travelled


def test_inputs_that_workers_cannot_see_are_read_by_the_run(home, inputs, monkeypatch):
    def blind(work, shard):
        Path("in").rename("hidden")
        answer = do(version(), work, shard)
        Path("hidden").rename("in")
        return answer

    assert "read here" in use(monkeypatch, blind)
    assert results(home.path, "pages") == inputs


def test_a_local_worker_gives_the_same_records(home, inputs, monkeypatch):
    home.settings_file.write_text("processes = 2", encoding="utf-8")
    submit = WorkerPool._submit  # a worker that is never too busy leaves the run no shard
    monkeypatch.setattr(WorkerPool, "_submit", lambda self, each, *call: submit(self, 1000, *call))
    monkeypatch.setattr(shards, "SHARD_BYTES", 100)
    forbid_work_here(monkeypatch)
    onrecord("run", "in", "--out", "pages")
    assert results(home.path, "pages") == inputs


def test_the_run_does_the_shards_of_a_worker_that_died(home):
    home.create()
    home.settings_file.write_text("processes = 2", encoding="utf-8")
    Path("numpy.py").write_text("open('imported', 'w')", encoding="utf-8")
    with open_session(home) as session:
        pool = session.workers
        [[worker]] = pool.map_shards(partial(starmap, os.getpid), [[()]], least=1)
        assert worker != os.getpid()
        results = pool.map_shards(partial(map, time.sleep), [[0.2]] * 5)
        assert list(next(results)) == [None]
        psutil.Process(worker).kill()
        assert [list(result) for result in results] == [[None]] * 4
    assert not Path("imported").exists()


def test_a_worker_ends_with_a_run_that_is_killed(home):
    home.create()
    home.settings_file.write_text("processes = 2", encoding="utf-8")
    script = """if True:
        import functools, itertools, os
        from onrecord.knowledge.home import Home
        from onrecord.pipelines.session import open_session
        with open_session(Home.find()) as s:
            [[worker]] = s.workers.map_shards(functools.partial(itertools.starmap, os.getpid), [[()]], least=1)
            print(worker, flush=True)
            input()"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        worker = psutil.Process(int(run.stdout.readline()))
        run.kill()

    def ended():
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    assert wait_for(ended)


def test_a_scheduler_that_is_not_there_gets_one_line(monkeypatch):
    monkeypatch.setattr("onrecord.pipelines.cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        said = onrecord("run", archive.write(archive.MARCH), "--cluster", address, expect=1).err
    assert said.startswith("onrecord: No Dask scheduler answers")


@pytest.mark.parametrize(("command", "extra"), [(("run", "in", "--cluster", "x"), "cluster"), (("ui",), "ui")])
def test_a_missing_extra_is_named(monkeypatch, command, extra):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert f".[{extra}]" in onrecord(*command, expect=1).err
