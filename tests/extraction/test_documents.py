import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import conversation

from onrecord.extractors.gate import admit
from onrecord.extractors.offline.documents import from_document
from onrecord.knowledge.conversation import DOCUMENT


def document(text, collection):
    sections = [("user", section) for section in re.split(r"\n+(?=#)", text)]
    return conversation(*sections, source=DOCUMENT, collection=collection)


def read(text, collection="decisions"):
    source = document(text, collection)
    admitted, refused = admit(source, from_document(source))
    assert not refused
    return admitted


def lines(text, collection):
    return [(c.kind, c.status, c.statement) for c in read(text, collection) if not c.signal]


@pytest.mark.parametrize(
    "entry",
    [
        "- Keep invoices for seven years. Why: the auditor asks for them.",
        "- 2026-03-02: Keep invoices for seven years\n  - Reason: the auditor asks for them.",
        "## D-003 — Keep invoices for seven years (2026-03-02)\n**Why:** the auditor asks for them.",
        "## Invoices\n**Decision:** Keep invoices for seven years\n**Why:** the auditor asks for them.",
        "## Invoices\n### Decision\nKeep invoices for seven years.\n### Rationale\nthe auditor asks for them.",
        "| # | Decision | Why |\n|---|---|---|\n| 1 | Keep invoices for seven years | the auditor asks for them. |",
    ],
)
def test_one_decision_however_it_is_laid_out(entry):
    (found,) = read(f"# Decisions\n\nThis file records what we will keep to. Newest first.\n\n{entry}")
    assert (found.kind, found.status, found.statement) == ("decision", "accepted", "Keep invoices for seven years")
    assert found.rationale == "the auditor asks for them."


def test_marks_and_headings_give_a_decision_its_status_and_its_own_words_do_not():
    text = (
        "- ~~Use MongoDB~~ → Use Postgres\n- Send SMS through Twilio (rejected)\n- Archive rejected uploads\n"
        "- [ ] Bill weekly\n## Superseded\n- Deploy by hand\n## Template\n- **Decision:** what was decided"
    )
    assert [line[1:] for line in lines(text, "decisions")] == [
        ("superseded", "Use MongoDB"),
        ("accepted", "Use Postgres"),
        ("rejected", "Send SMS through Twilio"),
        ("accepted", "Archive rejected uploads"),
        ("proposed", "Bill weekly"),
        ("superseded", "Deploy by hand"),
    ]


def test_an_entry_is_superseded_by_the_one_that_names_its_number():
    old, new = read("## D-002: Use Redis for jobs\n## D-004: Use Postgres for jobs\nSupersedes: D-2")
    assert (old.status, new.status) == ("superseded", "accepted")
    assert (old.evidence[-1].purpose, old.evidence[-1].quote) == ("supersedes", "D-2")


def test_an_agents_own_choice_is_kept_apart():
    agent, person = read(
        "- Cache for an hour\n  - Decided by: Claude\n- Cache per shop\n  - Decided by: Claude and Ana"
    )
    assert (agent.by, person.by) == ("assistant", "user")


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ("- [ ] Do we shard?", "open"),
        ("## Q3. Do we shard?\nIt will not be resolved before May.", "open"),
        ("## Q3. Do we shard?\n**Answer:** TBD", "open"),
        ("- [x] Do we shard?", "closed"),
        ("- ~~Do we shard?~~ No.", "closed"),
        ("- Do we shard? → No", "closed"),
        ("- Do we shard? Resolved 2026-03-04: no.", "closed"),
        ("## Q3. Do we shard? — RESOLVED", "closed"),
        ("## Resolved\n- Do we shard?", "closed"),
        ("| Question | Answer |\n|---|---|\n| Do we shard? | No |", "closed"),
        ("| Question | Answer |\n|---|---|\n| Do we shard? | |", "open"),
    ],
)
def test_a_question_is_closed_only_by_a_mark_or_an_answer(entry, status):
    assert lines(f"# Open questions\n\n{entry}", "questions") == [("open_question", status, "Do we shard?")]


@pytest.mark.parametrize(
    "choices",
    ["Options:\n- Twilio\n- Plivo (recommended)", "- **Options:** Twilio or Plivo\n- **Recommendation:** Plivo"],
)
def test_a_recommendation_is_no_decision(choices):
    (found,) = read(f"## Which SMS provider?\n{choices}", "questions")
    assert (found.status, found.options, found.recommendation) == ("open", ("Twilio", "Plivo"), "Plivo")


def test_a_question_that_was_decided_gives_the_decision_too():
    assert lines("- Which PDF library?\n  - Decision: WeasyPrint", "questions") == [
        ("open_question", "closed", "Which PDF library?"),
        ("decision", "accepted", "Which PDF library? WeasyPrint"),
    ]


def test_a_status_page_gives_only_what_its_headings_name():
    text = (
        "# Current state\nIt is deployed.\n## Done\n- Moved the leads table\n## Next steps\n1. Port the report\n"
        "## Blockers\nNone.\n## Waiting on\nKeys from finance.\n## Notes\n- Read the logs\n- Gotcha: exports are UTF-16"
    )
    assert lines(text, "current") == [
        ("promise", "open", "Port the report"),
        ("blocker", "open", "Keys from finance"),
        ("learning", "accepted", "Exports are UTF-16"),
    ]
    assert [c.statement for c in read(text, "current") if c.signal] == ["Moved the leads table"]


def test_a_requirement_that_is_met_still_holds_and_one_out_of_scope_says_so():
    text = "## Leads\n- [x] FR-1: A lead needs a phone\n- ~~Leads expire in May~~\n## Out of scope\n- Mobile apps"
    assert [line[1:] for line in lines(text, "requirements")] == [
        ("accepted", "A lead needs a phone"),
        ("superseded", "Leads expire in May"),
        ("accepted", "Out of scope: Mobile apps"),
    ]


def test_a_work_log_gives_what_was_settled_and_not_what_was_done_or_mused():
    text = (
        "## 2026-04-01\n- Fixed a test\n- Maybe use Kafka?\n- Decided to drop the CSV importer because nobody uses it"
    )
    (found,) = read(text, "log")
    assert (found.statement, found.rationale) == ("Decided to drop the CSV importer", "because nobody uses it")


def test_a_removed_section_yields_nothing():
    source = document("## Use Redis for jobs\n## Use S3 for files", "decisions")
    source = replace(source, turns=(replace(source.turns[0], abandoned=True), source.turns[1]))
    assert [c.statement for c in from_document(source)] == ["Use S3 for files"]


PIECES = [
    "\n",
    "\n\n",
    "\n## ",
    "\n- ",
    "\n  - ",
    "[x] ",
    "~~",
    "**",
    "|",
    "\n| Decision | Why |\n",
    "Decision",
    "Status",
]
WORDS = [": ", "Why", "Use Redis", " because ", "?", " → ", "Options", "D-1 ", "Chosen option: ", "resolved", "\n---\n"]


@given(
    st.lists(st.sampled_from(PIECES + WORDS) | st.text(max_size=3), max_size=20),
    st.sampled_from(["adr", "decisions", "questions", "current", "requirements", "log"]),
)
def test_any_text_gives_only_true_quotes(pieces, collection):
    for found in read("".join(pieces), collection):
        assert not found.rationale or any(found.rationale in citation.quote for citation in found.evidence)
