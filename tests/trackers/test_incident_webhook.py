"""The listener, on a loopback port."""

import hmac
import http.client
import json
import os
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
import uvicorn
from incident_support import PYTHON
from loose_ends import configure
from support import COMMAND, onrecord

from onrecord.interfaces import webhook
from onrecord.knowledge.home import Home
from onrecord.knowledge.store.working import locked
from onrecord.pipelines.incidents import queue
from onrecord.pipelines.incidents.background import Background
from onrecord.pipelines.incidents.queue import Queue
from onrecord.renderers.incidents import Tally

SECRET = "a-secret-for-signing"
BODY = json.dumps({"stack_trace": PYTHON}).encode()
SETTINGS = '[incidents]\nproject = "shop"\n'


def signed(body):
    return hmac.new(SECRET.encode(), body, "sha256").hexdigest()


def post(port, body=BODY, signature=None, path=webhook.PATH, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        connection.request("POST", path, body, {"X-Signature": signature or signed(body), **headers})
        return connection.getresponse().status
    finally:
        connection.close()


def counts(home):
    return [entry.count for entry in Queue(home).entries().values()]


@pytest.fixture
def port(home):
    configure(home, SETTINGS)
    app = webhook.Webhook(SECRET, 5, Background(Home(home.path), Path.cwd(), None, False, None, print).accept)
    server = uvicorn.Server(uvicorn.Config(app, http=webhook.Impatient, lifespan="off", ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


def test_listening_needs_the_settings_and_a_secret(home, monkeypatch):
    monkeypatch.delenv("ONRECORD_WEBHOOK_SECRET", raising=False)
    assert "Incidents are off" in onrecord("incident", "--listen", expect=2).err
    configure(home, SETTINGS)
    assert "Set ONRECORD_WEBHOOK_SECRET" in onrecord("incident", "--listen", expect=2).err


def test_a_signed_error_is_stored_during_a_run_and_only_signed_ones_use_up_the_rate(home, port):
    assert {post(port, signature=wrong) for wrong in ("é", "sha256=", signed(b"other"), "0" * 64) * 3} == {401}
    assert post(port, path="/") == 404 and not counts(home)
    with locked(home, lambda: None):
        assert post(port) == post(port, signature=f"sha256={signed(BODY).upper()}") == 202
    assert post(port, Idempotency_Key="7") == post(port, iter([BODY]), signed(BODY), Idempotency_Key="7") == 202
    assert [post(port, b"{}"), post(port)] == [400, 429] and counts(home) == [3]


def test_large_slow_and_idle_senders_are_turned_away(home, port, monkeypatch):
    monkeypatch.setattr(webhook, "LARGEST", len(BODY))
    monkeypatch.setattr(webhook, "MOST_UNFINISHED", 3)
    assert post(port, b"", Content_Length=str(10**10)) == 413
    start = f"POST {webhook.PATH} HTTP/1.1\r\nHost: a\r\nX-Signature: {'0' * 64}\r\nTransfer-Encoding: chunked\r\n\r\n"
    idle = [socket.create_connection(("127.0.0.1", port), 30) for _ in range(5)]
    idle[-1].sendall(f"{start}fffff\r\n{'x' * 2 * len(BODY)}".encode())
    assert b" 413 " in idle[-1].recv(99) and idle[0].recv(99) == b"" and post(port) == 202
    monkeypatch.setattr(webhook, "PATIENCE", 0.05)
    idle[-2].sendall(start.encode())
    assert b" 408 " in idle[-2].recv(99)
    for connection in idle:
        connection.close()


def test_a_full_queue_refuses_new_errors_and_counts_known_ones(home, port, monkeypatch):
    monkeypatch.setattr(queue, "MOST_WAITING", 1)
    assert [post(port), post(port, b"KeyError: 'sku'"), post(port)] == [202, 503, 202] and counts(home) == [2]


@pytest.mark.slow
def test_an_accepted_error_survives_a_kill(home, github):
    configure(home, github.settings(SETTINGS))
    github.faults = [("GET", (401, {}, {}))]
    command, variables = (
        [*COMMAND, "incident", "--listen", "--apply", "--port", "0"],
        {"ONRECORD_WEBHOOK_SECRET": SECRET},
    )
    for sending in (True, False):
        with subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | variables) as process:
            try:
                port = int(process.stderr.readline().split(b":")[2].split(b"/")[0])
                if sending:
                    assert post(port) == post(port) == 202
                for _ in range(0 if sending else 600):
                    if github.issues or time.sleep(0.05):
                        break
            finally:
                process.kill()
        github.faults = []
    assert [Tally.of(issue["body"]).seen for issue in github.issues] == [2]
