"""Puts conversations into a home without a reader, and runs single stages on it."""

from dataclasses import replace

from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.pipelines import stages
from onrecord.pipelines.session import open_session


def perform(session, *chosen, **options):
    """Without the data checks, which take seconds to import and refuse planted records."""
    stages.run_directly(session, stages.Options(**options), [replace(stage, checked=False) for stage in chosen])


def run_steps(home, chosen, *conversations, project="shop"):
    """Redacts and stores the conversations under a project, runs the stages, publishes, and returns the session."""
    with open_session(home) as session:
        if conversations:
            clean = [session.redactor.conversation(conversation) for conversation in conversations]
            save_conversations(session.store, clean, {c.id: Provenance(asked_project=project) for c in clean})
        perform(session, stages.PROJECTS, *chosen, stages.SNAPSHOT)
        return session
