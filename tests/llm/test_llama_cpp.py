"""Opt-in: the OpenAI path against a real llama.cpp server. It proves the protocol, not the quality.

Set ONRECORD_TEST_GGUF to a small chat model's file, and have `llama-server` on the PATH.
"""

import os
import socket
import subprocess
import time
import urllib.request

import pytest
from support import conversation, onrecord, write_export

from onrecord.knowledge import ledger

MODEL = os.environ.get("ONRECORD_TEST_GGUF", "")
pytestmark = pytest.mark.skipif(not MODEL, reason="ONRECORD_TEST_GGUF is not set")


@pytest.fixture
def llama():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "-m", MODEL, "--host", "127.0.0.1", "--port", str(port), "-c", "4096", "-np", "1"]
    with subprocess.Popen([*command, "--seed", "1", "-t", "1"], stderr=subprocess.DEVNULL) as process:
        try:
            while not answers(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def answers(url):
    try:
        with urllib.request.urlopen(url, timeout=5):
            return True
    except OSError:
        return False


def test_a_real_server_answers_in_the_schema(llama, configure, home, tmp_path):
    configure(f'[llm.openai]\nbase_url = "{llama}"', max_output_tokens=700, timeout=900)
    export = write_export(tmp_path / "in", conversation("We will store the orders in Postgres."))
    assert "answered 1 request" in onrecord("run", export, "--extractor", "openai").out
    charges = ledger.charges(home)
    assert charges[-1].input_tokens > 1500
    assert not charges[-1].estimated
    onrecord("verify")
    onrecord("run", export, "--extractor", "openai")
    assert ledger.charges(home) == charges
