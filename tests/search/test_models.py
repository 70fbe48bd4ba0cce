"""Other embedding models and the reranker: against a loopback server, and ONNX graphs made here."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save
from search_support import record, statements, stock
from support import conversation
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from onrecord.interfaces.api import OnrecordError, open_memory
from onrecord.knowledge.store.snapshot import open_snapshot
from onrecord.models.embeddings import remote
from onrecord.models.embeddings.embedders import BUILT_IN

# Only the models in these tests know that a quokka is a kind of ledger.
LEDGER, INVOICES = "Export the ledger nightly.", "Send the invoices nightly."
RECORDS = [record(LEDGER), record(INVOICES, day="2026-04-01")]


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = body.get("input") or [request["content"]["parts"][0]["text"] for request in body["requests"]]
        self.server.seen.append((self.path, self.headers, body, texts))
        vectors = [[1, 0] if "ledger" in text or "quokka" in text else [0, 1] for text in texts]
        vectors = [vector + [0] * self.server.padding for vector in vectors]
        data = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)][::-1]
        reply = {"data": data} if "input" in body else {"embeddings": [{"values": vector} for vector in vectors]}
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr(remote, "sleep", lambda seconds: None)
    monkeypatch.setenv("EMBEDDING_KEY", "sesame")
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.seen, server.statuses, server.padding = [], [], 0
        server.settings = {"base_url": f"http://127.0.0.1:{server.server_port}", "api_key_env": "EMBEDDING_KEY"}
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def configure(home, table="embedding", **settings):
    home.create()
    lines = [f"[search.{table}]", *(f"{name} = {json.dumps(value)}" for name, value in settings.items())]
    home.settings_file.write_text("\n".join(lines), encoding="utf-8")


def search(query):
    with open_memory() as memory:
        return memory.search(query)


def models_in(home):
    with open_snapshot(home) as snapshot:
        sql = "SELECT corpus, list(DISTINCT model) FROM search_vectors JOIN search_documents USING (doc) GROUP BY 1"
        return snapshot.mapping(sql)


@pytest.mark.parametrize(
    ("provider", "path", "header"),
    [("openai", "/embeddings", "Authorization"), ("gemini", ":batchEmbedContents", "x-goog-api-key")],
)
def test_a_remote_model_with_prefixes(home, endpoint, provider, path, header):
    options = {"query_prefix": "q: ", "document_prefix": "d: ", "min_similarity": 0.9}
    configure(home, provider=provider, model="m-001", **options, **endpoint.settings)
    stock(home, records=RECORDS)
    assert statements(search("quokka")) == [LEDGER]
    (sent_to, headers, _, documents), (*_, queries) = endpoint.seen
    assert sent_to.endswith(path)
    assert headers[header].endswith("sesame")
    assert (sorted(documents), queries) == ([f"d: {LEDGER}", f"d: {INVOICES}"], ["q: quokka"])


def test_what_could_be_a_secret_in_a_query_is_not_sent(home, endpoint):
    configure(home, provider="openai", model="m", **endpoint.settings)
    stock(home, records=[record("Set PY_API_URL for the ledger.")])
    search("why does PY_API_URL reject ravi@example.com with tr0ub4dor?")
    assert endpoint.seen[-1][3] == ["why does PY_API_URL reject with"]


def test_a_missing_model_falls_back_and_is_backfilled_unmixed(home, endpoint):
    stock(home, conversation("Export the ledger."), records=RECORDS)
    configure(home, provider="openai", model="m", turns=False, **endpoint.settings)
    endpoint.statuses = [503] * 4
    (warning,) = stock(home).progress.warnings
    assert "HTTP 503" in warning
    answer = search("ledger")
    assert statements(answer) == [LEDGER]
    assert "full text only" in answer["warnings"][0]

    endpoint.statuses = [429]
    assert stock(home).counts["texts embedded"] == 2
    assert "warnings" not in search("ledger")
    stored = models_in(home)
    assert (stored["turns"], [name[:9] for name in stored["records"]]) == ([BUILT_IN.name], ["openai/m@"])

    endpoint.statuses = [500]
    assert "HTTP 500" in search("ledger")["warnings"][0]


def test_another_width_under_the_same_name_is_not_mixed_either(home, endpoint):
    configure(home, provider="openai", model="m", **endpoint.settings)
    stock(home, records=RECORDS[:1])
    endpoint.padding = 1
    stock(home, records=RECORDS)
    assert "no vectors yet" in search("ledger")["warnings"][0]
    stock(home)
    assert "warnings" not in search("ledger")


def save_model(folder, rows, *, pooled):
    """A table of word vectors. With `pooled`, it adds them up itself, as a reranker gives one number for a pair."""
    folder.mkdir()
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(rows)}, "?"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["tokens" if pooled else "out"])]
    nodes += [helper.make_node("ReduceSum", ["tokens"], ["out"], axes=[1], keepdims=0)] * pooled
    graph = helper.make_graph(
        nodes,
        "words",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.array(list(rows.values()), np.float32), "table")],
    )
    save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 11)]), folder / "model.onnx")


def test_an_onnx_folder(home):
    configure(home, provider="onnx", folder="model", min_similarity=0.9)
    assert "lacks tokenizer.json" in stock(home, records=RECORDS).progress.warnings[0]
    save_model(home.path / "model", {"?": [0, 0.1], "ledger": [5, 0], "quokka": [1, 0]}, pooled=False)
    assert not stock(home).progress.warnings
    assert statements(search("quokka")) == [LEDGER]


def test_a_reranker(home):
    configure(home, "reranker", folder="model")
    assert "without the reranker" in stock(home, records=RECORDS).progress.warnings[0]
    answer = search("nightly")
    assert (statements(answer), "not reranked" in answer["warnings"][-1]) == ([INVOICES, LEDGER], True)
    save_model(home.path / "model", {"?": [0], "ledger": [5]}, pooled=True)
    assert statements(search("nightly")) == [LEDGER, INVOICES]


def test_no_embedding_at_all(home):
    configure(home, provider="none")
    stock(home, records=RECORDS)
    assert (models_in(home), statements(search("ledger"))) == ({}, [LEDGER])


@pytest.mark.parametrize("settings", [{"model": "m"}, {"provider": "onnx"}, {"provider": "openai", "model": "m"}])
def test_half_a_configuration_is_refused(home, settings):
    configure(home, **settings)
    with pytest.raises(OnrecordError, match=r"search\.embedding: .* needs"):
        open_memory()
