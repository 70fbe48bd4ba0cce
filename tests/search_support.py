"""Puts conversations and records straight into a home, indexed and published."""

from stored import perform

from onrecord.extractors.entities import entities_of
from onrecord.knowledge.hashing import digest
from onrecord.knowledge.records import Change, Citation, Link, Record
from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.knowledge.store.records import record_rows
from onrecord.pipelines import stages
from onrecord.pipelines.session import open_session


def id_of(name):
    return f"d-{digest(name, length=10)}"


def record(statement, name=None, day="2026-03-02", chat="chat-1", ended=None, links=(), **fields):
    """`name` stands for the id. `ended` is the day on which it was superseded or closed. `links` are (type, name)."""
    at = f"{day}T09:00:00Z"
    fields = {"project": "crm", "kind": "decision", "status": "accepted", "by": "user", **fields}
    first = {"superseded": "accepted", "closed": "open"}.get(fields["status"], fields["status"])
    history = [Change(at=at, status=first)]
    if ended:
        history.append(Change(at=f"{ended}T09:00:00Z", status=fields["status"]))
    made = Record(
        **{"evidence": (citation(statement, chat, at),), "history": tuple(history), **fields},
        id=id_of(name or statement),
        statement=statement,
        extractor="offline",
        confidence=0.9,
        as_of=history[-1].at,
        links=tuple(Link(type=type, target=id_of(target)) for type, target in links),
    )
    return made.model_copy(update={"entities": entities_of(made)})


def citation(quote, chat="chat-1", at=None, purpose="states"):
    place = {"conversation_id": chat, "turn": 0, "anchor": f"{chat}-m0", "passage": 0, "start": 0, "end": len(quote)}
    return Citation(**place, role="user", quote=quote, at=at, purpose=purpose)


def stock(home, *conversations, records=None):
    """Each conversation goes to its own `project`. `records` replace all that were there. Returns the session."""
    with open_session(type(home)(home.path)) as run:
        store = run.store
        if conversations:
            with store.transaction():
                save_conversations(store, conversations, {chat.id: Provenance() for chat in conversations})
                store.delete("assignments", "conversation_id", [chat.id for chat in conversations])
                rows = [{"conversation_id": chat.id, "project": chat.project, "reason": ""} for chat in conversations]
                store.load("assignments", rows)
        if records is not None:
            with store.transaction():
                store.execute("DELETE FROM records")
                store.load("records", record_rows(records))
        perform(run, stages.SEARCH_INDEX, stages.SNAPSHOT)
        return run


def statements(answer, key="results"):
    return [row["statement"] for row in answer[key]]


def places(answer):
    return [(row["conversation_id"], row["turn"]) for row in answer["results"]]
