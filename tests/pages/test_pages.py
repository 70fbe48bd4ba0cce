import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import contents, conversation, onrecord, write_export

from onrecord.extractors.citing import cite
from onrecord.knowledge.records import STATUSES, Link, Record
from onrecord.knowledge.store.records import record_rows
from onrecord.knowledge.store.snapshot import publish
from onrecord.knowledge.store.working import open_store
from onrecord.renderers.current import MOST_CHARACTERS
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
    assert MOST_CHARACTERS - 500 < len(text) <= MOST_CHARACTERS == 8000
    assert "more entries in [DECISIONS.md]" in text


def record(n, statement, **fields):
    [made] = many(1, statement)
    day = f"2026-01-{n + 1:02}T00:00:00Z"
    return made.model_copy(update={"id": f"d-{n:010x}", "statement": statement, "as_of": day} | fields)


def sections(page):
    return dict(re.findall(r"(?ms)^## ([^\n]+)\n(.*?)(?=^## |\Z)", page))


def test_current_goes_by_topic_and_importance_and_links_each_line_to_its_quote(home):
    pages = rendered(
        home,
        [
            record(0, "Round taxes per line", topic="Billing", importance=0.9, rationale="Auditors add up the lines."),
            record(1, "Expire carts after a week", topic="Carts", importance=0.7),
            record(2, "Number invoices by year", topic="Billing", importance=0.3),
            record(3, "Print the logo in grey", topic="Other", importance=0.95),
        ],
    )
    current = sections(pages["CURRENT.md"])
    assert list(current) == ["Billing", "Carts", "Other", "More"]
    assert current["Billing"].strip().splitlines() == [
        "- Round taxes per line · why: Auditors add up the lines [d-0000000000](DECISIONS.md#d-0000000000)",
        "- Number invoices by year [d-0000000002](DECISIONS.md#d-0000000002)",
    ]
    assert all(f'<a id="{id}">' in pages["DECISIONS.md"] for id in re.findall(r"#(d-\w+)", pages["CURRENT.md"]))


def test_an_old_important_record_keeps_its_place_against_any_number_of_new_ones(home):
    old = record(999, "Never store card numbers", as_of="2019-01-01T00:00:00Z", importance=0.6)
    assert old.id in rendered(home, [old, *many(400, "Keep orders in one table")])["CURRENT.md"]


def test_only_what_is_really_dead_is_ruled_out(home):
    pages = rendered(
        home,
        [
            record(0, "Host the shop on Heroku", status="rejected"),
            record(1, "Cache prices in Redis", status="rejected", in_code="present"),
            record(2, "Send receipts by fax", status="rejected"),
            record(3, "Send the receipts by fax"),
            record(4, "Sell gift vouchers", status="rejected"),
            record(5, "Offer coupons at last", links=(Link(type="revives", target="d-0000000004"),)),
            record(6, "Poll the bank hourly", in_code="gone", removed_in="ab12" * 10),
        ],
    )
    assert re.findall(r"#(d-\w+)", sections(pages["CURRENT.md"])["Ruled out: do not bring back"]) == ["d-0000000000"]
    assert "Poll the bank" not in pages["CURRENT.md"]
    assert "**removed from the code** in `ab12ab12`" in pages["DECISIONS.md"]


def test_a_topic_tells_its_story_beneath_what_holds(home):
    chain = [
        record(0, "Keep orders in files", status="superseded", superseded_by="d-0000000001", topic="Orders"),
        record(1, "Keep orders in SQLite", status="superseded", superseded_by="d-0000000002", topic="Orders"),
        record(2, "Keep orders in Postgres", topic="Orders", importance=0.8),
    ]
    text = rendered(home, [*chain, *(record(n, f"Rule {n}", topic="Rules") for n in range(3, 15))])["DECISIONS.md"]
    holds, story = sections(text)["Orders"].split("### How it got here")
    assert re.findall(r"(?m)^#+ (.*)", holds) == ["Keep orders in Postgres"]
    assert re.search(r"Tried \[.* files\].*, then \[.* SQLite\].*, settled on \[.* Postgres\]", story)
    assert re.findall(r"(?m)^#### (.*)", story) == ["Keep orders in files", "Keep orders in SQLite"]
    assert "- [Orders](#part-1) (1, and 2 past)" in text
    assert set(re.findall(r"\]\(#([\w-]+)\)", text)) <= set(re.findall(r'<a id="([\w-]+)">', text))


@pytest.mark.parametrize(("model", "named"), [("tiny-1", "found by tiny-1."), ("unnamed", "found by a model.")])
def test_a_page_names_the_model(home, model, named):
    assert named in rendered(home, [record(0, "Ship weekly", extractor="replies", model=model)])["CURRENT.md"]
