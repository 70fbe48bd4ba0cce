"""What a correction will make of its record, to be shown until consolidation has had its say.

It covers the corrected records alone. What follows for others, such as one that comes back, is left to the run.
"""

from ...knowledge.corrections import Correction
from ...knowledge.records import STATUSES, Record


def as_corrected(record: Record, correction: Correction) -> Record | None:
    """Returns the record, or the correction's other record, as it will be; None if it will be gone."""
    action, current = correction.action, STATUSES[record.kind][0]
    pair = {target.id for target in correction.targets}
    change: dict[str, object] = {"reviewed": record.reviewed or action not in ("drop", "unlink", "reassign")}
    if correction.other:
        change["links"] = tuple(link for link in record.links if link.target not in pair)
        if record.id == correction.other.id:
            return record.model_copy(update=change)
    if action in ("reject", "merge"):
        return None
    if action == "restore" or (action == "accept" and record.status == "proposed"):
        change |= {"status": current, "superseded_by": None}
    if action == "accept" and record.kind == "decision" and record.status in ("accepted", "proposed"):
        change["by"] = "user"
    elif action == "veto":
        change["status"] = "rejected" if record.kind == "decision" else "superseded"
    elif action == "supersede" and correction.other:
        change |= {"status": "superseded", "superseded_by": correction.other.id}
    elif action in ("close", "answer"):
        change["status"] = "closed"
    elif action in ("reword", "explain"):
        change["statement" if action == "reword" else "rationale"] = " ".join((correction.text or "").split())
    elif action in ("pin", "drop"):
        change["placement"] = "pinned" if action == "pin" else "dropped"
    elif action == "reassign":
        change["project"] = correction.to
    return record.model_copy(update=change)
