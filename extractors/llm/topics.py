"""Requests that show a topic's records in order: small topics share one, and a large one is cut into parts."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from ...knowledge.readings import Sheet
from ...knowledge.records import AFTERMATH, OTHER, Record
from ...text.terms import all_terms, plain, share
from ..consolidation.nominating import Embed
from .tasks import TOPICS, NumberedRequest

_MOST = 100  # records in a request
_OWN_SHARE = 0.7  # of a part; the rest is its overlap with the others
_TOPIC_SHARE = 0.85  # with that overlap; the rest is left for records of other topics
_QUOTE, _STATEMENT, _WHY, _FACTS = 160, 320, 140, 120  # characters
_STRAYED = 0.55  # the cosine at which a record of another topic may be on the same subject
_TOLD_ALREADY = 0.8  # a quote is left out when the entry has this share of its words


@dataclass(frozen=True)
class Part:
    topic: str
    records: Sequence[Record]  # oldest first
    own: frozenset[str]  # the others are shown for comparison, and belong to another part
    guests: frozenset[str] = frozenset()  # or to another topic


@dataclass(frozen=True)
class Packer:
    size: int  # characters in a request
    embed: Embed
    remarks: Collection[str] = ()  # the ids of entries that are no records, but may close one

    def requests(self, records: Iterable[Record], due: Collection[str]) -> Iterator[NumberedRequest]:
        """Yields requests for the topics that hold a record whose id is in `due`. All are of one project."""
        ordered = sorted(records, key=_order)
        topics: dict[str, list[Record]] = {}
        for record in ordered:
            topics.setdefault(record.topic or OTHER, []).append(record)
        strays = dict(self._strays(ordered, due))
        pack: list[Part] = []
        for name, members in topics.items():
            for part in (self._with_guests(part, strays) for part in self._parts(name, members, due)):
                shown = [record for one in (*pack, part) for record in one.records]
                if pack and (not self._fits(shown) or pack[-1].topic == name):
                    yield self._request(pack)
                    pack = []
                pack.append(part)
        if pack:
            yield self._request(pack)

    def _strays(self, records: Sequence[Record], due: Collection[str]) -> Iterator[tuple[str, Record]]:
        """Yields the record of another topic that is most like each due one. If both are due, the later one hosts."""
        waiting = np.array([record.id in due for record in records])
        if not waiting.any():
            return
        vectors = self.embed([record.statement for record in records])
        topics = np.unique([record.topic or OTHER for record in records], return_inverse=True)[1]
        for at in np.flatnonzero(waiting).tolist():
            alike = (vectors @ vectors[at]).round(3) * (topics != topics[at])
            alike[at:] *= ~waiting[at:]
            if alike.max() >= _STRAYED:
                yield records[at].id, records[int(alike.argmax())]

    def _with_guests(self, part: Part, strays: Mapping[str, Record]) -> Part:
        """A choice and its reversal may be filed apart, so like records are shown too, while there is room."""
        guests: dict[str, Record] = {}
        for guest in (strays[record.id] for record in part.records if record.id in part.own and record.id in strays):
            if self._fits([*part.records, *guests.values(), guest]):
                guests[guest.id] = guest
        return Part(part.topic, sorted([*part.records, *guests.values()], key=_order), part.own, frozenset(guests))

    def _fits(self, records: Sequence[Record], part: float = 1) -> bool:
        return len(records) <= _MOST * part and sum(map(_size, records)) <= self.size * part

    def _parts(self, name: str, records: Sequence[Record], due: Collection[str]) -> Iterator[Part]:
        if not (waiting := [record for record in records if record.id in due]):
            return
        if self._fits(records):
            yield Part(name, records, frozenset(record.id for record in records))
            return
        own: list[Record] = []
        fits = partial(self._fits, part=_TOPIC_SHARE)
        for record in waiting:
            if own and not self._fits([*own, record], _OWN_SHARE):
                yield self._part(name, records, own, fits)
                own = []
            own.append(record)
        yield self._part(name, records, own, fits)

    def _part(
        self, name: str, records: Sequence[Record], own: Sequence[Record], fits: Callable[[Sequence[Record]], bool]
    ) -> Part:
        """Fills the room with the topic's first record, by which all parts get one name, and with the most alike."""
        ids = frozenset(record.id for record in own)
        vectors = self.embed([record.statement for record in records])
        alike = (vectors @ vectors[[record.id in ids for record in records]].T).max(axis=1).round(3)
        shown = list(own)
        for at in dict.fromkeys([0, *np.argsort(-alike, kind="stable").tolist()]):
            if records[at].id not in ids:
                if not fits([*shown, records[at]]):
                    break
                shown.append(records[at])
        return Part(name, sorted(shown, key=_order), ids)

    def _halves(self, part: Part) -> list[Part]:
        own = [record for record in part.records if record.id in part.own]
        middle, room = len(own) // 2, len(part.records) * _OWN_SHARE
        halves = (own[:middle], own[middle:]) if middle else ()
        members = [record for record in part.records if record.id not in part.guests]
        return [self._part(part.topic, members, half, lambda shown: len(shown) <= room) for half in halves]

    def _request(self, parts: Sequence[Part]) -> NumberedRequest:
        numbers = count(1)
        sections, sheets = [], []
        for topic, part in enumerate(parts, 1):
            number = {record.id: next(numbers) for record in part.records}
            heading = "records on various subjects" if part.topic == OTHER else _cut(part.topic, _WHY)
            entries = (_entry(record, number, record.id in self.remarks) for record in part.records)
            sections.append("\n".join([f"TOPIC {topic}: {heading}", *entries]))
            for record in part.records:
                sheet = Sheet("", number[record.id], record=record.id, topic=topic)
                loose = part.topic == OTHER or record.id in part.guests
                sheet = sheet._replace(context=record.id not in part.own, loose=loose)
                sheets += [sheet._replace(conversation_id=id) for id in conversations_of(record)]

        def halves() -> list[NumberedRequest]:
            middle = len(parts) // 2
            packs = [parts[:middle], parts[middle:]] if middle else [[half] for half in self._halves(parts[0])]
            return [self._request(pack) for pack in packs]

        layout = [[(record.id, record.id in part.own) for record in part.records] for part in parts]
        return NumberedRequest(TOPICS.cache_key(layout), TOPICS, "\n\n".join(sections), tuple(sheets), halves=halves)


