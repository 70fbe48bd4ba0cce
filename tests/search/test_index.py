from dataclasses import replace

from search_support import places, record, statements, stock
from support import contents, conversation, onrecord, write_export

from onrecord.interfaces.api import open_memory
from onrecord.knowledge.store.snapshot import open_snapshot
from onrecord.search.index import postings, upkeep
from onrecord.text import echo
from onrecord.text.terms import term_id

CHAT = conversation("Where does the ledger go?", "Into the warehouse, nightly.", project="crm")


def indexed(home, corpus, term):
    with open_snapshot(home) as snapshot:
        return snapshot.value("SELECT count(*) FROM search_postings WHERE term = ?", [term_id(corpus, term)]) > 0


def test_only_new_text_costs_work(home):
    ledger = record("Export the ledger nightly.")
    assert stock(home, CHAT, records=[ledger]).counts["texts indexed"] == 4  # with the title
    before = contents(home.path)
    assert not +stock(home).counts
    assert contents(home.path) == before

    grown = conversation(*(turn.text for turn in CHAT.turns), "And the invoices?", project="billing")
    counts = stock(home, grown, records=[ledger.model_copy(update={"project": "billing", "reviewed": True})]).counts
    assert (counts["texts indexed"], counts["texts embedded"]) == (1, 1)
    with open_memory() as memory:
        assert places(memory.search_conversations("warehouse", project="billing")) == [("chat-1", 1)]
        assert statements(memory.search("ledger", project="billing")) == [ledger.statement]


def test_changed_text_leaves_no_term_or_vector(home):
    stock(home, replace(CHAT, title="Zanzibar"), records=[record("Ask Quill about it.")])
    gone = [("turns", "zanzibar"), ("turns", "ledger"), ("records", "quill")]
    assert all(indexed(home, *term) for term in gone)
    stock(home, conversation("Where does it go?", CHAT.turns[1].text), records=[])
    assert not any(indexed(home, *term) for term in gone)
    with open_snapshot(home) as snapshot:
        assert snapshot.value("SELECT count(*) FROM search_vectors") == 3


def test_a_forgotten_conversation_leaves_the_index(home, tmp_path):
    other = conversation("We will use Zanzibar for permissions.", id="chat-2")
    onrecord("run", write_export(tmp_path / "in", CHAT, other), "--out", tmp_path / "out")
    assert indexed(home, "turns", "zanzibar")
    onrecord("forget", "--conversation", "chat-2", "--yes")
    assert not indexed(home, "turns", "zanzibar")
    assert not indexed(home, "records", "zanzibar")
    assert indexed(home, "turns", "ledger")


def test_echoes_are_not_indexed_and_code_is_not_embedded(home):
    pasted = f"Look at the ledger.\n\nText {echo.ANSWER}.\n\nUse Zanzibar."
    tool = f"<tool-use>\nkiwi\n{echo.ANSWER} mango\n</tool-use>"
    stock(home, conversation(pasted, tool, "```\nretry_budget = 3\n```"))
    found = [term for term in ("ledger", "zanzibar", "kiwi", "mango", "retry_budget") if indexed(home, "turns", term)]
    assert found == ["ledger", "kiwi", "retry_budget"]
    with open_snapshot(home) as snapshot:
        assert snapshot.value("SELECT sum(chunks) FROM search_vectors") == 2  # the first turn and the title


def test_an_index_of_another_version_is_rebuilt(home, monkeypatch):
    stock(home, CHAT)
    monkeypatch.setattr(upkeep, "VERSION", "next")
    monkeypatch.setattr(postings, "ROWS_PER_LOAD", 1)
    assert stock(home).counts["texts indexed"] == 3
    assert not +stock(home).counts
    with open_memory() as memory:
        assert places(memory.search_conversations("warehouse")) == [("chat-1", 1)]
