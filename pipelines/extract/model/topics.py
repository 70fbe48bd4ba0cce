"""Finds the topics that hold a record which no answer has covered."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ....extractors.consolidation.mentions import mentions_of
from ....extractors.consolidation.project import Material, consolidate_project
from ....extractors.consolidation.quotes import refreshed
from ....extractors.llm.tasks import NumberedRequest
from ....extractors.llm.topics import Packer, conversations_of, first_said
from ....knowledge.records import Claim, Record
from ....knowledge.store import rulings
from ....knowledge.store.records import load_aliases, records_of
from ....models.embeddings.static import embed
from ...consolidate.due import corrections_by_project
from ...consolidate.records import material
from .job import ModelJob

_OFFLINE_FIELDS = ("topic", "in_code", "code", "removed_in")


def topic_requests(job: ModelJob, project: str, passed_over: Collection[str]) -> Iterator[NumberedRequest]:
    """Yields the requests for a project whose records are up to date. Those `passed_over` make no topic due."""
    store = job.store
    said, in_pairs = rulings.load(store, project), rulings.judged_in_pairs(store)
    covered = {*passed_over, *(r.record for r in said if r.relation == "grade" and not r.retired)}
    records = records_of(store, project)
    retired = any(ruling.retired and ruling.earlier for ruling in said)
    remarks: list[Record] = []
    if retired or any(record.status == "open" for record in records):
        source = material(store, project, corrections_by_project(store)[project])
        records = _without_retired(source, records, load_aliases(store)) if retired else records
        remarks = _remarks(source, [record for record in records if record.status == "open"], covered)
    entries = [record for record in (*records, *remarks) if record.kind != "script" and not record.collected]
    due = {r.id for r in entries if r.id not in covered and not in_pairs.issuperset(conversations_of(r))}
    if len(entries) > 1:
        yield from Packer(job.window, embed, {remark.id for remark in remarks}).requests(entries, due)


def _without_retired(source: Material, stored: Sequence[Record], aliases: dict[str, str]) -> list[Record]:
    """A model that is asked anew must see the records as they were before another merged them."""
    known = {record.id: record for record in stored}
    fresh = consolidate_project(replace(source, rulings=[r for r in source.rulings if not r.retired])).records
    found = ((record, known.get(aliases.get(record.id, record.id), record)) for record in fresh)
    return [new.model_copy(update={name: getattr(old, name) for name in _OFFLINE_FIELDS}) for new, old in found]


def _remarks(source: Material, waiting: Sequence[Record], covered: Collection[str]) -> list[Record]:
    """Each report that something is done or answered goes to the topic of the open record that is most like it."""
    mentions = mentions_of(refreshed(source.candidates, source.conversations), source.conversations)
    mentions = [m for m in mentions if m.candidate.signal and m.candidate.model and m.id not in covered]
    if not (mentions and waiting):
        return []
    alike = embed([m.candidate.statement for m in mentions]) @ embed([record.statement for record in waiting]).T
    remarks = []
    for mention, row in zip(mentions, alike, strict=True):
        if before := [n for n, record in enumerate(waiting) if (first_said(record) or "") <= (mention.at or "~")]:
            topic = waiting[max(before, key=lambda n, row=row: row[n])].topic
            claim = {name: getattr(mention.candidate, name) for name in Claim.model_fields}
            remarks.append(Record(**claim, id=mention.id, project=source.project, as_of=mention.at, topic=topic))
    return remarks
