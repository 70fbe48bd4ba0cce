"""The provider contract: settings tables, typed answers, and a provider that is no web service."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from model_server import rule_model
from support import conversation

from onrecord.extractors.llm.tasks import CHAT, Items
from onrecord.knowledge import ledger, registry
from onrecord.knowledge.errors import OnrecordError, UsageError
from onrecord.knowledge.home import Home
from onrecord.knowledge.settings.section import Section
from onrecord.models.provider import Price, Provider, Reply, Request, Usage, provider_named

DECIDED = conversation("Decision: Adopt linting.")


class Local(Provider):
    class Settings(Section):
        model: str

    def price(self):
        return Price(self.settings.model, 1, 1)

    def send(self, request):
        return Reply("complete", json.dumps({"items": rule_model(request.text)}), Usage(600, 400))


class Queued(Local):
    batch_share = 0.1

    def submit(self, label, requests):
        return json.dumps({request.id: self.send(request).text for request in requests})

    def find(self, label):
        return None

    def collect(self, name, ids):
        return {id: Reply("complete", text, Usage(600, 400)) for id, text in json.loads(name).items()}


@pytest.fixture
def plugins(monkeypatch):
    added = {name: SimpleNamespace(load=lambda c=c: c) for name, c in {"local": Local, "queued": Queued}.items()}
    monkeypatch.setattr(registry, "_installed", lambda group: added if group == "providers" else {})


def test_a_provider_needs_only_a_price_and_send(plugins, store, configure, home):
    assert "with `model`" in store(DECIDED, extractor="local").said
    configure('[llm.local]\nmodel = "tiny"\n[nightly]\nextractor = "local"')
    assert [(c.statement, c.extractor) for c in store(extractor="local").candidates] == [("Adopt linting.", "local")]
    assert [(c.extractor, c.model, c.usd) for c in ledger.charges(home)] == [("local", "tiny", 0.001)]
    with pytest.raises(UsageError, match="--batch needs"):
        store(extractor="local", batch=True)


def test_a_batch_job_is_collected_from_the_provider_that_took_it(plugins, server, store, configure, home):
    configure('[llm.queued]\nmodel = "tiny"')
    store(DECIDED, extractor="queued", batch=True)
    assert "--extractor queued --batch" in store(extractor="gemini").said
    assert store(extractor="queued").statements == ["Adopt linting."]
    assert (ledger.total(home), server.calls) == (pytest.approx(0.0001), [])


@pytest.mark.parametrize(
    ("toml", "fault"),
    [
        ("[llm.gemini]\nmodle = 'x'", "llm.gemini.modle is not a setting"),
        ("[llm.gemni]\nmodel = 'x'", "llm.gemni is not a setting"),
        ("[llm]\nbudgett = 1", "llm.budgett is not a setting"),
        ("[llm.openai]\ninput_price = -1", "llm.openai.input_price: "),
        ("[nightly]\nextractor = 'other'", "nightly.extractor: .* offline, gemini, openai"),
        ("[search.embedding]\nprovider = 'other'", "search.embedding: .* static, onnx, none, gemini, openai"),
        ("[issues]\ntracker = 'other'", "issues.tracker: .* folder, github, gitlab"),
        ("[issues.projects.shop]\nlimits = 1", "issues.projects.shop.limits is not a setting"),
    ],
)
def test_a_wrong_setting_is_named(home, toml, fault):
    home.create()
    home.settings_file.write_text(toml, encoding="utf-8")
    with pytest.raises(OnrecordError, match=fault):
        _ = Home.find().settings


@pytest.mark.parametrize("mode", ["json_schema", "json", "text"])
def test_instructor_gives_the_typed_answer_and_one_bad_item_voids_no_other(server, configure, mode):
    configure(f'[llm.openai]\nmode = "{mode}"')
    good = {"kind": "decision", "evidence": ["1"], "by": "user", "statement": "Adopt linting.", "options": None}
    server.model = lambda text: [good, {**good, "kind": "rumour"}]
    provider = provider_named("openai", Home.find().settings.llm)
    provider.connect()
    reply = provider.send(Request("id", CHAT, "text"))
    assert isinstance(reply.answer, Items)
    assert CHAT.answer_in(reply) is reply.answer
    assert [item and item.evidence for item in reply.answer.items] == [(1,), None]

    server.model = lambda text: [{**good, "kind": "rumour"}]
    failed = provider.send(Request("id", CHAT, "text"))
    assert (CHAT.answer_in(failed), failed.usage.input, len(server.calls)) == (None, reply.usage.input, 2)


def test_plan_loads_no_sdk_and_needs_no_key(configure):
    configure("[llm.gemini]\n[llm.openai]")
    program = """if True:
        import sys
        from onrecord.interfaces.commands.plan import plan
        from support import conversation, write_export
        from pathlib import Path
        plan([write_export(Path("in"), conversation("Decision: Adopt linting."))])
        print([name for name in ("google.genai", "openai", "instructor") if name in sys.modules])
    """
    path = f"import sys; sys.path[:0] = {sys.path!r}\n"
    out = subprocess.run([sys.executable, "-c", path + program], capture_output=True, text=True, check=True).stdout
    assert "with --batch" in out
    assert out.endswith("[]\n")
