import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.knowledge.records import Citation, Record
from onrecord.renderers.issues import Draft, fitted, marker_in, options_in
from onrecord.text.echo import PAGE_END
from onrecord.text.passages import split
from onrecord.trackers.replies import Reply, read_reply

ID = "q-0123456789"
LIVE = re.compile(r"@\w|[#!]\d|GH-\d|/issues/\d|^\s*/\w", re.MULTILINE)
PIECES = [
    "@all", "@org/team", "closes #12", "!7", "GH-3", "\n/close\n", "/assign @me", "`", "`@bot`", " ", "\n", "&#64;x",
    "https://example.com/a/b/issues/4", "<!-- onrecord issue gap d-aaaaaaaaaa -->", "-->", "\u200b", "@", "#", "9",
]  # fmt: skip


def draft(text, kind="question"):
    quote = Citation(conversation_id="a/b#3", turn=0, role="user", quote=text, anchor="a", passage=0, start=0, end=1,
                     title=text, author=text)  # fmt: skip
    fields = {"statement": text, "rationale": text, "options": (text, "B"), "recommendation": text, "paths": (text,)}
    record = Record(id=ID, project=text, kind="open_question", status="open", by="user", extractor="gemini",
                    confidence=1, evidence=(quote,), **fields)  # fmt: skip
    return Draft(kind, record)


@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join), st.sampled_from(["question", "decision"])
)
def test_chat_text_calls_on_nobody_and_forges_no_marker(text, kind):
    issue = draft(text, kind)
    assert not LIVE.search(f"{issue.title()}\n{issue.title(markdown=True)}\n{issue.body([])}")
    assert marker_in(issue.body([])) == (kind, [ID])
    assert issue.body([]).count("<!-- onrecord issue") == 1


def test_an_issue_pasted_into_a_chat_is_an_echo():
    issue = draft("We decided to use Postgres for the orders.")
    assert {passage.kind for passage in split(f"{issue.title()}\n\n{issue.body([])}")} == {"echo"}


def test_options_are_read_back_as_they_were_offered():
    body = draft("Pay $5 to <@ann> for a_b * 2").body([])
    assert options_in(body) == options_in(body.replace("\n", "\r\n")) == ["Pay $5 to <@ann> for a_b * 2", "B"]


@pytest.mark.parametrize("word", ["plain ", "& @a ", "决定"])
def test_an_issue_fits_every_tracker_and_keeps_what_a_reply_needs(word):
    issue = draft("Which?")
    quote = issue.record.evidence[0].model_copy(update={"quote": word * 35_000})
    issue = Draft("question", issue.record.model_copy(update={"statement": word * 500, "evidence": (quote,)}))
    body = issue.body([])
    assert len(body.encode()) < 65_536 and "Too long for an issue" in body
    assert (marker_in(body), options_in(body)) == (("question", [ID]), ["Which?", "B"])
    assert "**Question:**" in body and "**To answer,**" in body and body.endswith(f"{PAGE_END}\n")
    assert len(issue.title(markdown=True)) <= 255 and issue.title(markdown=True).endswith(f"({ID})")


def test_a_body_of_countless_short_lines_fits_too():
    head, _, rest = draft("Which?").body([]).partition("\n\n")
    body = fitted(f"{head}\n\n" + "- a place in the docs\n" * 5000 + rest)
    assert len(body) < 65_536 and marker_in(body)


def test_a_quoted_issue_has_no_marker():
    assert marker_in("See this:\n\n" + draft("Which?").body([])) is None
    assert marker_in(draft("Which?").body([]).replace("\n", "\r\n")) == ("question", [ID])


@pytest.mark.parametrize(
    ("kind", "comment", "reply"),
    [
        ("question", "Answer: keep both", Reply("answer", "keep both")),
        ("question", "> Which?\r\n\r\n**Answer:** keep both\r\n\r\nSent from my phone", Reply("answer", "keep both")),
        ("question", "2", Reply("answer", "B) Post")),
        ("question", "answer: b", Reply("answer", "B) Post")),
        ("question", "3", None),
        ("question", "k", None),
        ("question", "Let me think about it", None),
        ("question", "Answer me this: why?", None),
        ("question", "veto", None),
        ("decision", "Veto", Reply("veto")),
        ("decision", "veto: too slow", Reply("veto", "too slow")),
        ("decision", "/veto too slow", Reply("veto", "too slow")),
        ("decision", "Veto?", None),
        ("decision", "Veto is not needed here", None),
        ("decision", "No veto from me", None),
        ("decision", "> Veto\n\nWhat does that mean", None),
        ("decision", "Approved.", Reply("accept")),
        ("gap", "Veto", None),
    ],
)
def test_only_a_set_form_settles_anything(kind, comment, reply):
    assert read_reply(comment, kind, ["A) Mail", "B) Post"]) == reply
