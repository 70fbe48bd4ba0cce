"""Chat text stays text. A real Markdown parser is the judge."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from onrecord.renderers.markdown import block, code, inline, skeleton
from onrecord.renderers.names import folder_names, safe_name

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    "<script>", "</a>", "<!--", "-->", "![x](http://e.example/i.png)", "[a](b)", "[a]: b", "[EMAIL_0a1b2c]", "(c)",
    ":", "!", "<http://e.example>", "www.e.example", "a@b.example", "\n", "\n\n", "\r", "\u2028", "# ", "#", "- ",
    "1. ", "1)", "> ", "===", "---", "`", "``", "```", "\\", "*", "**", "_", "__", "~~", "|", "&lt;", "&", "word", " ",
    "    ", "+ ",
]  # fmt: skip
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def kinds(markdown):
    tokens = PARSER.parse(markdown)
    return {t.type for token in tokens for t in (token, *(token.children or ()))} - {"inline", "text", "code_inline"}


@given(hostile)
def test_inline_text_makes_nothing_but_text(text):
    assert kinds(f"> {inline(text)}") <= {"blockquote_open", "blockquote_close", "paragraph_open", "paragraph_close"}
    assert kinds(f"### {inline(text)}") == {"heading_open", "heading_close"}
    assert kinds(f"a {code(text)} b") == {"paragraph_open", "paragraph_close"}


@given(hostile)
def test_nothing_closes_a_block(text):
    assert [token.type for token in PARSER.parse(f"{block(text, 'sh')}\n\nend")][:2] == ["fence", "paragraph_open"]


@given(hostile)
def test_an_escaped_quote_can_be_matched_with_its_source(text):
    assert skeleton(inline(text)) == skeleton(text)


def test_ordinary_text_stays_readable():
    text = "Set `max_size` in app_config.py to 5 (see https://example.org/a_b) for [IP_ADDRESS_0a1b2c]."
    assert inline(text) == text.replace("https://example.org/a_b", "`https://example.org/a_b`")
    assert inline("**Bold** in [main.go](/home/me/main.go#L3)") == "Bold in main.go"


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../../etc", "etc"),
        ("C:\\Windows", "C-Windows"),
        ("..", "unnamed"),
        ("NUL.txt", "_NUL.txt"),
        (".git", "git"),
        ("मेरा app", "मेरा app"),
    ],
)
def test_a_name_cannot_leave_its_folder(name, safe):
    assert safe_name(name) == safe


def test_projects_never_share_a_folder():
    names = folder_names(["a/b", "a-b", "A-B"])
    assert len({name.casefold() for name in names.values()}) == 3
