"""Brings each waiting error to its one issue. Every step is noted first, and may be repeated after a kill."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ...knowledge.errors import OnrecordError, UsageError, describe
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...redaction import Redactor, redactor_for
from ...renderers import incidents as wording
from ...renderers.incidents import Tally
from ...trackers import Editable, Issue, NoAnswerError, NoTokenError, TrackerError
from ...trackers.folder import Folder
from ...trackers.slack import post
from ..issues.destination import open_tracker, too_public
from ..issues.ledger import SETTLING
from ..progress import Progress
from ..publish.reports import Reports
from .briefing import brief
from .intake import Error
from .places import Places
from .queue import HOUR, Entry, Queue


@dataclass(frozen=True)
class Desk:
    """What filing and fixing work with."""

    home: Home
    places: Places
    progress: Progress
    say: Callable[[str], None]

    @property
    def redactor(self) -> Redactor:
        return redactor_for(self.home)

    def tracker(self, project: str) -> Editable:
        tracker = open_tracker(self.home, project, self.places.repository(project))
        if not isinstance(tracker, Editable):
            tracker.close()
            raise TrackerError(f"{tracker.name} cannot edit an issue, so it cannot count an error's repeats.")
        return tracker

    def announce(self, event: str, error: Error, url: str) -> None:
        if variable := self.home.settings.incidents.notify_variable:
            try:
                post(variable, wording.notification(event, f"{error.service} {error.message}", url))
            except TrackerError as failure:
                self.progress.warn(f"No notification was sent: {failure}")


def require_configured(home: Home) -> None:
    if "incidents" not in home.settings.model_fields_set:
        raise UsageError(f"Incidents are off. To turn them on, add the line [incidents] to {home.settings_file}.")


def preview(desk: Desk, error: Error, project: str) -> None:
    """Says what would be done. It only reads."""
    issue, where = None, desk.home.settings.issues.project(project).tracker
    try:
        with closing(desk.tracker(project)) as tracker:
            issue, where = _among(list(tracker.issues()), error.fingerprint), tracker.name
            if tracker.public() and not desk.home.settings.issues.project(project).allow_public:
                desk.progress.warn(str(too_public(tracker)))
    except TrackerError as failure:
        report = desk.progress.warn if isinstance(failure, NoTokenError) or where == "folder" else desk.progress.fail
        report(f"The tracker was not read, so this may be filed already. {failure}")
    if issue:
        desk.say(f"{project} -> {where}\n  would count a repeat on {issue.url}")
        return
    known = brief(desk.home, desk.redactor, error, project, desk.places.repository(project))
    desk.say(f"{project} -> {where}\n  would file  {wording.title(error.message, error.service)}\n")
    desk.say(wording.body(Tally(error.fingerprint, 1).head(time.time(), error.environment), known, desk.redactor.text))
    if command := desk.home.settings.incidents.fix:
        desk.say(f"  would run {command[0]} for a fix")


def preview_waiting(desk: Desk, entry: Entry) -> None:
    """An error may be counted already, and wait only for its fix or notification."""
    if entry.error and entry.count > entry.counted:
        preview(desk, entry.error.redacted(desk.redactor), entry.project)
    else:
        desk.say(f"{entry.project}: would {'run the fix command' if entry.fix_due else 'notify'} for {entry.url}")


def file_waiting(desk: Desk, repeats: bool = True) -> None:
    """Without `repeats`, errors that have an issue are left to gather. One that fails stays, and holds up no other."""
    queue = Queue(desk.home)
    with queue.lock("filing"):
        listings: dict[str, list[Issue]] = {}
        down: set[str] = set()  # projects whose trackers cannot be used now
        for key, entry in queue.entries().items():
            if not entry:
                desk.progress.fail(f"{queue.folder / key}.json is damaged. Delete it.")
            elif entry.error and entry.waiting and entry.project not in down and (repeats or not entry.number):
                try:
                    entry.error = error = entry.error.redacted(desk.redactor)
                    if entry.count > entry.counted:
                        with closing(desk.tracker(entry.project)) as tracker:
                            _file(desk, key, entry, error, tracker, listings)
                    with queue.changing(key) as now:  # first, since a notification cannot be looked up afterwards
                        news, now.news = (now.news, "") if now.counted else ("", now.news)
                    if news:
                        desk.announce("New error" if news == "filed" else "An error is back", error, now.url)
                except Exception as failure:
                    down |= {entry.project} if type(failure) in (TrackerError, NoTokenError) else set()
                    cause = describe(failure) if isinstance(failure, OnrecordError) else f"{describe(failure)}."
                    desk.progress.fail(f"{entry.project}: {cause} The error is kept, and is tried again.")
        queue.prune()


def _file(
    desk: Desk, key: str, entry: Entry, error: Error, tracker: Editable, listings: dict[str, list[Issue]]
) -> None:
    queue, address = Queue(desk.home), keyed(desk.home.key, "tracker", tracker.address, length=16)
    if tracker.public() and not desk.home.settings.issues.project(entry.project).allow_public:
        raise too_public(tracker)
    issue = tracker.issue(entry.number) if entry.tracker == address else None
    if not (issue and _among([issue], entry.fingerprint)):
        if address not in listings:
            listings[address] = [issue for issue in tracker.issues() if Tally.of(issue.body)]
        issue = _among(listings[address], entry.fingerprint)
    if issue:
        _count(desk, key, entry, error, tracker, issue)
    elif issue := _create(desk, key, entry, error, tracker, listings[address]):
        listings[address].append(issue)
    else:
        return
    reports = Reports(desk.home, desk.redactor, desk.progress)
    if isinstance(tracker, Folder) and Path(issue.url) not in reports.paths():
        known = brief(desk.home, desk.redactor, error, entry.project, desk.places.repository(entry.project))
        reports.note_issue(Path(issue.url), known.conversations)
    with queue.changing(key) as now:
        now.counted, now.sent, now.tracker, now.number = entry.count, 0, address, issue.number
        now.url = issue.url if now.news or now.fix_due else ""


def _create(desk: Desk, key: str, entry: Entry, error: Error, tracker: Editable, filed: list[Issue]) -> Issue | None:
    settings, queue, local = desk.home.settings.incidents, Queue(desk.home), isinstance(tracker, Folder)
    if entry.sent > time.time() - SETTLING.total_seconds() and not local:
        desk.progress.warn("An issue that was sent may still arrive, so its error waits ten minutes.", once=True)
        return None
    times = {issue.number: datetime.fromisoformat(issue.at).timestamp() for issue in filed if issue.at}
    lately = {number: at for number, at in times.items() if at > time.time() - HOUR}
    if len(lately) >= settings.issues_per_hour:
        desk.progress.warn(f"{tracker.name} has had its `issues_per_hour`, so new errors wait.", once=True)
        return None
    known = brief(desk.home, desk.redactor, error, entry.project, desk.places.repository(entry.project))
    head = Tally(entry.fingerprint, entry.count, 0, {entry.batch: entry.count}).head(entry.last, error.environment)
    title, body = wording.title(error.message, error.service, local), wording.body(head, known, desk.redactor.text)
    ours = {other.number for other in queue.entries().values() if other}
    with queue.changing(key) as now:
        now.sent, now.news, now.fix_due, now.number, now.counted = time.time(), "filed", bool(settings.fix), 0, 0
        now.tracker, now.fix_runs = "", []
        now.other_runs = {number: at for number, at in lately.items() if number not in ours}
    try:
        issue = tracker.create(title, body, desk.home.settings.issues.project(entry.project).labels)
    except NoAnswerError:
        if not (issue := _among(list(tracker.issues()), entry.fingerprint)):
            raise
    except TrackerError:
        with queue.changing(key) as now:
            now.sent, now.news, now.fix_due = 0, "", False
        raise
    if local:
        Reports(desk.home, desk.redactor, desk.progress).note_issue(Path(issue.url), known.conversations)
    desk.say(f"filed  {title}\n       {issue.url}")
    return issue


def _count(desk: Desk, key: str, entry: Entry, error: Error, tracker: Editable, issue: Issue) -> None:
    """Edits the count in the issue's body, of which nobody is notified."""
    tally, today = Tally.of(issue.body) or Tally(entry.fingerprint), int(time.time() // (24 * HOUR))
    if (more := entry.count - tally.batches.get(entry.batch, entry.counted)) <= 0:
        return
    reopen = desk.home.settings.incidents.reopen and not (issue.open or issue.declined) and tally.reopened < today
    batches = {name: n for name, n in tally.batches.items() if name != entry.batch} | {entry.batch: entry.count}
    tally = replace(tally, seen=tally.seen + more, batches=batches, reopened=today if reopen else tally.reopened)
    if reopen:
        with Queue(desk.home).changing(key) as now:
            now.news = now.news or "reopened"
    tracker.edit(issue, wording.updated(issue.body, tally.head(entry.last, error.environment)), reopen)
    desk.say(f"{'reopened' if reopen else 'updated'}  {issue.url}  seen {tally.seen:,} times")


def _among(issues: list[Issue], fingerprint: str) -> Issue | None:
    """Two homes may have filed at the same moment, and a person will have closed one of the two."""
    own = [issue for issue in issues if (tally := Tally.of(issue.body)) and tally.fingerprint == fingerprint]
    return min(own, key=lambda issue: (not issue.open, issue.declined, issue.number), default=None)
