import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import contents, conversation, onrecord, write_export

from onrecord.extractors.citing import cite
from onrecord.knowledge.records import STATUSES, Record
from onrecord.knowledge.store.records import record_rows
from onrecord.knowledge.store.snapshot import publish
from onrecord.knowledge.store.working import open_store
from onrecord.models.embeddings.static import _model
from onrecord.renderers.current import TOKEN_BUDGET
from onrecord.renderers.entries import PAGE_OF
from onrecord.renderers.project import PAGE_FILES, render_project
from onrecord.text.passages import split

DECISIONS = Path("pages/shop/DECISIONS.md")


def run(*texts, title="Sessions", project="shop"):
    write_export("in", conversation(*(texts or ("We'll use Redis for the session store.", "Fine.")), title=title))
    return onrecord("run", "in", "--out", "pages", "--project", project)


def text_of(path):
    return Path(path).read_text(encoding="utf-8")


def many(count, words):
    states = [(kind, status) for kind, statuses in STATUSES.items() for status in statuses if kind != "script"]
    for n in range(count):
        chat = conversation(f"{words} {n}", id=f"{n:08x}-0000-4000", day=f"2026-{n % 12 + 1:02}-02", title=words)
        kind, status = states[n % len(states)] if n % 2 else ("decision", "accepted")
        citation = cite(chat, 0, split(chat.turns[0].text)[0])
        yield Record(
            id=f"d-{n:010x}", project="shop", kind=kind, status=status, by="user", statement=f"{words} {n}",
            extractor="offline", confidence=0.8, evidence=(citation,), as_of=citation.at,
        )  # fmt: skip


def test_chat_text_cannot_add_markup_or_leave_the_folder(tmp_path):
    attack = "<img src=x onerror=alert(1)> ![p](http://e.example/p.png) [click](javascript:x)"
    run(f"We'll use Redis {attack} for the session store.", "Fine.", title=f"# Hi\n## {attack}", project="../../<b>out")
    [folder] = [path for path in Path("pages").iterdir() if path.is_dir()]
    assert folder.name == "b-out"
    for page in folder.glob("*.md"):
        html = MarkdownIt("commonmark").render(text_of(page))
        assert not re.search(r"<img|<b>|href=\"(?!#|[A-Z-]+\.md)", html)
        assert html.count("<h1>") == 1
    assert "onerror" in text_of(folder / "DECISIONS.md")
    assert "all hold" in onrecord("verify", "pages").out


def test_somebody_elses_file_is_never_overwritten():
    DECISIONS.parent.mkdir(parents=True)
    DECISIONS.write_text("Our own notes", encoding="utf-8")
    assert "left alone" in run().err
    assert text_of(DECISIONS) == "Our own notes"
    assert "Redis" in text_of("pages/shop/DECISIONS.onrecord.md")
    assert "(DECISIONS.onrecord.md)" in text_of("pages/shop/CURRENT.md")


def test_a_hand_edit_is_kept_and_a_deleted_page_comes_back():
    run()
    before = contents("pages")
    DECISIONS.write_text(text_of(DECISIONS) + "My note\n", encoding="utf-8")
    Path("pages/shop/CURRENT.md").unlink()
    assert "edited by hand" in run().err
    [copy] = Path("pages/shop").glob("DECISIONS.md.edited-*")
    assert "My note" in text_of(copy)
    assert before.items() < contents("pages").items()


def test_line_ends_that_git_changed_are_no_edit():
    run()
    DECISIONS.write_bytes(DECISIONS.read_bytes().replace(b"\n", b"\r\n"))
    before = contents("pages")
    assert run().err == ""
    assert contents("pages") == before


def test_pages_follow_a_conversation_to_its_new_project():
    run()
    run(project="store")
    assert not Path("pages/shop").exists()
    assert "Redis" in text_of("pages/store/DECISIONS.md")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("> We'll use Redis", "> We'll use Mongo", "does not hold this quote"),
        ("`chat-1` turn 0", "`chat-1` turn 9", "does not exist"),
        ("`chat-1` turn 0", "`chat-7` turn 0", "no stored conversation"),
        ("*Sessions*", "*Billing*", "another title"),
        ("— user,", "— assistant,", "not the assistant's"),
        ("*, 2026-03-02", "*, 2025-03-02", "another date"),
        ("— user,", "said", "a quote with no source"),
    ],
)
def test_verify_names_a_false_citation_on_a_page(old, new, fault):
    run()
    DECISIONS.write_text(text_of(DECISIONS).replace(old, new), encoding="utf-8")
    assert re.search(rf"DECISIONS\.md:\d+: .*{fault}", onrecord("verify", expect=1).out)


def test_verify_names_a_record_whose_quote_is_not_stored(home):
    run()
    with open_store(home) as store:
        with store.transaction():
            store.execute("UPDATE turns SET text = replace(text, 'Redis', 'Mongo')")
        publish(store, home)
    [record] = onrecord("export", "records").rows
    assert f"record {record['id']}: its quote is not in turn 0" in onrecord("verify", expect=1).out


def rendered(home, records):
    with open_store(home) as store:
        store.load("records", record_rows(records))
        return render_project(store, "shop")


def test_every_kind_of_record_has_a_page_in_the_table(home):
    assert set(PAGE_OF.values()) <= set(PAGE_FILES)
    assert list(rendered(home, [])) == ["CURRENT.md", "DECISIONS.md", "OPEN-QUESTIONS.md"]


@pytest.mark.parametrize(
    "words",
    ["Keep each order's `line_items` in one JSONB column, " * 5, "ऑर्डर एक तालिका में रखें " * 9, "订单存在一张表里" * 30],
)
def test_current_fits_its_budget_at_any_size(home, words):
    text = rendered(home, many(600, words))["CURRENT.md"]
    tokenizer, _ = _model()
    assert TOKEN_BUDGET / 3 < len(tokenizer.encode(text).ids) <= TOKEN_BUDGET
    assert "more in [DECISIONS.md]" in text


def test_a_long_page_has_contents_and_puts_history_last(home):
    records = list(many(500, "Keep orders in one table"))
    text = rendered(home, records)["DECISIONS.md"]
    headings = re.findall(r"(?m)^## (.*)", text)
    assert (headings[0], headings[-1]) == ("In force: November 2026", "Superseded")
    assert text.count("\n### ") == sum(record.kind == "decision" for record in records)
    targets = set(re.findall(r"\]\(#([\w-]+)\)", text))
    assert targets
    assert targets <= set(re.findall(r'<a id="([\w-]+)">', text))
