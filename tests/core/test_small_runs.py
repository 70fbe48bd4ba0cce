"""A small change costs by its own size, and gives what a run from nothing would give."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import archive
import pytest
import shortcuts
from support import conversation, onrecord, write_export

from onrecord.knowledge.home import Home
from onrecord.knowledge.store import facts
from onrecord.pipelines.consolidate import records
from onrecord.pipelines.extract import scripts
from onrecord.pipelines.publish import loose_ends, pages
from onrecord.search.context import building, pack
from onrecord.sources.projects import terms

DEPLOY = "To deploy the {0}, run:\n\n```sh\nkubectl apply -f {0}.yaml\n```"
BEFORE = {
    project: [*chats, conversation("How do I deploy?", DEPLOY.format("site"), id=f"{project}-deploy")]
    for project, chats in archive.MARCH.items()
}
MORE = conversation(
    "Move the order records from SQLite to Postgres.", DEPLOY.format("orders"), id="shop-3", day="2026-04-02"
)


@pytest.fixture(autouse=True)
def _first_run(home, once):
    with shortcuts.taken():
        once(lambda: onrecord("run", archive.write(BEFORE), "--out", "pages"))
        yield


def one_more(*options, **expected):
    write_export("in/shop", *BEFORE["shop"], MORE)
    return onrecord("run", "in", *(options or ("--out", "pages")), **expected)


def spy(monkeypatch, module, name, position):
    seen, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: seen.append(given[position]) or real(*given))
    return seen


def packed(home):
    [path] = pack.files(home.path)
    with closing(sqlite3.connect(path)) as made:
        tables = ("notes", "vectors", "amendments", "files", "opening", "places", "cuts")
        found = made.execute("SELECT rowid, bm25(words) FROM words WHERE words MATCH 'sqlite OR vat OR postgres'")
        return [sorted(found), *(sorted(made.execute(f"SELECT * FROM {table}"), key=repr) for table in tables)]


def test_other_projects_are_passed_over(monkeypatch):
    checked, rendered = spy(monkeypatch, facts, "citations", 1), spy(monkeypatch, pages, "pages_for", 2)
    chosen, noted = spy(monkeypatch, scripts, "load_scripts", 1), spy(monkeypatch, building, "settling_turns", 1)
    one_more()
    assert (checked, rendered, chosen, noted) == ([["shop"]], ["shop"], ["shop"], ["shop"])


def test_pages_and_pack_are_those_of_a_first_run(home):
    one_more()
    fresh = Home(Path("fresh").resolve())
    fresh.create()
    shutil.copy(home.path / "key", fresh.path)
    one_more("--home", fresh.path, "--out", "anew")
    assert archive.pages() == archive.pages("anew")
    assert packed(home) == packed(fresh)
    assert all(packed(home)[:2])


def test_a_bad_record_of_this_very_run_is_not_published(monkeypatch):
    def misquoting(found, *_):
        return [r.model_copy(update={"evidence": (r.evidence[0].model_copy(update={"quote": "no"}),)}) for r in found]

    before = archive.pages()
    monkeypatch.setattr(records, "with_grades", misquoting)
    assert "Every quote is in its turn: fails" in one_more(expect=1).err
    assert archive.pages() == before


def test_actions_are_rendered_only_when_they_may_differ(monkeypatch):
    rendered, page = spy(monkeypatch, loose_ends, "render_actions", 0), Path("pages/ACTIONS.md")
    text = page.read_text(encoding="utf-8")
    onrecord("run", "in", "--out", "pages")
    assert not rendered
    page.write_text(text.replace("Norway", "Sweden"), encoding="utf-8")
    assert "edited by hand" in onrecord("run", "in", "--out", "pages").err
    assert page.read_text(encoding="utf-8") == text
    write_export("in/shop", BEFORE["shop"][0], replace(BEFORE["shop"][1], title="Customs"))
    onrecord("run", "in", "--out", "pages")
    assert "Customs" in page.read_text(encoding="utf-8")


def test_the_first_unfiled_chat_finds_the_terms_of_the_others_ready(monkeypatch):
    read = spy(monkeypatch, terms, "terms_of", 0)
    onrecord("run", write_export(".", conversation("Which kiln suits stoneware?", id="loose")), "--out", "pages")
    assert [chat.id for batch in read for chat in batch] == ["loose"]
