"""`forget` reaches every table. A new table fails here until `fill` puts a row into it."""

from pathlib import Path

import duckdb
import pytest
from chat_files import lines, reply, save, session, tool, user
from support import commit, conversation, onrecord, write_export

from onrecord.extractors.consolidation import Verdict
from onrecord.knowledge.readings import Sheet
from onrecord.knowledge.store import replies
from onrecord.pipelines.consolidate import pairs
from onrecord.pipelines.consolidate import records as consolidating
from onrecord.pipelines.session import open_session

WORD, CHAT = "quillon", "chat-of-the-desk"
# Where the word must be to begin with. The other tables hold hashes, ids and onrecord's own words.
HOLDING = {
    "inputs", "skips", "conversations", "turns", "activities", "artefacts", "artefact_states", "conversation_terms",
    "readings", "candidates", "records", "pending", "nominations", "corrections", "scripts", "rulings",
}  # fmt: skip


def tables(file):
    with duckdb.connect(file, read_only=True) as database:
        names = database.execute("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
        return {name: database.execute(f"FROM {schema}.{name}").fetchall() for schema, name in names}


def holding(file, text):
    return {name for name, rows in tables(file).items() if text in str(rows).lower()}


def record_id(words):
    return next(row["id"] for row in onrecord("export", "records").rows if words in row["statement"])


@pytest.fixture
def filled(home, server, configure, monkeypatch, once):
    def grouped(records, before):  # so few records would have no topic to name
        return [record.model_copy(update={"topic": "Desk"}) for record in records]

    monkeypatch.setattr(consolidating, "with_topics", grouped)
    once(lambda: fill(home, server, configure))


def fill(home, server, configure):
    """By real commands, but for the rows at the end. Only one chat, and its corrections, have the word."""
    repo = Path("desk").resolve()
    commit(repo, "Start", {"README.md": "The desk keeps a list of visitors.", "greet.py": "print('hello')\n" * 9})
    configure(f"[projects.desk]\nrepo = '{repo}'")
    code = "".join(f"{WORD}_{n} = {n}\n" for n in range(9))
    log = session(
        user(f"Decision: {WORD} visitors sign the paper book."),
        reply(f"Proposal: print {WORD} badges."),
        *tool("Write", {"file_path": f"{repo}/{WORD}/greet.py", "content": code}),
        *tool("Write", {"file_path": f"/tmp/{WORD}.py", "content": code}),
        *tool("Bash", {"command": f"fly deploy --app {WORD}", "description": f"Deploy {WORD}"}, f"{WORD} is up"),
        user(f"Decision: {WORD} guests check themselves in on a tablet."),
        user(f"Decision: perhaps ring a {WORD} bell."),
    )
    title = {"type": "custom-title", "customTitle": f"The {WORD} desk"}
    save(f"in/{WORD}.jsonl", lines(*({**line, "sessionId": CHAT, "cwd": str(repo)} for line in [*log, title])))
    write_export("in", conversation("Decision: keep the desk open late.", "Noted.", id="another"))

    rules = server.model

    def model(text):
        if text.startswith("TOPIC"):
            return [item | {"name": f"{WORD.title()} desk"} for item in rules(text)]
        return [item | {"confidence": "low"} if "perhaps" in str(item) else item for item in rules(text)]

    server.model = model
    onrecord("run", "in", repo, "--out", "out")
    onrecord("plan", "--requests", "requests.jsonl")
    onrecord("projects", "move", CHAT, "desk")
    onrecord("run", "in", "--out", "out", "--extractor", "openai")
    onrecord("review", "reword", record_id("paper"), f"{WORD} visitors sign in")
    onrecord("review", "add", "Do we open on Sundays?", "--kind", "open_question", "--project", "desk")
    onrecord("gaps")
    onrecord("issues", "sync", "--apply")
    question = next(file for file in Path("out").rglob("issues/*.md") if "Sundays" in file.read_text(encoding="utf-8"))
    question.write_text(f"{question.read_text(encoding='utf-8')}\nAnswer: No, never.\n", encoding="utf-8")
    onrecord("issues", "sync", "--apply")
    onrecord("plan", "--again", "desk", "--requests", "requests.jsonl")
    paper = record_id("sign in")
    with open_session(home) as run:
        run.store.execute("UPDATE consolidations SET nominated = false")
        pairs.unjudged_pairs(run.store)
        pairs.save_verdicts(run.store, [Verdict(key="0123456789", relation="unrelated", judge="model")])
        run.store.load("judged_in_pairs", [{"conversation_id": CHAT}])
        run.store.load("sightings", [{"conversation_id": CHAT, "input_key": "0123456789"}])
        run.store.load("aliases", [{"alias": "d-0123456789", "id": paper}])
        replies.save_batch_job(run.store, replies.BatchJob("label", "gemini", "model", ["chat-0123456789"], 0.1))
        replies.save_gap_verdicts(run.store, [(Sheet(CHAT, 0, pair="0123456789"), "missing")], "model")
    assert [name for name, rows in tables(home.store_file).items() if not rows] == []
    assert holding(home.store_file, WORD) >= HOLDING
    assert f"## {WORD.title()} desk" in Path("out/desk/CURRENT.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("flag", "given"), [("--value", WORD), ("--conversation", CHAT)])
def test_no_table_keeps_what_is_forgotten(home, filled, flag, given):
    onrecord("forget", flag, given, "--yes")
    for file in (home.store_file, *home.snapshots.glob("*.duckdb")):
        assert holding(file, WORD) | holding(file, given) == set()
        assert WORD.encode() not in file.read_bytes().lower()
        assert "turns" in holding(file, "open late")
    pages = [page.read_text(encoding="utf-8").lower() for page in Path("out").glob("*/[A-Z]*.md")]
    assert any("open late" in page for page in pages)
    assert not any(WORD in page for page in pages)
