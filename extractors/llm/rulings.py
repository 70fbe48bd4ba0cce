"""Turns a model's answer about a topic into rulings, leaving out what fails the checks that need no record."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from ...knowledge.readings import Sheet
from ...knowledge.records import OTHER
from ...knowledge.rulings import Ruling, Said
from ...redaction import RedactionError
from .tasks import Consolidated

_LONGEST_RULE, _LONGEST_NAME = 500, 40
_NOT_IN_A_NAME = re.compile(r"[\[\]<>{}|*`\\:@\"\x00-\x1f]|^\W*$")


class TopicAnswer:
    """One topic's share of a request, and what was said of it."""

    def __init__(self, sheets: Sequence[Sheet], said: Consolidated, redact: Callable[[str], str]) -> None:
        self.said, self.redact = said, redact
        self.shown = {sheet.first: sheet for sheet in sheets}
        self.conversations: dict[int, list[str]] = defaultdict(list)
        for sheet in sorted(sheets):
            self.conversations[sheet.first].append(sheet.conversation_id)
        self.faults: list[str] = []

    def rulings(self, names: Sequence[str]) -> list[Ruling]:
        """Returns them in the order in which they apply. `names` are those that its records have, and keep."""
        groups = [group for group in map(self._known, self.said.same) if len(group) > 1]
        return [
            *self._pairs("unrelated", self.said.unrelated),
            *(self._ruling("same", best, other) for best, *others in groups for other in sorted(others)),
            *self._changes(),
            *self._pairs("closes", self.said.closes),
            *self._grades(groups),
            *self._names(names),
        ]

    def _known(self, numbers: Sequence[int]) -> list[int]:
        if not self.shown.keys() >= set(numbers):
            self.faults.append("a record that was not shown")
        return [number for number in dict.fromkeys(numbers) if number in self.shown]

    def _pairs(self, relation: Said, chains: Sequence[Sequence[int]]) -> Iterator[Ruling]:
        for later, earlier in self._steps(chains):
            yield self._ruling(relation, later, earlier)

    def _steps(self, chains: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
        """Each step of each chain, as the later record and the earlier one."""
        steps = (self._known(chain[at : at + 2]) for chain in chains for at in range(len(chain) - 1))
        return sorted({(step[1], step[0]) for step in steps if len(step) == 2})

    def _changes(self) -> list[Ruling]:
        """Oldest first, so that an amendment can build on the one before it."""
        changes = [(n, self._ruling("replaces", n, old)) for n, old in self._steps(self.said.replaces)]
        for change in self.said.amends:
            numbers = self._known([change.later, *change.earlier])
            if len(numbers) == len({change.later, *change.earlier}):
                rule = self._clean(change.rule, _LONGEST_RULE, "a rule")
                changes += [(change.later, self._ruling("amends", change.later, n, rule, numbers)) for n in numbers[1:]]
        return [ruling for _, ruling in sorted(changes, key=lambda change: change[0])]

    def _grades(self, groups: Sequence[Sequence[int]]) -> Iterator[Ruling]:
        grades = {n: grade for grade, numbers in enumerate(self.said.by_grade, 1) for n in self._known(numbers)}
        for group in groups:
            grades |= dict.fromkeys(group, max(grades.get(number, 0) for number in group))
        for number, sheet in self.shown.items():
            if not sheet.context:
                yield self._ruling("grade", number)._replace(grade=grades.get(number) or None)

    def _names(self, had: Sequence[str]) -> list[Ruling]:
        if not (members := [number for number, sheet in self.shown.items() if not sheet.loose]):
            return []
        name = Counter(had).most_common(1)[0][0] if had else self._clean(self.said.name, _LONGEST_NAME, "a topic name")
        if name and (_NOT_IN_A_NAME.search(name) or name.casefold() == OTHER.casefold()):
            self.faults.append("a topic name that is no plain name")
            return []
        return [self._ruling("name", number, text=name) for number in members if name]

    def _clean(self, text: str, most: int, what: str) -> str:
        try:
            text = self.redact(" ".join(text.split()))
        except RedactionError:
            self.faults.append("words that could not be redacted")
            return ""
        if len(text) > most:
            self.faults.append(f"{what} that is too long")
            return ""
        return text

    def _ruling(
        self, relation: Said, record: int, earlier: int = 0, text: str = "", also: Sequence[int] = ()
    ) -> Ruling:
        cited = dict.fromkeys(id for number in (record, earlier, *also) for id in self.conversations.get(number, ()))
        other = self.shown[earlier].record if earlier else ""
        return Ruling(relation, self.shown[record].record, other, text, conversations=tuple(cited))
