import pytest
from support import conversation

from onrecord.extractors.negation import conflict
from onrecord.knowledge.records import SURE


@pytest.mark.parametrize(
    ("statement", "quote", "expected"),
    [
        ("The currency (ISO) column is removed from invoices.", "Invoices show no currency (ISO) at all", None),
        ("Drafts no longer hold up the release.", 'There are no "drafts" holding up the release', None),
        ("The audit tables stay.", "No audit tables were deleted.", None),
        ("The export is not removed from the menu.", "The export is removed from the menu.", "reversed"),
        ("Refunds cannot exceed the charge.", "Refunds exceed the charge.", "reversed"),
        ("Sessions are not stored in cookies.", "I now store all the shop's sessions in signed cookies.", "doubtful"),
        (
            "Guests get a receipt.",
            "Until today guests never got a receipt. They never get a receipt by post.",
            "doubtful",
        ),
    ],
)
def test_conflicts(statement, quote, expected):
    assert conflict(statement, [quote]) == expected


def test_the_doubtful_waits_for_review_and_the_reversed_is_refused(server, store):
    statements = ("Sessions are not stored in cookies.", "Never store all the shop's sessions in signed cookies.")
    server.model = lambda text: [
        {"kind": "decision", "by": "user", "evidence": [1], "statement": s} for s in statements
    ]
    [found] = store(conversation("Store all the shop's sessions in signed cookies."), extractor="gemini").candidates
    assert (found.statement, found.confidence < SURE) == (statements[0], True)
