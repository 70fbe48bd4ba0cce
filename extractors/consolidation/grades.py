"""Puts a model's topic names and grades in the place of the offline ones."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ...knowledge.records import OTHER, Record
from ...knowledge.rulings import GRADES, Ruling

_TIE_BREAK = 0.99  # short of 1, so that the best of one grade stays below the worst of the next


def with_grades(records: Sequence[Record], rulings: Sequence[Ruling], merged: Mapping[str, str]) -> list[Record]:
    """Returns a project's records, named and ranked. `merged` leads from a restatement's id to its record's."""
    names: dict[str, str] = {}
    grades: dict[str, int] = {}
    spellings: dict[str, str] = {}
    for ruling in sorted(rulings, key=lambda ruling: ruling.record not in merged):  # a record's own come last, and win
        id = merged.get(ruling.record, ruling.record)
        if ruling.relation == "name":
            names[id] = spelt = ruling.text
            spellings[spelt.casefold()] = min(spelt, spellings.get(spelt.casefold(), spelt))
        elif ruling.grade:
            grades[id] = ruling.grade
    votes: dict[str | None, Counter[str]] = defaultdict(Counter)
    for record in records:
        if record.id in names and record.topic != OTHER:
            votes[record.topic][names[record.id]] += 1

    def topic(record: Record) -> str | None:
        name = names.get(record.id) or next((name for name, _ in votes[record.topic].most_common(1)), record.topic)
        return name and spellings.get(name.casefold(), name)

    def importance(record: Record) -> float:
        if record.id in grades:
            return round((grades[record.id] - 1 + _TIE_BREAK * record.importance) / GRADES, 4)
        # Among graded records, one that no model has seen is neither at the top nor at the bottom.
        return round((1 + (GRADES - 2) * _TIE_BREAK * record.importance) / GRADES, 4) if grades else record.importance

    return [record.model_copy(update={"topic": topic(record), "importance": importance(record)}) for record in records]
