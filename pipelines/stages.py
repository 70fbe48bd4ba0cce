"""The ordered table of stages. `onrecord run` and Dagster's assets are both made from it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile
from pathlib import Path

from ..knowledge import extras, registry
from ..knowledge.store import snapshot
from ..search.context import packing
from .checks.gate import Gate, has_passed
from .consolidate import pairs
from .consolidate.due import due_projects
from .extract import artefacts, candidates, scripts
from .extract.model import stage as model
from .forget.keep_out import drop_forgotten_projects
from .forget.reredact import Reredaction
from .ingest import assign, inputs
from .progress import Counts
from .publish import actions, index, pages
from .publish.reports import Reports
from .review import moves
from .review.files import Corrections
from .session import Session


@dataclass(frozen=True)
class Options:
    paths: tuple[Path, ...] = ()  # none: the sources and repositories in onrecord.toml
    out: Path | None = None
    project: str | None = None
    extractor: str = "offline"  # a registered extractor or provider
    budget: float | None = None  # US dollars
    batch: bool = False
    replies: Path | None = None
    cluster: str | None = None  # the address of a Dask scheduler
    accept_drop: bool = False  # publish, though there is much less than in the last snapshot
    unattended: bool = False  # there is no working folder, and files that are still being written are left alone
    free: bool = False  # no embedding service or judge is asked, whatever the settings say

    @property
    def model(self) -> model.ModelChoice:
        provider = None if registry.has("extractors", self.extractor) else self.extractor
        return model.ModelChoice(provider, self.budget, self.batch, self.replies, self.project)


@dataclass(frozen=True)
class Stage:
    name: str
    description: str
    needs: tuple[str, ...]
    run: Callable[[Session, Options], Counts]  # finds what is left to do in the store, and returns what it did
    due: Callable[[Session, Options], bool]  # compares its fingerprints with the stored ones, and changes nothing
    checked: bool = False  # what it makes leaves the store, so the data checks come first

    def perform(self, session: Session, options: Options) -> Counts:
        if self.checked:
            gate(session, options.accept_drop).require_passed(unless_published=self.name == PAGES.name)
        counts = self.run(session, options)
        session.counts.update(counts)
        return counts


def gate(s: Session, accept_drop: bool = False) -> Gate:
    return Gate(s.home, s.store, s.redactor, s.progress, s.workers, accept_drop)


def corrections(s: Session) -> Corrections:
    return Corrections(s.home, s.store, s.redactor, s.progress)


def reports(s: Session) -> Reports:
    return Reports(s.home, s.redactor, s.progress)


def reredaction(s: Session) -> Reredaction:
    return Reredaction(s.home, s.store, s.redactor, s.progress)


def _turns(s: Session, o: Options) -> Counts:
    counts = reredaction(s).apply_if_due()
    quiet = s.home.settings.nightly.quiet_seconds if o.unattended and not o.paths else 0
    ingest = inputs.Ingest(s.store, s.redactor, s.progress, s.workers, o.project, quiet)
    return counts + ingest.read(o.paths or inputs.paths_in(s.home.settings), may_wait=o.unattended)


def _turns_due(s: Session, o: Options) -> bool:
    changed = inputs.changed(s.home.key, s.store, o.paths or inputs.paths_in(s.home.settings))
    return any(changed) or reredaction(s).is_due()


def _projects(s: Session, o: Options) -> Counts:
    moves.take_in(s.home, s.store, s.progress)
    counts = assign.assign_projects(s.home, s.store, s.progress, s.workers.map_shards)
    while drop_forgotten_projects(s.home, s.store, s.progress):  # those that are left may place chats differently
        counts += assign.assign_projects(s.home, s.store, s.progress)
    return counts


def _candidates(s: Session, o: Options, with_scripts: bool = True) -> Counts:
    counts = candidates.extract(s.store, s.redactor, s.progress, s.workers, o.extractor)
    if with_scripts:
        counts += scripts.extract_scripts(s.store, s.redactor, s.progress, s.workers)
    return counts + model.extract_with_model(s.home, s.store, s.redactor, s.progress, o.model)


def _candidates_due(s: Session, o: Options) -> bool:
    return candidates.is_due(s.store, o.extractor) or scripts.is_due(s.store) or model.is_due(s.home, s.store, o.model)


def _records(s: Session, o: Options) -> Counts:
    _expect_checks(s)
    return pairs.consolidate(s.home, s.store, s.redactor, s.progress, with_judge=not o.free)


def _expect_checks(s: Session) -> None:
    if not snapshot.current_path(s.home):  # Great Expectations is sure to be needed
        s.workers.prepare_checks()


def _index(s: Session, o: Options, remote: bool = True) -> Counts:
    with gate(s).unaffected():
        return index.update_index(s.store, s.home.settings.search, s.progress, s.workers, remote and not o.free)


def _snapshot(s: Session, o: Options) -> Counts:
    with s.progress.task("Publishing"):
        published = snapshot.publish(s.store, s.home)
        packing.refresh(s.home, s.workers.map_shards)
    return Counter({"snapshots published": int(published)})


def _pages(s: Session, o: Options, placing: pages.Placing = "here") -> Counts:
    with s.progress.task("Writing pages"):
        counts = pages.write_pages(s.home, s.store, s.progress, o.out, "unattended" if o.unattended else placing)
        return counts + actions.write_actions(s.store, reports(s), o.out)


TURNS = Stage("turns", "Exports, logs and repositories, read and redacted.", (), _turns, _turns_due)
PROJECTS = Stage(
    "projects",
    "Each conversation's project.",
    ("turns",),
    _projects,
    lambda s, o: bool(moves.waiting(s.home)) or assign.is_due(s.home, s.store),
)
CANDIDATES = Stage(
    "candidates", "What the extractors found and the gate admitted.", ("projects",), _candidates, _candidates_due
)
FILE_STATES = Stage(
    "file_states",
    "Files made in chat, compared with the repository.",
    ("projects",),
    lambda s, o: artefacts.compare_artefacts(s.home, s.store, s.redactor, s.progress),
    lambda s, o: artefacts.is_due(s.home, s.store, s.redactor),
)
RECORDS = Stage(
    "records",
    "Candidates and corrections, consolidated.",
    ("candidates",),
    _records,
    lambda s, o: corrections(s).are_due() or bool(due_projects(s.home, s.store)),
)
SEARCH_INDEX = Stage(
    "search_index",
    "The index over turns and records.",
    ("records",),
    _index,
    lambda s, o: index.is_due(s.store, s.home.settings.search),
    checked=True,  # an embedding service would be sent the text
)
SNAPSHOT = Stage(
    "snapshot",
    "The copy that readers open.",
    ("records", "search_index", "file_states"),
    _snapshot,
    lambda s, o: not (snapshot.is_current(s.store, s.home) and packing.is_current(s.home)),
    checked=True,
)
PAGES = Stage(
    "pages",
    "Cited Markdown for each project.",
    ("snapshot",),
    _pages,
    lambda s, o: pages.is_due(s.home, s.store),
    checked=True,
)

RUN = (TURNS, PROJECTS, CANDIDATES, FILE_STATES, RECORDS, SEARCH_INDEX, SNAPSHOT, PAGES)
_REMAKE = (*RUN[1:-1], replace(PAGES, run=partial(_pages, placing="last")))
# No input is read, and pages go where they went last. New redaction rules come first, or the checks would fail.
REFRESH = (
    replace(
        PROJECTS,
        run=lambda s, o: reredaction(s).apply_if_due() + _projects(s, o),
        due=lambda s, o: reredaction(s).is_due() or PROJECTS.due(s, o),
    ),
    *_REMAKE[1:],
)
# The last snapshot holds what is to be forgotten, so no check may keep it in place. Nothing is sent anywhere.
FORGET = tuple(
    replace(stage, checked=False, run=partial(_index, remote=False) if stage is SEARCH_INDEX else stage.run)
    for stage in _REMAKE
)
# What `onrecord plan` needs to know which requests are due.
PREPARE = (TURNS, PROJECTS, replace(CANDIDATES, run=partial(_candidates, with_scripts=False)))


def run_stages(session: Session, options: Options, stages: Sequence[Stage] = RUN) -> None:
    """Has Dagster run the stages from the first that is due. Those before it have only their idleness to report."""
    if options.cluster:
        extras.require("cluster", "A run on a cluster")
    with session.store.remembering():
        due = list(dropwhile(partial(_idles, session, options), stages))
    if due:
        _expect_checks(session)  # before Dagster's import, which it then overlaps
        from .dagster.materialize import materialize

        materialize(session, options, due)


def _idles(session: Session, options: Options, stage: Stage) -> bool:
    if idle := not ((stage.checked and not has_passed(session.store)) or stage.due(session, options)):
        stage.perform(session, options)
    return idle


def run_directly(session: Session, options: Options, stages: Sequence[Stage]) -> None:
    """Runs stages without Dagster, as a part of another job."""
    for stage in stages:
        stage.perform(session, options)


def refresh(session: Session) -> None:
    """Brings records and pages up to date with the store and the corrections."""
    run_stages(session, Options(), REFRESH)
