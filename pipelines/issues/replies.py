"""Answers and vetoes on a tracker, filed as corrections of the user's so that records can cite them."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...knowledge.hashing import keyed
from ...knowledge.records import Record
from ...knowledge.settings.issues import TrackerSettings
from ...knowledge.store.issues import save_replies, taken_replies
from ...renderers.issues import options_in
from ...trackers import Comment, Issue, Tracker
from ...trackers.replies import Reply, read_reply
from ..progress import Progress
from ..review import actions
from ..review.files import Corrections
from .ledger import Ledger


@dataclass(frozen=True)
class Heard:
    """The last word of an owner on a record."""

    record: Record
    issue: Issue
    comment: Comment
    reply: Reply
    keys: tuple[str, ...]  # its own, and those of the replies that it overtakes


def new_replies(
    progress: Progress, project: str, tracker: Tracker, ledger: Ledger, settings: TrackerSettings
) -> Iterator[Heard]:
    owners = {name.removeprefix("@").casefold() for name in settings.owners}
    taken = taken_replies(ledger.store)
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
                    key = keyed(ledger.redactor.key, "reply", comment.url, reply.action, reply.text)
                    fresh |= {} if key in taken else {key: (issue, comment, reply)}
                elif reply and record.current:
                    progress.note(
                        f"A reply on issue {issue.number} is not by one of `owners` under [issues], so it is ignored.",
                    )
                elif owner and issue.open and record.current:
                    form = "`Answer:`" if kind == "question" else "`Veto` or `Approve`"
                    progress.note(
                        f"Issue {issue.number} has a comment that settles nothing: a reply starts with {form}."
                    )
        if fresh and record.current:
            yield Heard(record, *max(reversed(fresh.values()), key=lambda said: said[1].at or ""), tuple(fresh))
        elif fresh:
            progress.note(
                f"{id} is {record.status} already, so a reply to it is ignored. `onrecord review` can change it."
            )


def take(book: Corrections, heard: Heard) -> None:
    reply, comment = heard.reply, heard.comment
    # Cut only after redaction, which might not know half of a secret.
    text = book.redactor.text(reply.text)[: actions.LONGEST] or None
    origin = actions.Origin(comment.at, comment.author, comment.url)
    actions.correct(book, reply.action, [heard.record.id], text=text, origin=origin)
    save_replies(book.store, heard.keys, heard.record.evidence[0].conversation_id)
