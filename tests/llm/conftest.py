import json
from dataclasses import dataclass

import certifi
import pytest
from model_server import serving

from onrecord.knowledge.home import Home
from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.knowledge.store.extractions import load_candidates
from onrecord.pipelines.extract.model.stage import extract_with_model
from onrecord.pipelines.session import open_session
from onrecord.pipelines.stages import Options


@pytest.fixture(scope="session")
def one_certificate(tmp_path_factory):
    """Each SDK client would spend a tenth of a second on loading certificates that plain HTTP never uses."""
    end = "-----END CERTIFICATE-----"
    file = tmp_path_factory.mktemp("tls") / "one.pem"
    file.write_text(certifi.contents().partition(end)[0] + end, encoding="utf-8")
    return file


@pytest.fixture
def server(monkeypatch, one_certificate):
    """Both SDKs are pointed at it through their own variables, so that no setting can lead elsewhere."""
    monkeypatch.setenv("GEMINI_API_KEY", "test")
    monkeypatch.setenv("SSL_CERT_FILE", str(one_certificate))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as server:
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        yield server


@pytest.fixture
def configure(home):
    """Writes onrecord.toml: keywords go under [llm], and `more` is any further tables."""

    def write(more="", **llm):
        home.create()
        lines = [f"{name} = {json.dumps(value)}" for name, value in {"backoff": 0, **llm}.items()]
        home.settings_file.write_text("\n".join(["[llm]", *lines, more]), encoding="utf-8")

    write()
    return write


@pytest.fixture
def store(configure):
    """Stores conversations and runs only the model's step, which is many times quicker than a whole run."""

    def extract(*conversations, project="shop", **options):
        with open_session(Home.find()) as run:
            if conversations:
                ids = [chat.id for chat in conversations]
                save_conversations(run.store, conversations, dict.fromkeys(ids, Provenance()))
                run.store.delete("assignments", "conversation_id", ids)
                run.store.load("assignments", [{"conversation_id": id, "project": project, "reason": ""} for id in ids])
            counts = extract_with_model(run.home, run.store, run.redactor, run.progress, Options(**options).model)
            found = load_candidates(run.store, run.store.column("SELECT id FROM conversations"))
            return Extracted(found, run.progress, counts)

    return extract


@dataclass
class Extracted:
    candidates: list
    report: object
    counts: dict

    @property
    def statements(self):
        return [candidate.statement for candidate in self.candidates]

    @property
    def said(self):
        return "\n".join([*self.report.warnings, *self.report.notes])
