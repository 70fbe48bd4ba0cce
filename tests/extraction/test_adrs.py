import pytest
from support import conversation

from onrecord.extractors.gate import admit
from onrecord.extractors.offline.documents import from_document
from onrecord.knowledge.conversation import DOCUMENT

DECISION = "## Decision\n\nWe will keep sessions in signed cookies.\n"


def read(text):
    adr = conversation(text, source=DOCUMENT, collection="adr")
    admitted, refused = admit(adr, from_document(adr))
    assert not refused
    return admitted


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ("## Status\n\nAccepted", "accepted"),
        ("## Status\n\nPending", "proposed"),
        ("## Status\n\nPartly superseded by ADR 9", "accepted"),
        ("## Status\n\nAccepted\n\nSuperseded by [9. Tokens](0009-tokens.md)", "superseded"),
        ("## Status\n\n~~Accepted~~ Deprecated", "superseded"),
        ("## Status\n\nNot yet approved", "proposed"),
        ("* Status: rejected\n* Date: 2026-01-02", "rejected"),
        ("**Date:** 2026-01-02 | **Status:** Draft", "proposed"),
        ("| Status | Superseded |\n|---|---|\n| Date | 2026-01-02 |", "superseded"),
        ("| Date | Status |\n|---|---|\n| 2026-01-02 | Proposed |", "proposed"),
        ("> This decision was replaced by ADR 9.", "superseded"),
        ("<!-- Status: rejected -->", "accepted"),
    ],
)
def test_status_in_each_template(header, status):
    (found,) = read(f"# 4. Sessions\n\n{header}\n\n{DECISION}")
    assert (found.status, found.statement) == (status, "We will keep sessions in signed cookies")


@pytest.mark.parametrize(
    ("line", "replaces"),
    [
        ("Accepted\n\nSupersedes [2. Sticky sessions](0002-sticky.md)", ("adr:2",)),
        ("Accepted. Supersedes ADR-0002 and ADR 3.", ("adr:2", "adr:3")),
        ("Accepted\n\nAmends [2. Sticky sessions](0002-sticky.md)", ()),
        ("Proposed. Supersedes ADR 2.", ()),
    ],
)
def test_only_a_record_in_force_supersedes_others(line, replaces):
    assert read(f"# 4. Sessions\n\n## Status\n\n{line}\n\n{DECISION}")[0].replaces == replaces


def test_madr_spells_out_the_chosen_option_and_keeps_open_questions():
    decision, question = read(
        "---\nstatus: accepted\nsupersedes: 0002\nsuperseded-by:\n---\n# Database for orders\n\n"
        "## Considered Options\n\n1. MongoDB\n2. PostgreSQL\n\n"
        '## Decision Outcome\n\nChosen option: "Option 2", because orders need transactions.\n\n'
        "## Open questions\n\n- Who runs the backups?"
    )
    assert (decision.statement, decision.status) == ("Database for orders: PostgreSQL", "accepted")
    assert (decision.rationale, decision.replaces) == ("because orders need transactions.", ("adr:2",))
    assert (question.kind, question.statement) == ("open_question", "Who runs the backups?")


def test_a_y_statement_gives_the_choice_and_not_what_was_neglected():
    (found,) = read(
        "# ADR-6: Carts\n\nIn the context of the shop, facing restarts,\nwe decided for a carts table and neglected "
        "sticky sessions,\nto achieve painless deploys, accepting one more query."
    )
    assert (found.statement, found.rationale) == ("Carts: a carts table", "to achieve painless deploys")


def test_options_turned_down_in_the_decision_section_are_not_the_decision():
    (found,) = read(
        "8. Logs\n=======\n\nDecision\n--------\nWe considered three formats. We decided against XML. "
        "We have chosen to write logs as JSON."
    )
    assert (found.statement, found.rationale) == ("We have chosen to write logs as JSON", None)


def test_a_sentence_that_introduces_a_list_takes_it_along():
    (found,) = read("# Regions\n\n## Decision\n\nWe will run in two regions:\n\n- Mumbai\n- Dublin")
    assert found.statement == "We will run in two regions: Mumbai; Dublin"


def test_a_rejected_record_names_what_was_turned_down():
    (found,) = read("# 7. Adopt Kafka\n\nStatus: Rejected\n\n## Decision\n\nWe will not, because nobody can run it.")
    assert (found.statement, found.status) == ("Adopt Kafka", "rejected")
    assert found.rationale == "because nobody can run it."


def test_free_form_is_read_and_an_unfilled_template_is_not():
    (found,) = read("# Backups\n\nLast month a disk died. We agreed to copy the database off site every night.")
    assert found.statement == "Backups: We agreed to copy the database off site every night"
    assert read("# {short title}\n\n## Status\n\n{proposed}\n\n## Decision\n\n{what we will do}") == []
