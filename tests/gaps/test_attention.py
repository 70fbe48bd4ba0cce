from onrecord.knowledge.attention import FEW, open_to_veto, that_matter
from onrecord.knowledge.records import Record


def record(id, **fields):
    plain = {"project": "shop", "kind": "decision", "status": "accepted", "by": "assistant", "extractor": "offline"}
    return Record(id=id, statement=id, confidence=1, evidence=(), **plain | fields)


def test_what_matters_is_important_confirmed_or_of_a_small_project():
    important = [record(f"important {n}", importance=0.5) for n in range(FEW + 5)]
    kept = [*important, record("confirmed", reviewed=True), record("alone", project="depot")]
    minor = [record("minor", importance=0.49), record("gone", importance=1, in_code="gone")]
    assert that_matter([*minor, *kept]) == {one.id for one in kept}


def test_a_committed_choice_is_open_to_veto_for_two_days_only():
    loose = record("loose", as_of="2026-03-01T09:00:00Z")
    committed = loose.model_copy(update={"landed_in": ("a" * 40,)})
    days = [f"2026-03-{day}T09:00:00Z" for day in ("02", "10", "20")]
    assert [open_to_veto(loose, now) for now in days] == [True, True, False]
    assert [open_to_veto(committed, now) for now in days] == [True, False, False]
