"""Conversations with candidates planted in them, so that consolidation and review are tested apart from extractors.

A remark is "tags| text". The tags give kind, status and speaker; the default is a decision of the user's. «Marks»
pick the candidate's sentence out of a longer turn, and the tag `talk` makes a turn with no candidate.
"""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import get_args

from stored import perform
from support import conversation

from onrecord.extractors.citing import cite
from onrecord.extractors.consolidation.project import Material, consolidate_project
from onrecord.extractors.interface import Extraction
from onrecord.knowledge.conversation import COMMIT, Activity, Conversation
from onrecord.knowledge.hashing import digest
from onrecord.knowledge.records import STATUSES, Candidate, Kind, Status
from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.pipelines import stages
from onrecord.pipelines.extract.candidates import save_extractions
from onrecord.text.passages import split


@dataclass(frozen=True)
class Planted:
    conversation: Conversation
    candidates: tuple[Candidate, ...]

    def changed(self, **fields):
        """With other values in each of its candidates."""
        return replace(self, candidates=tuple(c.model_copy(update=fields) for c in self.candidates))


def chat(*remarks, n=0, project="shop", **fields):
    """The `n`th chat of a project, three days after the one before it."""
    parsed = [(tags.split(), text) for tags, _, text in (remark.rpartition("| ") for remark in remarks)]
    roles = ["assistant" if {"assistant", "proposed"} & set(tags) else "user" for tags, _ in parsed]
    turns = [(role, text.replace("«", "").replace("»", "")) for role, (_, text) in zip(roles, parsed, strict=True)]
    if "commit" in parsed[0][0]:
        changed = (Activity("0", "edit", "src/app.py"),)
        fields = {"id": digest(n, length=40), "source": COMMIT, "title": turns[0][1], "activities": changed} | fields
    day = str(date(2026, 1, 5) + timedelta(days=3 * n))
    made = conversation(*turns, **({"id": f"chat-{n}", "day": day, "project": project} | fields))
    found = [_candidate(made, turn, tags, text) for turn, (tags, text) in enumerate(parsed) if "talk" not in tags]
    return Planted(made, tuple(found))


def _candidate(made, turn, tags, text):
    passage = next(p for p in split(made.turns[turn].text) if p.end > max(text.find("«"), 0))
    kind = next((tag for tag in tags if tag in get_args(Kind)), "outcome" if "signal" in tags else "decision")
    last = split(made.turns[turn].text)[-1] if "«" not in text else None
    citation = cite(made, turn, passage, through=last)
    return Candidate(
        kind=kind,
        status=next((tag for tag in tags if tag in get_args(Status)), STATUSES[kind][0]),
        by=made.turns[turn].role,
        statement=citation.quote,
        extractor="offline",
        confidence=0.3 if "unsure" in tags else 0.8,
        evidence=(citation,),
        signal="signal" in tags,
    )


def chats(*said):
    """A string is a chat of one remark, and a tuple a chat of several."""
    return [
        one if isinstance(one, Planted) else chat(*([one] if isinstance(one, str) else one), n=n)
        for n, one in enumerate(said)
    ]


def material(*said, **fields):
    planted = chats(*said)
    candidates = [candidate for one in planted for candidate in one.candidates]
    return Material("shop", candidates, {one.conversation.id: one.conversation for one in planted}, **fields)


def consolidated(*said, **fields):
    """The records, in the order in which they were first stated."""
    return consolidate_project(material(*said, **fields)).records


@dataclass(frozen=True)
class _Extractor:
    name: str
    version: str = "1"


def store(run, *said, extractor="planted"):
    """Stores the chats and their candidates. They count as a model's, so the offline extractor's stay hidden."""
    planted = chats(*said)
    conversations = [one.conversation for one in planted]
    save_conversations(run.store, conversations, {c.id: Provenance(asked_project=c.project) for c in conversations})
    perform(run, stages.PROJECTS)
    extractions = [
        Extraction(one.conversation.id, one.candidates, frozenset(turn.anchor for turn in one.conversation.turns))
        for one in planted
    ]
    save_extractions(run.store, run.redactor, run.progress, _Extractor(extractor), conversations, extractions)
