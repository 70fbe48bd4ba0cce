from markdown_it import MarkdownIt

from onrecord.knowledge.conversation import Artefact
from onrecord.renderers.citations import read_back


def test_the_most_valuable_comes_first_and_each_is_cited(shop, text):
    shop.with_repository()
    shop.chat({"tiny.py": text("tiny", 2), "rates.json": text("rates", 80), "mid.py": text("mid")}, title="Rates")
    headings = [line for line in shop.page.splitlines() if line.startswith("### ")]
    assert headings == ["### `rates.json`", "### `mid.py`", "### `tiny.py`"]
    assert [(c.title, c.day, c.id, c.turn) for c in read_back(shop.page)] == [("Rates", "2026-03-02", "chat-1", 1)] * 3
    assert "onrecord recover --to recovered --project shop" in shop.page


def test_five_hundred_files_take_about_a_line_each(shop, text):
    shop.chat({f"part{n}.py": text(f"part{n}", 5) for n in range(500)})
    assert len(list(read_back(shop.page))) == 500
    assert shop.page.count("\n") < 800


def test_one_file_in_two_chats_is_one_entry(shop, text):
    shop.chat({"a.py": text("a")})
    shop.chat({"a.py": text("a")}, id="two")
    assert len(list(read_back(shop.page))) == 1


def test_names_and_contents_stay_text(shop):
    name = "<img src=x> [a](http://example.com) `\n# Heading"
    shop.chat([Artefact(name, "artifact", "x ```\n``` y\n<script>alert(1)</script>\n# Out", "chat-1-m1")])
    html = MarkdownIt().render(shop.page)
    assert not any(tag in html for tag in ("<img", "<script", "<a "))
    assert html.count("<h1>") == 1
