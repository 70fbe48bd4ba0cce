"""What a model said of a topic's records, as it is cached. It hangs on record ids, and so on anchors."""

from typing import Literal, NamedTuple

GRADES = 5  # a record's grade runs from 1, a chore, to this

Said = Literal[
    "same",  # `earlier` is the same thing as `record`, which is worded better
    "replaces",
    "amends",  # in part; `text` may have the whole rule as it now stands
    "closes",
    "unrelated",  # the link between the two is wrong
    "grade",  # the record has been seen, whether or not it got a `grade`
    "name",  # `text` is the name of its topic
]


class Ruling(NamedTuple):
    relation: Said
    record: str
    earlier: str = ""
    text: str = ""  # redacted
    grade: int | None = None
    conversations: tuple[str, ...] = ()  # that its records were quoted from; it goes when one is forgotten
    retired: bool = False  # it holds until its record is shown again, as the user has asked
