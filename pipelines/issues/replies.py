"""Answers and vetoes on a tracker, filed as corrections of the user's so that records can cite them."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...knowledge.hashing import keyed
from ...knowledge.records import Record
from ...knowledge.settings.issues import TrackerSettings
from ...renderers.issues import options_in
from ...trackers import Comment, Issue, Tracker
from ...trackers.replies import Reply, read_reply
from ..context import Run
from ..review import actions
from .ledger import Ledger


@dataclass(frozen=True)
class Heard:
    """The last word of an owner on a record."""

    record: Record
    issue: Issue
    comment: Comment
    reply: Reply
    keys: tuple[str, ...]  # its own, and those of the replies that it overtakes


def new_replies(run: Run, project: str, tracker: Tracker, ledger: Ledger, settings: TrackerSettings) -> Iterator[Heard]:
    owners = {name.removeprefix("@").casefold() for name in settings.owners}
    taken = set(run.store.column("SELECT key FROM issue_replies"))
    for (kind, id), issues in ledger.issues.items():
        record = ledger.identities.records[id]
        if kind == "gap" or record.project != project:
            continue
        fresh: dict[str, tuple[Issue, Comment, Reply]] = {}
        for issue in (issue for issue in issues if issue.comments and (record.current or issue.open)):
            if not ledger.identities.shown_in(issue, record):
                continue
            for comment in tracker.comments(issue):
                owner = comment.author is None or comment.author.casefold() in owners
                reply = read_reply(comment.text, kind, options_in(issue.body))
                if reply and owner:
                    key = keyed(run.home.key, "reply", comment.url, reply.action, reply.text)
                    fresh |= {} if key in taken else {key: (issue, comment, reply)}
                elif reply and record.current:
                    _note(
                        run,
                        f"A reply on issue {issue.number} is not by one of `owners` under [issues], so it is ignored.",
                    )
                elif owner and issue.open and record.current:
                    form = "`Answer:`" if kind == "question" else "`Veto` or `Approve`"
                    _note(run, f"Issue {issue.number} has a comment that settles nothing: a reply starts with {form}.")
        if fresh and record.current:
            yield Heard(record, *max(reversed(fresh.values()), key=lambda said: said[1].at or ""), tuple(fresh))
        elif fresh:
            _note(
                run, f"{id} is {record.status} already, so a reply to it is ignored. `onrecord review` can change it."
            )


def take(run: Run, heard: Heard) -> None:
    reply, comment = heard.reply, heard.comment
    # Cut only after redaction, which might not know half of a secret.
    text = run.redactor.text(reply.text)[: actions.LONGEST] or None
    origin = actions.Origin(comment.at, comment.author, comment.url)
    actions.correct(run, reply.action, [heard.record.id], text=text, origin=origin)
    source = heard.record.evidence[0].conversation_id
    with run.store.transaction():
        run.store.load("issue_replies", [{"key": key, "conversation_id": source} for key in heard.keys])


def _note(run: Run, note: str) -> None:
    if note not in run.report.notes:
        run.report.notes.append(note)
