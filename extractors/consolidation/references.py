"""Links that need no guessing: reverts, decision records that name one another, and options settled in one breath."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...knowledge.conversation import DOCUMENT
from ...text.terms import plain, terms
from .mentions import REFERENCE, Mention
from .sweep import Sweep
from .threads import Thread

_REVERT = re.compile(r'Revert "(.+)"')
_ADR_NUMBER = re.compile(r"(?:adr[-_ ]?)?(\d{1,4})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
_SUCCESSOR = re.compile(
    r"(?:super[sc]eded|replaced|obsoleted) by\b([^\n]{1,200})|([^\n]{1,200}) which super[sc]edes", re.I
)
_ADR_REFERENCE = re.compile(r"(?:adr[-_ #]*|[(\[/]|^\W*)(\d{1,4})\b", re.IGNORECASE)
_OPTION = re.compile(r"\W*(?:(?i:option|approach) +\w\b|[A-Da-d][.)] )")


def follow_references(sweep: Sweep) -> None:
    """After the sweep, because a document's date says little of when it took another's place."""
    stated = [mention for mention in sweep.mentions.values() if mention.sure]
    by_conversation: dict[str, list[Mention]] = defaultdict(list)
    for mention in stated:
        by_conversation[mention.conversation.id].append(mention)
    known = _Known(by_conversation)
    for mention in stated:
        if mention.candidate.status in ("accepted", "superseded") and mention.family in ("rule", "fact"):
            for old in known.replaced_by(mention):
                _replace(sweep, old, mention)
        if mention.candidate.status == "superseded" and (new := known.successor_of(mention)):
            _replace(sweep, mention, new)
    for mentions in by_conversation.values():
        _settle_together(sweep, mentions)


class _Known:
    def __init__(self, by_conversation: dict[str, list[Mention]]) -> None:
        self.rules = {id: rules for id, own in by_conversation.items() if (rules := [m for m in own if _holds(m)])}
        self.subjects: dict[str, list[Mention]] = defaultdict(list)
        self.adrs: dict[tuple[str, int], list[Mention]] = defaultdict(list)
        self.short: dict[str, list[str]] = defaultdict(list)
        for id, rules in self.rules.items():
            if rules[0].from_commit:
                self.short[id[:7]].append(id)
                self.subjects[rules[0].conversation.title].append(rules[0])
            elif adr := adr_of(rules[0]):
                self.adrs[adr] += rules

    def replaced_by(self, mention: Mention) -> Iterator[Mention]:
        adr = adr_of(mention)
        for reference in mention.candidate.replaces:
            found = REFERENCE.fullmatch(reference)
            if found and found["adr"]:
                number = int(found["adr"])
                folders = [adr[0]] if adr else sorted({folder for folder, n in self.adrs if n == number})
                yield from self.adrs.get((folders[0], number), []) if len(folders) == 1 else []
            elif found:
                ids = [id for id in self.short.get(reference[:7], []) if id.startswith(reference)]
                yield from (old for id in ids for old in self.rules[id])
        reverted = _REVERT.fullmatch(mention.conversation.title)
        if reverted and mention.from_commit and not mention.candidate.replaces:
            earlier = [old for old in self.subjects.get(reverted[1], []) if mention.surely_after(old)]
            yield from self.rules[earlier[-1].conversation.id] if earlier else []

    def successor_of(self, mention: Mention) -> Mention | None:
        """Of a mention that its extractor already found superseded."""
        if adr := adr_of(mention):
            named = _SUCCESSOR.search(mention.conversation.turns[mention.last.turn].text)
            number = _ADR_REFERENCE.search(named[1] or named[2]) if named else None
            return next(iter(self.adrs.get((adr[0], int(number[1])), [])), None) if number else None
        places = {citation.place for citation in mention.candidate.evidence if citation.purpose == "supersedes"}
        others = [m for m in self.rules.get(mention.conversation.id, []) if m is not mention]
        cited = [m for m in others if any(citation.place in places for citation in m.own)]
        named = [m for m in others if any(_names(reference, mention) for reference in m.candidate.replaces)]
        return next(iter(cited or named), None)


def _holds(mention: Mention) -> bool:
    return mention.family in ("rule", "fact") and mention.candidate.status in ("accepted", "superseded")


def _names(reference: str, mention: Mention) -> bool:
    named = terms(plain(reference))
    return bool(named) and named <= mention.gist.held


def adr_of(mention: Mention) -> tuple[str, int] | None:
    """Its folder and number, if it comes from a decision record."""
    if mention.conversation.source != DOCUMENT:
        return None
    path = PurePosixPath(mention.conversation.id.replace(":", "/"))
    number = _ADR_NUMBER.match(path.name)
    return (str(path.parent), int(number[1])) if number else None


def _replace(sweep: Sweep, earlier: Mention, later: Mention) -> None:
    old, new = sweep.thread_of[earlier.id], sweep.thread_of[later.id]
    if old is new or earlier.same_chat(later) > earlier.from_dialogue or old.status not in ("accepted", "superseded"):
        return
    if not sweep.may_end(old, later) or sweep.kept_apart(old, later):
        return
    # A revert undoes a commit. It does not undo the decision that the commit carried out.
    decided = earlier.from_commit and any(m.by_user and not m.from_commit for m in old.mentions)
    if old.current and (decided or (old.by_user and not later.by_user and not earlier.from_commit)):
        sweep.conflict(old, new)
    elif not old.successor:
        if earlier.candidate.status == "superseded" and not old.aftermath:
            _redate(old, later)
        sweep.replace(old, new, later)
        if later.from_commit and earlier.conversation.title.startswith("Revert"):
            for undone in sweep.threads:
                if undone.successor is old:
                    new.link("revives", undone)


def _redate(old: Thread, later: Mention) -> None:
    """A document's status carries the document's own date. It held until its successor came."""
    if len(old.history) > 1 and later.at and old.history[-1].at == old.history[-2].at:
        old.history.pop()


def _settle_together(sweep: Sweep, mentions: list[Mention]) -> None:
    """An option turned down in the turn that takes another, or listed beside the one that was picked."""
    taken: dict[tuple[object, ...], list[Mention]] = defaultdict(list)
    for mention in mentions:
        if _holds(mention) and mention.family == "rule":
            for key in {key for citation in mention.own for key in (citation.place, citation.place[:2])}:
                taken[key].append(mention)
    for mention in mentions:
        option = sweep.thread_of[mention.id]
        if option.status not in ("proposed", "rejected") or option.linked("settled_by"):
            continue
        if mention.candidate.status == "rejected":
            places = [mention.last.place] + [mention.last.place[:2]] * (mention.last.role == "user")
            choices = next((taken[place] for place in places if taken.get(place)), [])
            choices = [m for m in choices if m.last.place == mention.last.place or _adjoins(m, mention)]
        elif _OPTION.match(mention.own[0].quote):
            beside = taken.get(mention.own[0].place[:2], [])
            choices = [m for m in beside if any(_OPTION.match(citation.quote) for citation in m.own)]
        else:
            continue
        if len(choices) == 1 and not sweep.kept_apart(option, choices[0]):
            option.link("settled_by", sweep.thread_of[choices[0].id])


def _adjoins(choice: Mention, option: Mention) -> bool:
    return adr_of(option) is not None or (
        choice.same_turn(option) and abs(choice.last.passage - option.last.passage) <= 1
    )
