from hypothesis import given
from hypothesis import strategies as st

from onrecord.text.passages import LONGEST, split


def shown(text):
    return [(passage.kind, passage.text) for passage in split(text)]


def test_sentences_have_exact_offsets():
    assert [(p.start, p.end) for p in split("No. Use e.g. SQLite 3.45 here!  Why?")] == [(0, 3), (4, 30), (32, 36)]


def test_list_items_keep_their_labels():
    text = "Options:\n\nA) Poll.\n2. Push. It is quick.\n- Wait\n### Option C: Both"
    assert [(p.marker, p.text) for p in split(text)] == [
        ("", "Options:"),
        ("A", "A) Poll."),
        ("2", "2. Push."),
        ("", "It is quick."),
        ("-", "- Wait"),
        ("C", "### Option C: Both"),
    ]


def test_hard_wrapped_prose_is_one_sentence():
    text = "Store the counts in one table, because the county recorder wants a\nsingle file each year."
    assert shown(text) == [("prose", text)]


def test_code_logs_and_pasted_text_are_not_prose():
    text = "Look:\n```py\nx = 1\n```\n$ make\nERROR no rule\n> they said\n<think>hm</think>\n<attachment name='a'>\nhi"
    assert [kind for kind, _ in shown(text)] == ["prose", "code", "log", "quoted", "machine", "attachment"]


def test_a_pasted_page_is_an_echo_and_the_words_around_it_are_not():
    text = "Read this.\n<!-- onrecord page 0123 -->\n# x\nUse Redis.\n<!-- end of onrecord page -->\nNow use Valkey."
    assert [kind for kind, _ in shown(text)] == ["prose", "echo", "prose"]


PIECES = [
    "word ",
    "Ab. ",
    "\n",
    "\n\n",
    "```",
    "- ",
    "1. ",
    "> ",
    "<think>",
    "</think>",
    "`",
    " ",
    "\r\n",
    "है। ",
    "x" * 300,
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_passages_are_ordered_slices_that_lose_no_word(text):
    passages = split(text)
    position = 0
    for number, passage in enumerate(passages):
        assert (passage.index, passage.text) == (number, text[passage.start : passage.end])
        assert position <= passage.start < passage.end
        assert not any(character.isalnum() for character in text[position : passage.start])
        assert passage.kind != "prose" or len(passage.text) <= LONGEST
        position = passage.end
    assert not any(character.isalnum() for character in text[position:])
