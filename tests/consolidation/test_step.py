"""The step: what it redoes, the aliases that it keeps, and a model's verdicts."""

import pytest
from planting import chat, store
from stored import perform

from onrecord.extractors.consolidation import Verdict
from onrecord.knowledge.store.records import find_record, load_records
from onrecord.pipelines import stages
from onrecord.pipelines.consolidate.pairs import save_verdicts, unjudged_pairs
from onrecord.pipelines.session import open_session


@pytest.fixture
def run(home):
    with open_session(home) as run:
        yield run


def nominated(run):
    perform(run, stages.RECORDS)
    return unjudged_pairs(run.store)


def records(run, *said, **options):
    if said:
        store(run, *said, **options)
    perform(run, stages.RECORDS)
    return load_records(run.store)


def test_only_changed_projects_are_redone(run):
    records(run, chat("Use Hugo for the blog."), chat("Use Vite.", n=1, project="game"))
    revision = run.store.revision
    perform(run, stages.RECORDS)
    assert (run.store.revision, run.counts["projects consolidated"]) == (revision, 2)
    assert len(records(run, chat("Use Jest.", n=2, project="game"))) == 3
    assert run.counts["projects consolidated"] == 3


def test_a_record_follows_its_chat_to_another_project(run):
    (before,) = records(run, chat("Use Hugo for the blog."))
    (after,) = records(run, chat("Use Hugo for the blog.", project="blog"))
    assert (after.id, after.project) == (before.id, "blog")


def test_ids_live_on_through_an_earlier_chat_and_another_reading(run):
    (first,) = records(run, chat("Use Hugo for the blog.", n=5))
    earlier = chat("We chose Hugo for the blog.", n=1)
    (second,) = records(run, earlier)
    (third,) = records(run, earlier.changed(kind="requirement"))
    assert len({first.id, second.id, third.id}) == 3
    assert run.store.mapping("SELECT * FROM aliases") == {first.id: third.id, second.id: third.id}
    assert find_record(run.store, first.id) == third
    assert records(run, earlier) == [second]
    assert run.store.mapping("SELECT * FROM aliases") == {first.id: second.id, third.id: second.id}


def test_a_verdict_links_what_shares_no_word_and_is_not_asked_for_again(run):
    store(run, "Visitors sign the paper book.", "Guests check themselves in on a tablet.")
    (pair,) = nominated(run)
    assert pair.earlier.statement == "Visitors sign the paper book."
    save_verdicts(run.store, [Verdict(key=pair.key, relation="supersedes", judge="test")])
    old, new = records(run)
    assert (old.superseded_by, old.evidence[-1].quote) == (new.id, new.statement)
    assert nominated(run) == []
    revision = run.store.revision
    save_verdicts(run.store, [Verdict(key=pair.key, relation="supersedes")])
    assert (nominated(run), run.store.revision) == ([], revision)


def test_a_verdict_undoes_an_unsure_offline_judgement(run):
    assert records(run, "Use SendGrid for receipts.", "Use Postmark for receipts.")[0].status == "superseded"
    save_verdicts(run.store, [Verdict(key=nominated(run)[0].key, relation="unrelated")])
    assert [record.status for record in records(run)] == ["accepted", "accepted"]


def test_no_verdict_lets_the_assistant_overrule_the_user(run):
    store(run, "Visitors sign the paper book.", "assistant| I put a tablet at the door.")
    save_verdicts(run.store, [Verdict(key=nominated(run)[0].key, relation="supersedes")])
    first, second = records(run)
    assert (first.status, first.linked("conflicts_with")) == ("accepted", [second.id])


def test_a_verdict_closes_by_a_signal(run):
    store(run, "promise| I'll chase the landlord.", "signal| Spoke to Mr Okafor, all sorted.")
    save_verdicts(run.store, [Verdict(key=nominated(run)[0].key, relation="closes")])
    assert [record.status for record in records(run)] == ["closed"]


def test_nominations_are_bounded_over_all_runs(run):
    store(run, *(f"Paint the wall of room {n} in a warm colour." for n in range(60)))
    pairs = nominated(run)
    assert 0 < len(pairs) <= 48
    save_verdicts(run.store, [Verdict(key=pair.key, relation="unrelated") for pair in pairs])
    assert nominated(run) == []
