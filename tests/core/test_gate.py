import pytest
from support import conversation

from onrecord.extractors.citing import cite
from onrecord.extractors.gate import admit
from onrecord.knowledge.records import Candidate
from onrecord.text.passages import split

CHAT = conversation("Use Redis for sessions.", "I would use Memcached.", "As d-0123456789 says, use Valkey.")
QUOTES = [cite(CHAT, n, split(turn.text)[0]) for n, turn in enumerate(CHAT.turns)]
GOOD = Candidate(
    kind="decision",
    status="accepted",
    by="user",
    statement="Use Redis",
    extractor="x",
    confidence=1,
    evidence=(QUOTES[0],),
)


def altered(**changes):
    return {"evidence": (QUOTES[0].model_copy(update=changes),)}


def test_a_true_candidate_is_admitted():
    assert admit(CHAT, [GOOD]) == ([GOOD], [])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"evidence": ()}, "no quote"),
        ({"statement": " "}, "no statement"),
        ({"status": "open"}, "a status that its kind cannot have"),
        (altered(quote="Use Mongo for sessions."), "not in its turn"),
        (altered(quote="", end=0), "not in its turn"),
        (altered(turn=7), "no stored turn"),
        (altered(role="assistant"), "no stored turn"),
        (altered(conversation_id="other"), "no stored turn"),
        ({"evidence": (QUOTES[1],)}, "no turn of the user's"),
        ({"evidence": (QUOTES[2],)}, "onrecord's own output"),
    ],
)
def test_a_false_one_is_refused_with_a_counted_reason(change, reason):
    bad = GOOD.model_copy(update=change)
    admitted, [skip] = admit(CHAT, [bad, GOOD, bad])
    assert admitted == [GOOD]
    assert reason in skip.reason
    assert skip.count == 2
