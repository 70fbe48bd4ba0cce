import os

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

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a home and a working folder of its own, and no key for any service."""
    for name in ("GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ONRECORD_HOME", str(tmp_path / "home"))
    # A worker would import Great Expectations anew for every run. Tests that want one set `processes`.
    monkeypatch.setattr("onrecord.pipelines.workers.MOST_PROCESSES", 1)
    monkeypatch.chdir(tmp_path)
    return Home.find()


@pytest.fixture
def transformer(monkeypatch):
    """The real search model, where a run on this machine has downloaded it."""
    monkeypatch.setenv("ONRECORD_MODELS", str(MODELS))
    if not minilm.is_here():
        pytest.skip("the search model is not downloaded")
