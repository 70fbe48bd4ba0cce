import pytest

from onrecord.extractors.gaps.comparing import compare
from onrecord.extractors.gaps.retrieval import Library
from onrecord.extractors.gaps.sentences import sentences_of
from onrecord.extractors.gaps.staleness import Change, stale_docs, unaccounted
from onrecord.knowledge.records import Citation, Record


def record(statement, **fields):
    plain = {"id": statement, "kind": "decision", "status": "accepted", "by": "user", "extractor": "offline"}
    return Record(project="shop", statement=statement, confidence=1, evidence=(), **plain | fields)


def findings(docs, *records, path="README.md"):
    return list(compare(records, Library(list(sentences_of(path, docs)))))


@pytest.mark.parametrize(
    ("statement", "docs", "state"),
    [
        (
            "Email a receipt after each purchase",
            "Buyers are sent their receipts by mail when they have paid.",
            "covered",
        ),
        ("Email a receipt after each purchase", "The build needs a C compiler.", "missing"),
        ("Email a receipt after each purchase", "", "missing"),
        ("Use Sentry for reporting crashes", "Crashes are bad, so please report them.", "missing"),
        ("Send receipts with ReceiptMailWorker", "Receipts go out by mail, from a worker.", "missing"),
        ("Send receipts with ReceiptMailWorker", "`ReceiptMailWorker` sends the receipts.", "covered"),
        ("Keep the orders in Postgres", "Orders are kept in MySQL.", "contradicted"),
        ("Keep the orders in Postgres", "Orders are kept in PostgreSQL, sessions in SQLite.", "covered"),
        ("Keep the orders in Postgres, not MySQL", "Orders are kept in Postgres. We do not use MySQL.", "covered"),
        ("Keep the orders in Postgres", "Photo thumbnails are cached in SQLite.", "missing"),
        ("Expire sessions after 2 hours", "Sessions expire after 30 minutes.", "contradicted"),
        ("Expire sessions after 2 hours", "Sessions expire after 120 minutes.", "covered"),
        ("Guests must not see wholesale prices", "Guests see wholesale prices.", "contradicted"),
        ("Guests must not see wholesale prices", "Wholesale prices are hidden from guests.", "covered"),
    ],
)
def test_states(statement, docs, state):
    assert [finding.state for finding in findings(docs, record(statement))] == [state]


@pytest.mark.parametrize(
    ("path", "docs"),
    [
        ("README.md", "Orders were previously kept in MySQL."),
        ("README.md", "# Shop\n\n## Alternatives\n\nOrders are kept in MySQL."),
        ("README.md", "<!-- Orders are kept in MySQL. -->"),
        ("CHANGELOG.md", "Orders are kept in MySQL."),
        ("adr/1.md", "Status: superseded\n\nOrders are kept in MySQL."),
    ],
)
def test_history_contradicts_nothing(path, docs):
    assert findings(docs, record("Keep the orders in Postgres"), path=path)[0].state == "missing"


def test_docs_that_state_what_was_replaced_or_turned_down_are_cited_by_line():
    docs = "# Shop\n\n<!--\nnote\n-->\nCustomers sign in with an emailed link.\n\nThe basket has a donation box."
    found = findings(
        docs,
        record("Customers sign in with an emailed link", status="superseded", superseded_by="new"),
        record("Customers sign in with a passkey", id="new"),
        record("A donation box in the basket", status="rejected"),
        record("Gift wrapping in the basket", status="rejected"),
    )
    assert [(f.state, f.sentences[0].line) for f in found] == [("contradicted", 6), ("contradicted", 8)]


@pytest.mark.parametrize(
    ("docs", "state"),
    [
        ("The healthcheck reports the latency of the queue.", "missing"),
        ("Queue latency was removed from the healthcheck.", "covered"),
    ],
)
def test_docs_that_describe_a_thing_do_not_cover_the_commit_that_took_it_out(docs, state):
    commit = record("Remove queue latency from healthcheck").model_copy(
        update={"sha": "a" * 40, "evidence": (Citation.model_construct(source="git"),)}
    )
    assert findings(docs, commit)[0].state == state


def test_the_docs_are_not_asked_for_secrets_questions_or_proposals():
    secret, asked = record("The password is [PASSWORD_00c2b1]"), record("Why?", kind="open_question", status="open")
    assert findings("Hello there.", secret, asked, record("Sell hats", status="proposed")) == []


def change(day, *paths):
    return Change(f"hash-{day}", f"2026-{day}T12:00:00Z", "", paths)


def test_a_doc_is_stale_when_the_code_that_it_names_moved_on():
    docs = {"docs/pay.md": "See `pay.py`.", "docs/ship.md": "See src/ship.py.", "docs/adr/1.md": "See pay.py."}
    changes = [change("01-01", *docs, "src/ship.py"), *(change(f"0{month}-01", "src/pay.py") for month in (2, 3, 4))]
    assert [(d.path, d.commits, d.code) for d in stale_docs(docs, changes)] == [("docs/pay.md", 3, "src/pay.py")]
    assert stale_docs(docs, [*changes, change("03-20", "docs/pay.md")]) == []


def test_commits_more_than_a_day_from_any_talk_are_grouped():
    changes = [change(day, "a.py") for day in ("01-01", "01-03", "01-05", "01-07", "03-01")]
    stretches = unaccounted(changes, ["2025-12-01T13:00:00Z", "2026-01-04T13:00:00Z"])
    assert [[c.at[5:10] for c in its] for its in stretches] == [["03-01"], ["01-07"], ["01-01", "01-03"]]
    assert unaccounted(changes, ["2026-01-04T13:00:00Z"]) == stretches[:2]