def conversations_of(record: Record) -> list[str]:
    """Returns those that its words may come from."""
    stating = (c for c in record.evidence if c.purpose not in AFTERMATH or c.purpose in ("amended", "implements"))
    return sorted({citation.conversation_id for citation in (record.evidence[0], *stating)})


def first_said(record: Record) -> str | None:
    return record.history[0].at if record.history else record.as_of


def _order(record: Record) -> tuple[str, str, int, int, str]:
    first = record.evidence[0]
    return first_said(record) or "~", first.conversation_id, first.turn, first.start, record.id


def _size(record: Record) -> int:
    """At most this many characters, give or take its links."""
    texts = ((record.statement, _STATEMENT), (record.rationale or "", _WHY), (record.evidence[0].quote, _QUOTE))
    return _FACTS + sum(min(len(text), most) for text, most in texts)


def _entry(record: Record, number: dict[str, int], remark: bool) -> str:
    """One line, so that no text can pose as a number or a heading."""
    lead = record.evidence[0]
    said = sorted({c.at[:10] for c in record.evidence if c.at and c.purpose not in AFTERMATH})
    start = (first_said(record) or "undated")[:10]
    when = f"{start} to {said[-1]}" if said and said[-1] > start else start
    who = "commit" if record.sha == lead.conversation_id else record.by
    facts = [when, "remark" if remark else f"{record.kind} {record.status}", who]
    facts += [f"replaced by {number[record.superseded_by]}"] if record.superseded_by in number else []
    facts += [f"conflicts with {number[id]}" for id in record.linked("conflicts_with") if id in number]
    facts += [f"in {record.seen_in} sources"] if record.seen_in > 1 else []
    cells = [f"[{number[record.id]}] {', '.join(facts)}: {_cut(record.statement, _STATEMENT)}"]
    cells += [f"why: {_cut(record.rationale, _WHY)}"] if record.rationale else []
    quote = _cut(lead.quote, _QUOTE)
    if share(all_terms(plain(quote)), all_terms(plain(" ".join(cells)))) < _TOLD_ALREADY:
        cells.append(f"quote: {quote}")
    if record.in_code == "present":
        cells.append(f"code: present{f' in {_cut(record.code[0].path, _WHY)}' if record.code else ''}")
    elif record.in_code == "gone":
        cells.append(f"code: {'removed' if record.removed_in else 'never landed'}")
    return " | ".join(cells)


def _cut(text: str, most: int) -> str:
    """Cuts between words, since half a tag might not be known for one."""
    text = " ".join(text.split())
    head = text[:most]
    return text if len(text) <= most else f"{head.rpartition(' ')[0] or head.partition('[')[0]}…"
