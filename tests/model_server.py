"""A loopback server that speaks Gemini's and OpenAI's wire formats, for the real SDKs to talk to.

Its model is a fixed rule: each new passage that starts with "Decision:" is a decision, and so is a passage that
starts with "Proposal:" and is followed by "yes".
"""

import json
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSAGE = re.compile(r"\[(\d+)\] (.*?)(?= \[\d+\] |$)", re.MULTILINE)
THINKING = 50


def topics_in(text):
    """Each topic's number, with the lines of its records by their numbers."""
    sections = re.split(r"^TOPIC (\d+): .*$", text, flags=re.MULTILINE)[1:]
    lines = ({int(n): line for n, line in re.findall(r"^\[(\d+)\] (.*)", one, re.MULTILINE)} for one in sections[1::2])
    return dict(zip(map(int, sections[::2]), lines, strict=True))


def rule_model(text):
    if text.startswith("TOPIC"):
        return [{"topic": topic} for topic in topics_in(text)]
    if text.startswith("PAIR"):  # as gaps are judged, and as released versions consolidate
        return [{"pair": int(n), "relation": "unrelated"} for n in re.findall(r"^PAIR (\d+)", text, re.MULTILINE)]
    passages = {int(n): words for n, words in PASSAGE.findall(text)}
    items = []
    for n, words in ((int(n), words) for n, words in PASSAGE.findall(text.rpartition("\n\nNEW\n\n")[2])):
        item = {"kind": "decision", "status": "accepted", "by": "user"}
        if words.startswith("Decision: "):
            items.append({**item, "evidence": [n], "statement": words[10:]})
        elif words == "yes" and passages.get(n - 1, "").startswith("Proposal: "):
            items.append({**item, "evidence": [n - 1, n], "statement": passages[n - 1][10:]})
        elif words.startswith("Proposal: ") and passages.get(n + 1) != "yes":
            items.append({**item, "evidence": [n], "statement": words[10:], "status": "proposed", "by": "assistant"})
    return items


@dataclass
class Call:
    path: str
    body: dict
    text: str
    at: float
    fault: object = None


class Server(ThreadingHTTPServer):
    """`fault(call)` may return an HTTP status, a `(status, body, headers)`, or the name of a way to go wrong."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.jobs = [], []
        self.model, self.fault = rule_model, lambda call: None
        self.job_state, self.submit_fault = "BATCH_STATE_SUCCEEDED", None
        self.lock, self.released = threading.Lock(), threading.Event()
        self.busy = self.busiest = 0

    def handle_error(self, request, client_address):
        """A client that timed out or was killed leaves a broken pipe."""

    def texts(self, kind="CO"):
        """What was sent to be read; "TOPIC" gives what was sent to be consolidated."""
        return [call.text for call in self.calls if call.text.startswith(kind)]

    def note(self, path, body, text):
        with self.lock:
            call = Call(path, body, text, time.monotonic())
            self.calls.append(call)
            call.fault = self.fault(call)
        return call

    def answer(self, call):
        text = json.dumps({"items": self.model(call.text)})
        return {"bad json": "Here are the decisions: {items", "truncated": text[:9], "blocked": ""}.get(
            call.fault, text
        )

    def gemini(self, call):
        usage = {"promptTokenCount": len(call.text) // 4 + 2000}
        if call.fault == "blocked":
            return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
        text = self.answer(call)
        reason = "MAX_TOKENS" if call.fault == "truncated" else "STOP"
        return {
            "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}],
            "usageMetadata": {**usage, "candidatesTokenCount": len(text) // 4, "thoughtsTokenCount": THINKING},
        }

    def openai(self, call):
        text = self.answer(call)
        reason = {"truncated": "length", "blocked": "content_filter"}.get(call.fault, "stop")
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": call.body["model"],
            "choices": [{"index": 0, "finish_reason": reason, "message": {"role": "assistant", "content": text}}],
            "usage": {
                "prompt_tokens": len(call.text) // 4 + 2000,
                "completion_tokens": len(text) // 4 + THINKING,
                "total_tokens": len(call.text) // 4 + 2000 + len(text) // 4 + THINKING,
                "completion_tokens_details": {"reasoning_tokens": THINKING},
            },
        }

    def replies_to(self, requests, replies):
        """Answers a file of requests as a batch service would."""
        lines = []
        for line in map(json.loads, requests.read_bytes().splitlines()):
            call = self.note(line["url"], line["body"], line["body"]["messages"][-1]["content"])
            response = {"status_code": 200, "body": self.openai(call)}
            lines.append(json.dumps({"custom_id": line["custom_id"], "response": response, "error": None}))
        replies.write_text("\n".join(reversed(lines)), encoding="utf-8")
        return replies

    def operation(self, number):
        label, results = self.jobs[number]
        metadata = {"displayName": label, "state": self.job_state}
        if self.job_state == "BATCH_STATE_SUCCEEDED":
            metadata["output"] = {"inlinedResponses": {"inlinedResponses": results[::-1]}}
        return {"name": f"batches/job{number}", "metadata": metadata}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server
        if found := re.search(r"/batches/job(\d+)", self.path):
            self.reply(200, server.operation(int(found[1])))
        else:
            self.reply(200, {"operations": [server.operation(n) for n in range(len(server.jobs))]})

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path.endswith(":batchGenerateContent"):
            return self.submit(body["batch"])
        gemini = self.path.endswith(":generateContent")
        text = body["contents"][0]["parts"][0]["text"] if gemini else body["messages"][1]["content"]
        call = server.note(self.path, body, text)
        with server.lock:
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        server.released.wait({"hang": 60, "slow": 0.05}.get(call.fault, 0) if isinstance(call.fault, str) else 0)
        with server.lock:
            server.busy -= 1
        if isinstance(call.fault, int):
            return self.reply(call.fault, {"error": {"code": call.fault, "message": f"Failed on: {text}"}})
        if isinstance(call.fault, tuple):
            return self.reply(*call.fault)
        if call.fault in ("hang", "hang up"):
            return None
        return self.reply(200, server.gemini(call) if gemini else server.openai(call))

    def submit(self, batch):
        server = self.server
        if isinstance(server.submit_fault, int):
            return self.reply(server.submit_fault, {"error": {"code": server.submit_fault}})
        results = []
        for entry in batch["inputConfig"]["requests"]["requests"]:
            call = server.note(self.path, entry["request"], entry["request"]["contents"][0]["parts"][0]["text"])
            failed = isinstance(call.fault, int)
            result = {"error": {"code": 13, "message": "Internal"}} if failed else {"response": server.gemini(call)}
            results.append({**result, "metadata": entry["metadata"]})
        server.jobs.append((batch["displayName"], results))
        if server.submit_fault == "hang up":
            return None
        return self.reply(200, {"name": f"batches/job{len(server.jobs) - 1}", "metadata": {}})

    def reply(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


@contextmanager
def serving():
    server = Server()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.released.set()
        server.shutdown()
        server.server_close()
