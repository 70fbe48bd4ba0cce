import atexit
import os
import shutil
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from onrecord.knowledge.home import Home
from onrecord.knowledge.places import models_path
from onrecord.knowledge.process import collect_rarely
from onrecord.models.embeddings import minilm

# As the command sets up its own process.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
collect_rarely()

# No test downloads, and only those that ask for `transformer` find the search model.
MODELS = models_path()
os.environ.update(HF_HUB_OFFLINE="1", ONRECORD_MODELS=os.devnull)

PROGRAMS = ("claude", "codex", "cursor", "cursor-agent", "gemini", "copilot", "opencode", "ollama")
UNSET = """
    GEMINI_API_KEY GOOGLE_API_KEY OPENAI_API_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GITHUB_TOKEN GH_TOKEN
    GITLAB_TOKEN OPENAI_BASE_URL OPENAI_MODEL ANTHROPIC_BASE_URL GOOGLE_GEMINI_BASE_URL CLAUDE_CONFIG_DIR CODEX_HOME
    GEMINI_CLI_HOME COPILOT_HOME XDG_CONFIG_HOME XDG_DATA_HOME CURSOR_CONFIG_DIR CLINE_DIR CLINE_DATA_DIR
"""
SCRATCH = Path(tempfile.mkdtemp(prefix="onrecord-tests-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


def without_agents(folder):
    """Returns the folder of PATH, or if an agent is in it, one with links to its other programs."""
    if not any(shutil.which(program, path=folder) for program in PROGRAMS):
        return folder
    links = Path(tempfile.mkdtemp(dir=SCRATCH))
    for program in Path(folder).absolute().iterdir():
        if program.stem not in PROGRAMS:
            with suppress(OSError):  # Windows may allow no links
                (links / program.name).symlink_to(program)
    return str(links)


# For the whole process, so that fixtures of any scope and their subprocesses find nothing of this machine's.
NO_OLLAMA = socket.socket()  # a port that is ours, and on which nothing listens
NO_OLLAMA.bind(("127.0.0.1", 0))
atexit.register(NO_OLLAMA.close)
os.environ.update(
    PATH=os.pathsep.join(map(without_agents, filter(None, os.get_exec_path()))),
    OLLAMA_HOST=f"127.0.0.1:{NO_OLLAMA.getsockname()[1]}",
    **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), tempfile.mkdtemp(dir=SCRATCH)),
)
for name in UNSET.split():
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a home and a working folder of its own."""
    monkeypatch.setenv("ONRECORD_HOME", str(tmp_path / "home"))
    # A worker would import Great Expectations anew for every run. Tests that want one set `processes`.
    monkeypatch.setattr("onrecord.pipelines.workers.MOST_PROCESSES", 1)
    monkeypatch.setattr("onrecord.interfaces.console.QUIET_SECONDS", 3600)  # a busy machine changes no output
    monkeypatch.chdir(tmp_path)
    return Home.find()


@pytest.fixture
def transformer(monkeypatch):
    """The real search model, where a run on this machine has downloaded it."""
    monkeypatch.setenv("ONRECORD_MODELS", str(MODELS))
    if not minilm.is_here():
        pytest.skip("the search model is not downloaded")


# A test runs as a user's command does if its id holds one of these, or it is marked `real_path`. Others take shortcuts.
REAL_PATH = ("tests/core/", "tests/operations/", "tests/released/", "forget", "forgot", "privacy")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests for which CI has no time")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("needs --slow")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only with --slow")
    config.addinivalue_line("markers", "real_path: runs go through Dagster, Great Expectations and the migrations")


def pytest_collection_finish():
    import gc

    gc.freeze()  # what is imported by now stays, and need not be searched for garbage


@pytest.fixture(autouse=True)
def _shortcuts(request):
    import shortcuts

    if request.node.get_closest_marker("real_path") or any(part in request.node.nodeid for part in REAL_PATH):
        yield
    else:
        with shortcuts.taken():
            yield


@pytest.fixture(autouse=True)
def _one_thread(request, monkeypatch):
    """On so few rows, DuckDB's threads cost a sixth of a run in handing work to each other."""
    from onrecord.knowledge.store.database import OFFLINE

    if not request.node.nodeid.startswith(("tests/core/", "tests/released/")):
        monkeypatch.setitem(OFFLINE, "threads", 1)


@pytest.fixture
def tmp_path(tmp_path, tmp_path_factory, request):
    """A home holds absolute paths, so the tests of a module that use `once` work in the same place, one by one."""
    if "once" not in request.fixturenames:
        yield tmp_path
        return
    place = tmp_path_factory.getbasetemp() / f"{request.path.parent.name}-{request.path.stem}"
    place.mkdir()
    yield place
    os.chdir(tmp_path)
    place.rename(tmp_path / place.name)


@pytest.fixture(scope="module")
def _built():
    return {}


@pytest.fixture
def once(_built, tmp_path, tmp_path_factory):
    """`once(build)` calls it for a module's first test. Later ones get a copy of the files it left, and of its result.

    It is for a fixture's first step: what the test has written by then would be handed on too.
    """
    import copy
    import shutil

    def restore(build):
        if build.__code__ in _built:
            shutil.copytree(_built[build.__code__][1], tmp_path, symlinks=True, dirs_exist_ok=True)
        else:
            result, saved = build(), tmp_path_factory.mktemp("built")
            _built[build.__code__] = result, shutil.copytree(tmp_path, saved, symlinks=True, dirs_exist_ok=True)
        return copy.deepcopy(_built[build.__code__][0])

    return restore
