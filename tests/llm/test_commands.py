"""`plan` and `run` as the user types them."""

import json
import subprocess
import threading

import pytest
from support import COMMAND, contents, conversation, onrecord, write_export

WORDS = ("linting", "tracing", "sharding", "paging", "signing", "queueing")
ADDRESS = "priya.nair" + "@" + "harbour-mail.in"
CHATS = [
    conversation(f"Decision: Adopt {word}. Tell {ADDRESS}.", f"Proposal: Audit {word} weekly.", "yes", id=word)
    for word in WORDS
]
RIVALS = [
    conversation("Decision: Customers get their receipts by post.", id="a"),
    conversation("Decision: Receipts reach customers inside the parcel.", id="b", day="2026-04-01"),
]


@pytest.fixture
def export(tmp_path, configure):
    return write_export(tmp_path / "in", *CHATS)


def records(*arguments):
    return onrecord("export", "records", *arguments).rows


def test_faults_and_a_kill_end_in_the_records_of_a_clean_run(server, export, configure, home, tmp_path):
    configure(concurrency=1)
    # A worker would spend seconds on importing the data checks, which the killed run never reaches.
    home.settings_file.write_text("processes = 1\n" + home.settings_file.read_text(encoding="utf-8"), encoding="utf-8")
    run = ["run", str(export), "--extractor", "gemini"]
    faults = iter([429, None, "bad json", 503, "truncated", None, "hang up", None, "hang"])
    stuck = threading.Event()

    def fault(call):
        if (chosen := next(faults, None)) == "hang":
            stuck.set()
        return chosen

    server.fault = fault
    with subprocess.Popen([*COMMAND, *run], stdout=subprocess.DEVNULL) as process:
        reached = stuck.wait(180)
        process.kill()
    assert reached
    onrecord(*run)
    ended = [call.text for call in server.calls if call.fault in (None, "truncated")]
    assert len(ended) == len(set(ended))
    assert ADDRESS not in str([call.body for call in server.calls])

    onrecord(*run, "--home", tmp_path / "clean", "--out", tmp_path / "clean-pages")
    assert records() == records("--home", tmp_path / "clean")
    assert [record["extractor"] for record in records()] == ["gemini"] * 12
    assert "Spent on models" in onrecord("status").out


def test_plan_prices_and_shows_exactly_what_a_run_then_sends(server, export):
    summary = onrecord("plan", export, "--project", "shop").out
    assert [line.split()[:2] for line in summary.splitlines()[1:3]] == [["shop", "6"], ["Total", "6"]]
    assert "Consolidating what is read follows" in summary
    shown = onrecord("plan", "--show").out
    assert not server.calls
    onrecord("run", "--extractor", "gemini")
    assert all(text in shown for text in server.texts())
    assert server.calls[0].body["systemInstruction"]["parts"][0]["text"] in shown
    assert "Nothing is left to send" in onrecord("plan").out
    assert onrecord("plan", "--again", "shop").out == summary
    assert "no project" in onrecord("plan", "--again", "shed", expect=2).err


def test_requests_go_out_in_a_file_and_answers_come_back_in_rounds(server, configure, home, tmp_path, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    export, requests, replies = write_export(tmp_path / "in", *RIVALS), tmp_path / "q", tmp_path / "a"
    onrecord("plan", export, "--project", "shop", "--requests", requests)
    assert "1 request to go" in onrecord("run", "--replies", server.replies_to(requests, replies)).out
    first_round = replies.read_text(encoding="utf-8")

    assert "consolidating 1 topic" in onrecord("plan", "--requests", requests).out
    server.model = lambda text: [{"topic": 1, "replaces": [[1, 2]]}]
    assert "Nothing is left to ask" in onrecord("run", "--replies", server.replies_to(requests, replies)).out
    assert [(r["status"], r["extractor"]) for r in records()] == [("superseded", "replies"), ("accepted", "replies")]

    # Both rounds at once, as PowerShell would join them: no change here, and the same records in a new home.
    replies.write_bytes(f"{first_round}\r\n{replies.read_text(encoding='utf-8')}".encode("utf-16"))
    before = contents(home.path)
    assert not onrecord("run", "--replies", replies).err
    assert contents(home.path) == before
    onrecord("run", export, "--project", "shop", "--replies", replies, "--home", "new", "--out", "new-pages")
    assert records("--home", "new") == records()


def test_forgetting_a_value_costs_nothing_and_clears_it_from_what_the_model_said(server, configure, home, tmp_path):
    export = write_export(tmp_path / "in", conversation("Decision: Send the reports to Quillfeather every week."))
    onrecord("run", export, "--extractor", "gemini")
    onrecord("forget", "--value", "Quillfeather", "--yes")
    onrecord("run", export, "--extractor", "gemini")
    assert len(server.calls) == 1
    assert [record["extractor"] for record in records()] == ["gemini"]
    assert not any(b"Quillfeather" in data for data in contents(home.path).values())


def test_bad_replies_are_counted_and_their_requests_stay_pending(server, export, store, tmp_path):
    requests, replies = tmp_path / "q", tmp_path / "a"
    onrecord("plan", export, "--requests", requests)
    faults = iter(["truncated", "bad json", "blocked"])
    server.fault = lambda call: next(faults, None)
    lines = server.replies_to(requests, replies).read_text(encoding="utf-8").splitlines()
    failed = {**json.loads(lines[0]), "response": None, "error": {"code": "batch_expired"}}
    stray = {**json.loads(lines[1]), "custom_id": "chat-unknown"}
    replies.write_text("\n".join([json.dumps(failed), *lines[1:], json.dumps(stray), "{oops"]), encoding="utf-8")
    done = store(replies=replies)
    assert sorted(done.report.skipped) == [
        "line of the replies that is not in the batch format",
        "part of a conversation that the model's filter blocked",
        "reply that is not the JSON asked for",
        "reply that was cut off; its request is split",
        "reply to no request that is pending",
        "request that failed at the service",
    ]
    assert "4 requests to go" in done.said
    assert "holds no reply" in store(replies=requests).said
    assert "Cannot read" in store(replies=tmp_path / "missing").said


def test_topics_are_consolidated_once_and_within_the_budget(server, store):
    server.fault = lambda call: 400 if call.text.startswith("TOPIC") else None
    store(*RIVALS, extractor="gemini")
    server.fault = lambda call: None
    assert "Stopped before" in store(extractor="gemini", budget=0.001).said
    assert store(extractor="gemini").counts["topics consolidated"] == 1
    store(extractor="openai")
    assert len(server.texts("TOPIC")) == 2
