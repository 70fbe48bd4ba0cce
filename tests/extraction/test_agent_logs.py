"""Long agent logs, where the trained model reads what no set phrase announces."""

from dataclasses import replace

from support import conversation

from onrecord.extractors.gate import admit
from onrecord.extractors.offline.chat.dialogue import chapters, sentences
from onrecord.extractors.offline.chat.extraction import from_chat
from onrecord.knowledge.conversation import Turn
from onrecord.knowledge.records import SURE

TOPICS = ("invoice", "parser", "calendar", "mailer", "ledger", "importer", "gallery", "search")
CHORES = [
    turn
    for topic in TOPICS
    for turn in (
        ("user", f"can you run the {topic} tests and commit"),
        ("assistant", f"Let me run the {topic} tests first."),
        ("assistant", "All tests pass. Lint is clean. I committed the result. The working tree is clean."),
    )
]
ASKED = "hmm, can we make failed uploads retry three times instead of giving up right away?"
DESIGN = [
    ("user", ASKED),
    ("assistant", "I'll make failed uploads retry three times with a growing delay instead of failing at once."),
    (
        "assistant",
        "Done. Failed uploads now retry up to three times by default, instead of giving up on the first error.",
    ),
]


def records(chat):
    admitted, refused = admit(chat, from_chat(chat))
    assert not refused
    return [candidate for candidate in admitted if candidate.confidence >= SURE and not candidate.signal]


def test_chores_make_no_record():
    assert records(conversation(*CHORES)) == []


def test_a_request_that_was_carried_out_is_one_decision_of_the_users():
    [record] = records(conversation(*CHORES[:12], *DESIGN, *CHORES[12:]))
    assert (record.kind, record.status, record.by) == ("decision", "accepted", "user")
    assert "three times" in record.statement
    assert not record.statement.endswith("?")
    assert ASKED in [citation.quote for citation in record.evidence]


def test_a_request_that_nobody_acted_on_is_none():
    assert records(conversation(*CHORES, ("user", ASKED))) == []


def test_a_log_in_which_no_person_speaks_has_no_decisions():
    chat = conversation(*CHORES, *DESIGN)
    assert from_chat(replace(chat, turns=tuple(turn for turn in chat.turns if turn.role == "assistant"))) == []


def test_a_long_log_is_cut_between_exchanges_and_loses_no_sentence():
    turns = [Turn(str(n), "assistant" if n % 2 else "user", "One. Two more. Three at last.") for n in range(2000)]
    whole = sentences(turns)
    parts = list(chapters(whole))
    assert len(parts) == 3
    assert [sentence for part in parts for sentence in part] == whole
    assert all(part[0].user and part[0].position == 0 for part in parts)
