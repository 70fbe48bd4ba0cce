"""Record ids. They hang on the passage that first stated a record, never on its wording or project."""

from ...knowledge.hashing import digest
from ...knowledge.records import Kind

Place = tuple[str, str, int]

LETTERS: dict[Kind, str] = {
    "decision": "d",
    "requirement": "r",
    "preference": "p",
    "open_question": "q",
    "promise": "t",
    "blocker": "b",
    "legacy_fact": "f",
    "data_source": "s",
    "learning": "l",
    "outcome": "o",
    "script": "x",
}


def record_id(kind: Kind, place: Place, nth: int = 0) -> str:
    """`nth` tells apart the claims of one kind that a single passage yields."""
    return f"{LETTERS[kind]}-{digest(*place, nth, length=10)}"
