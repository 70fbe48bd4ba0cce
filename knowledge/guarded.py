"""Which records the guard watches over, and how much of each it reads. The home and GUARD.md give it the same."""

from collections.abc import Sequence

from .records import Record

GUARD_FILE = "GUARD.md"
QUOTES, COMMITS = 2, 4  # of one record

_KINDS = ("decision", "requirement", "preference", "learning")
_MOST = 2000


def guarded(records: Sequence[Record]) -> list[Record]:
    """Returns by id what holds, what was turned down and is not in the code, and what those that hold replaced."""
    holding = {record.id for record in records if record.holds}

    def ruled_out(record: Record) -> bool:
        return record.in_code != "present" and (record.status == "rejected" or record.superseded_by in holding)

    chosen = [r for r in records if r.kind in _KINDS and not r.collected and (r.holds or ruled_out(r))]
    chosen.sort(key=lambda record: (not record.reviewed, -record.importance, record.id))
    return sorted(chosen[:_MOST], key=lambda record: record.id)
