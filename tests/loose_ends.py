"""Homes with planted records, for the tests of gaps and issues. No extractor is involved, but consolidation is."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from stored import perform
from support import conversation

from onrecord.extractors.citing import cite
from onrecord.extractors.interface import Extraction
from onrecord.knowledge.records import STATUSES, Candidate
from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.knowledge.store.records import load_records
from onrecord.pipelines import stages
from onrecord.pipelines.extract.candidates import save_extractions
from onrecord.pipelines.publish.pages import write_pages
from onrecord.pipelines.session import open_session
from onrecord.text.passages import split


class Planted:
    name, version = "offline", "planted"


def said(text, kind="decision", *, id=None, day="2026-03-02", by="user", project="shop", extractor="gemini", **fields):
    """A chat of one turn, and the fields of the candidate that it yields."""
    chat = conversation((by, text), id=id or f"chat-{day}-{len(text)}", day=day)
    fields = {"kind": kind, "status": STATUSES[kind][0], "by": by, "extractor": extractor, "confidence": 0.9, **fields}
    return chat, project, fields


def configure(home, toml):
    home.create()
    home.settings_file.write_text(toml, encoding="utf-8")


def plant(home, *sayings, out=None):
    """Returns the records, by statement. Pages go beside the home."""
    with open_session(type(home)(home.path)) as run:
        chats = [run.redactor.conversation(chat) for chat, _, _ in sayings]
        projects = {chat.id: Provenance(asked_project=project) for chat, project, _ in sayings}
        save_conversations(run.store, chats, projects)
        perform(run, stages.PROJECTS)
        extractions = []
        for chat, (_, _, fields) in zip(chats, sayings, strict=True):
            passages = split(chat.turns[0].text)
            evidence = (cite(chat, 0, passages[0], through=passages[-1]),)
            extractions.append(
                Extraction(chat.id, (Candidate(statement=evidence[0].quote, evidence=evidence, **fields),))
            )
        save_extractions(run.store, run.redactor, run.progress, Planted, chats, extractions)
        perform(run, stages.RECORDS)
        write_pages(run.home, run.store, run.progress, out or home.path.parent / "pages", "here")
        return {record.statement: record for record in load_records(run.store)}


class JsonHandler(BaseHTTPRequestHandler):
    """Asks its server's `answer(request, body)` for a status, a body and headers; None hangs up."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        if answer := self.server.answer(self, body):
            status, content, headers = answer
            data = json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"content-type": "application/json", "content-length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_PATCH = do_PUT = do_GET


@contextmanager
def serving(answer):
    """Yields the address of a loopback server."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), JsonHandler)
    server.answer = answer
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()
