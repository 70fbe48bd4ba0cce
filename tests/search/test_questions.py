"""Questions as people ask them: the default model, its download, passages, and commits by a name."""

import huggingface_hub
import pytest
from search_support import citation, id_of, record, statements, stock
from support import conversation, onrecord

from onrecord.interfaces.api import open_memory
from onrecord.knowledge.conversation import COMMIT
from onrecord.models.embeddings import minilm

HOSTING = "Deploy the web application on a Hetzner server"
RECORDS = [record(HOSTING), record("Number invoices without gaps"), record("Hash passwords with Argon2")]


def search(query, **options):
    with open_memory() as memory:
        return memory.search(query, **options)


def test_without_the_model_search_says_so_and_with_it_finds_other_words(home, request):
    question = "which machine hosts the site in production?"
    stock(home, records=RECORDS)
    assert (statements(search(question)), statements(search("Hetzner"))) == ([], [HOSTING])
    assert "without the search model" in search(question)["warnings"][0]
    request.getfixturevalue("transformer")
    assert "without the search model" in search(question)["warnings"][0]
    stock(home)
    answer = search("where do we host the web site in production?")
    assert (statements(answer), "warnings" in answer) == ([HOSTING], False)
    assert statements(search("How is the Kafka consumer group rebalanced after a crash?")) == []


@pytest.mark.parametrize("provider", ["auto", "static"])
def test_a_run_tells_of_the_download_survives_its_failure_and_obeys_the_setting(home, monkeypatch, provider):
    asked = []

    def refuse(repository, name, **options):
        asked.append((repository, options["token"]))
        raise ConnectionRefusedError(111, "Connection refused")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    home.create()
    home.settings_file.write_text(f'[search.embedding]\nprovider = "{provider}"', encoding="utf-8")
    said = onrecord("run", "missing.zip", expect=1).err
    stock(home, records=RECORDS)
    tried = provider == "auto"
    assert asked == [(minilm.REPOSITORY, False)] * tried
    assert ["Downloading" in said, "could not be downloaded" in said, "warnings" in search("invoices")] == [tried] * 3


def test_passages_add_what_no_record_says_and_mark_what_is_outdated(home):
    old, new = "Cache the thumbnails in Redis.", "Cache the thumbnails on disk."
    why = "The thumbnails cache filled the memory of the small server twice."
    chats = [conversation(text, id=id, project="crm") for id, text in (("old", old), ("new", new), ("why", why))]
    records = [
        record(old, status="superseded", ended="2026-04-01", superseded_by=id_of(new), chat="old"),
        record(new, evidence=(citation(new, "new"),)),
    ]
    stock(home, *chats, records=records)
    answer = search("thumbnails cache")
    assert statements(answer) == [new]
    assert {row["text"]: row.get("outdated") for row in answer["passages"]} == {why: None, old: [id_of(old)]}
    assert why in onrecord("search", "memory of the small server").out
    assert search("thumbnails cache", kind="decision")["passages"] == search("zeppelin mooring")["passages"] == []


def test_what_holds_comes_first_and_what_is_gone_names_its_commit(home):
    removal = conversation(
        "Drop the fax gateway", id="a" * 40, title="Drop the fax gateway", source=COMMIT, project="crm"
    )
    gone = record("Send fax orders by fax gateway", in_code="gone", removed_in=removal.id)
    stock(home, removal, records=[gone, record("Accept orders by mail, with a fax number in the footer")])
    live, dead = search("fax orders")["results"]
    assert ("holds" in live, dead["holds"], dead["removed_by"]) == (False, False, removal.title)


def test_history_finds_a_commit_by_a_whole_name_in_its_subject(home):
    titles = ["Bump @acme/ui from 1.2 to 1.3", "Add @acme/ui-icons", "Tidy the ui of acme"]
    stock(home, *(conversation(t, id=str(n) * 40, title=t, source=COMMIT, project="crm") for n, t in enumerate(titles)))
    with open_memory() as memory:
        assert [row["title"] for row in memory.history("@acme/ui")["commits"]] == titles[:1]
