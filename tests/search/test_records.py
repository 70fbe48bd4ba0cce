from dataclasses import replace
from datetime import UTC, datetime

import pytest
from search_support import id_of, record, statements, stock

from onrecord.interfaces.api import UsageError, open_memory
from onrecord.knowledge.home import Home
from onrecord.search.questions.answers import size

SQLITE = "Keep the customer data in SQLite."
POSTGRES = "Move the CRM to Postgres."
MONGO = "Try MongoDB, since MongoDB needs no schema."
SECRETS = "Never commit secrets."
OLD_BACKUP, NEW_BACKUP = "Run the backup at 2.", "Run the backup at 3."
SIGN_IN = "Should sign-in use magic links?"
RETRY = "Retry uploads three times."
RECORDS = [
    record(SQLITE, day="2026-03-02", status="superseded", ended="2026-05-10", superseded_by=id_of(POSTGRES)),
    record(POSTGRES, day="2026-05-10", links=[("supersedes", SQLITE)], seen_in=2),
    record(MONGO, status="rejected", links=[("settled_by", SQLITE)]),
    record(SECRETS, kind="preference", scope="global", project="shop"),
    record(OLD_BACKUP, day="2026-04-01"),
    record(NEW_BACKUP, day="2026-05-28"),
    record(SIGN_IN, kind="open_question", status="open", day="2026-05-27"),
    record(RETRY, sha="ab12cd34" * 5, paths=("src/io/upload.py",), ref_url="https://example.com/c/1"),
    *(record(f"Retry uploads, retry uploads, of batch {n}.", project="shop") for n in range(30)),
]


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("records"))
    stock(home, records=RECORDS)
    with open_memory(home.path) as opened:
        yield replace(opened, now=lambda: datetime(2026, 6, 1, tzinfo=UTC))


def test_a_superseded_record_is_hidden_and_leads_to_its_successor(memory):
    assert statements(memory.search("sqlite")) == [POSTGRES]
    new, old = memory.search("sqlite", include_superseded=True)["results"]
    assert (new["seen_in"], old["status"], old["superseded_by"]) == (2, "superseded", new["id"])
    assert (old["successor"]["statement"], old["successor"]["as_of"]) == (POSTGRES, "2026-05-10T09:00:00Z")


def test_a_rejected_option_comes_after_what_holds_instead(memory):
    assert statements(memory.search("mongodb")) == [POSTGRES, MONGO]
    assert statements(memory.search("mongodb as of April 1")) == [SQLITE, MONGO]


def test_as_of_serves_what_held_then(memory):
    answer = memory.search("sqlite or postgres as of May 9")
    (then,) = answer["results"]
    assert (then["statement"], then["status"], then["superseded_by"]) == (SQLITE, "accepted", None)
    assert (then["as_of"][:10], then["status_now"]) == ("2026-03-02", "superseded")
    assert answer["date_hint"] == {"phrase": "as of May 9", "start": None, "end": "2026-05-09", "as_of": True}
    assert statements(memory.search("sqlite as of May 10")) == [POSTGRES]
    assert memory.search("sqlite as of 2025-01-01")["results"] == []


def test_newer_wins_a_near_tie_unless_a_date_lifts_the_older(memory):
    assert statements(memory.search("backup")) == [NEW_BACKUP, OLD_BACKUP]
    assert statements(memory.search("backup in April")) == [OLD_BACKUP, NEW_BACKUP]


def test_since_and_days_are_hard_and_since_wins(memory):
    assert statements(memory.search("backup in April", days=10)) == [NEW_BACKUP]
    assert statements(memory.search("backup", days=10, since="2026-04")) == [NEW_BACKUP, OLD_BACKUP]


def test_a_query_without_a_subject_lists_the_newest(memory):
    assert statements(memory.search("what did we decide last week")) == [NEW_BACKUP]
    assert statements(memory.search("open questions")) == [SIGN_IN]
    assert statements(memory.search("", limit=2)) == [NEW_BACKUP, SIGN_IN]


@pytest.mark.parametrize(
    "filter",
    [{"project": "crm"}, *({"path": path} for path in ("src/io", r"C:\crm\src\io\upload.py", "upload.py", "src/*.py"))],
)
def test_filters_apply_before_ranking(memory, filter):
    assert RETRY not in statements(memory.search("retry uploads", limit=1))
    (found,) = memory.search("retry uploads", limit=1, **filter)["results"]
    assert (found["statement"], found["paths"], found["sha"][:8]) == (RETRY, ["src/io/upload.py"], "ab12cd34")
    assert found["ref_url"] == "https://example.com/c/1"


def test_a_path_matches_whole_names_only(memory):
    assert memory.search("retry", path="load.py")["results"] == []


def test_kind_takes_one_or_several(memory):
    assert statements(memory.search("", kind="preference")) == [SECRETS]
    assert statements(memory.search("", kind=["preference", "open_question"])) == [SIGN_IN, SECRETS]


def test_global_rules_reach_other_projects_but_not_past_a_limit(memory):
    assert statements(memory.search("secrets", project="crm", scope="global")) == [SECRETS]
    assert memory.search("secrets", project="crm")["results"] == []
    assert memory.search("secrets", scope="project")["results"] == []
    assert memory.limited_to(["crm"]).search("secrets", scope="global")["results"] == []


@pytest.mark.parametrize("budget", [200, 700, 1500])
def test_results_are_packed_whole(memory, budget):
    everything = memory.search("retry uploads", limit=20)["results"]
    answer = memory.search("retry uploads", limit=20, max_tokens=budget)
    kept = len(answer["results"])
    assert 1 <= kept < 20
    assert answer["results"] == everything[:kept]
    assert answer["dropped_for_budget"] == 20 - kept
    assert kept == 1 or size(answer) <= 4 * budget < size(answer) + size(everything[kept]) + 3


def test_a_paraphrase_and_an_id_are_found(memory):
    assert statements(memory.search("Which database did we choose?"))[0] == POSTGRES
    assert statements(memory.search(id_of(SIGN_IN))) == [SIGN_IN]


@pytest.mark.parametrize(
    "query", ["What did we decide about Kafka consumer groups?", "how to bake bread", "the", "#58"]
)
def test_an_absent_subject_is_empty_with_a_reason(memory, query):
    answer = memory.search(query)
    assert answer["results"] == []
    assert answer["reason"]


@pytest.mark.parametrize("fault", [{"since": "soon"}, {"since": "12"}, {"days": 0}, {"kind": "idea"}, {"limit": 0}])
def test_a_bad_argument_is_named(memory, fault):
    with pytest.raises(UsageError, match=f"^{next(iter(fault))}: "):
        memory.search("backup", **fault)
