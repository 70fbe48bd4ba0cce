"""Puts conversations into a home without a reader, and runs single steps on it."""

from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.knowledge.store.snapshot import publish
from onrecord.pipelines.context import open_run
from onrecord.pipelines.ingest.assign import assign_projects


def run_steps(home, steps, *conversations, project="shop"):
    """Redacts and stores the conversations under a project, runs the steps, publishes, and returns the report."""
    with open_run(home) as run:
        if conversations:
            clean = [run.redactor.conversation(conversation) for conversation in conversations]
            save_conversations(run.store, clean, {c.id: Provenance(asked_project=project) for c in clean})
        for step in (assign_projects, *steps):
            step(run)
        run.report.counts["snapshots published"] += publish(run.store, home)
        return run.report
