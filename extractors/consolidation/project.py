"""One project's consolidation, as a pure function: the same material gives the same records, in any order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...knowledge.conversation import Conversation
from ...knowledge.corrections import Correction
from ...knowledge.records import Candidate, Record
from ...knowledge.rulings import Ruling
from .amending import Amendment, Amendments, amend
from .commits import follow_commits
from .mentions import mentions_of
from .nominating import Embed, nominate
from .pairs import Pair, Relation
from .quotes import refreshed
from .references import follow_references
from .rulings import follow_rulings
from .sweep import Sweep
from .threads import Thread
from .twins import corroborate, twins
from .work import Work


@dataclass(frozen=True)
class Material:
    project: str
    candidates: Sequence[Candidate]
    # Those cited, those of the corrections, and every commit. Their activities are the files that they changed.
    conversations: Mapping[str, Conversation]
    corrections: Sequence[Correction] = ()  # oldest first
    verdicts: Mapping[str, Relation] = field(default_factory=dict)  # by the key of the pair
    rulings: Sequence[Ruling] = ()  # oldest first


@dataclass(frozen=True)
class Consolidation:
    records: list[Record]
    pending: list[Record]
    merged: dict[str, str]  # the id that each restatement would have had, to the id of its record
    stale: int  # candidates left out because a quote is no longer in its turn
    refused: Counter[str]  # rulings that were not applied, by reason


def consolidate_project(material: Material) -> Consolidation:
    candidates = refreshed(material.candidates, material.conversations)
    work = Work(material.conversations.values())
    sweep = _weave(material, candidates, work)
    refused = follow_rulings(sweep, material.rulings)
    _finish_links(sweep.threads)
    made = [(thread.sure, thread.record(material.project, material.conversations, work)) for thread in sweep.threads]
    return Consolidation(
        records=[record for sure, record in made if sure],
        pending=[record for sure, record in made if not sure],
        merged={id: thread.founder.id for id, thread in sweep.thread_of.items() if id != thread.founder.id},
        stale=len(material.candidates) - len(candidates),
        refused=refused,
    )


def unsure_pairs(material: Material, embed: Embed) -> list[Pair]:
    conversations = material.conversations
    sweep = _weave(material, refreshed(material.candidates, conversations), Work(conversations.values()))
    _finish_links(sweep.threads)
    return nominate(sweep, material.project, embed)


def _weave(material: Material, candidates: Sequence[Candidate], work: Work) -> Sweep:
    conversations = material.conversations
    same = [(ruling.record, ruling.earlier) for ruling in material.rulings if ruling.relation == "same"]
    amendments = Amendments(
        material.project, mentions_of(candidates, conversations), material.corrections, conversations, same
    )
    mentions = sorted(amendments.mentions, key=lambda mention: mention.order)
    corroborate(mentions, work)
    sweep = Sweep({**twins(mentions, work), **material.verdicts}, amendments.pinned, amendments.apart)
    present, due = {mention.id for mention in mentions}, list(amendments.due)

    def ready(amendment: Amendment, at: str | None) -> bool:
        needed = present & {*amendment.ids, *amendment.other_ids, amendment.said.id}
        return (amendment.correction.at or "~") < (at or "") and all(id in sweep.mentions for id in needed)

    for mention in mentions:
        # A correction takes effect at its time, so that a later chat can overtake it like any other word.
        while due and ready(due[0], mention.at):
            amend(sweep, due.pop(0))
        sweep.place(mention)
    follow_references(sweep)
    for amendment in due:
        amend(sweep, amendment)
    follow_commits(sweep, {id: c for id, c in conversations.items() if c.project == material.project})
    return sweep


def _finish_links(threads: Sequence[Thread]) -> None:
    """A conflict lasts while both sides stand, and `supersedes` mirrors `superseded_by`."""
    for thread in threads:
        thread.links = [
            (type, other)
            for type, other in thread.links
            if type != "conflicts_with" or ({thread.status, other.status} in ({"accepted"}, {"accepted", "proposed"}))
            if type != "settled_by" or not thread.current
            if type != "refines" or thread.successor is not other
        ]
    for thread in threads:
        if thread.successor and thread.successor.status == "rejected":
            # Turned down in favour of something: that is what holds in its place.
            for choice in thread.successor.linked("settled_by")[:1]:
                choice.supersede(thread)
        if thread.successor:
            thread.successor.link("supersedes", thread)
