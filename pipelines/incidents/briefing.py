"""What is known of an error: its suspects, the decisions that they touched or undid, and earlier fixes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ...knowledge.conversation import COMMIT
from ...knowledge.home import Home
from ...knowledge.records import Record
from ...knowledge.store.records import records_of
from ...knowledge.store.snapshot import NothingPublishedError, read_snapshot
from ...redaction import Redactor
from ...renderers.incidents import Brief, Lead
from ...search.guard.change import FileChange
from ...search.guard.findings import findings
from ...search.guard.reading import text_of
from ...search.guard.records import from_home, from_pages
from ...search.library import Library
from ...search.memory import Memory
from ...search.questions.suspects import Suspect, located, pull_request, suspects
from ...search.retrieval.paths import normal
from ...sources.git import changes
from ...sources.git.log import GitError, shallow
from ...sources.git.repositories import Repository
from ...text.errors import speaks_of, without_particulars
from ...text.traces import Frame, read_trace
from .intake import Error

_SUSPECTS, _RECORDS, _FIXES = 3, 3, 3  # records are for each suspect
_TOUCHED = 5.0  # the guard's least score; what it shows an author below this mostly shares a common word or two


def brief(home: Home, redactor: Redactor, error: Error, project: str, repository: Repository | None) -> Brief:
    """It reads the snapshot and the repository, and does without either."""
    records: list[Record] = []
    with suppress(NothingPublishedError), read_snapshot(home) as snapshot:
        records = records_of(snapshot, project)
    with Memory(Library(home)) as memory:
        traced = memory.trace_error(f"{error.message}\n{error.trace}", project=project, max_tokens=20_000)
    fixed, words = {row["id"] for row in traced["fixes"]}, without_particulars(error.message)
    named = read_trace(error.trace).frames
    leads, head, caveat = [], "", "No repository of the project was at hand."
    if repository:
        try:
            head = changes.head(repository) or ""
            frames = located(repository, head, named) if head else []
            leads = list(_leads(home, repository, head, project, frames, records, redactor))
            caveat = "This clone is shallow, so older commits were not seen." * bool(shallow(repository))
            caveat = caveat if frames else "The error names no line in a file of the repository."
        except GitError as failure:
            caveat = f"The history could not be read: {failure}."
    return Brief(
        project,
        error.message,
        error.trace,
        error.service,
        leads,
        head,
        caveat,
        fixes=[record for record in records if record.id in fixed][:_FIXES],
        commits=[t for t in traced["mentions"] if t["source"] == COMMIT and speaks_of(t["text"], words)][:_FIXES],
        cures=[cure for failure in traced["failures"] for cure in failure["solved_by"] if _fits(cure, named)],
    )


def _fits(cure: Mapping[str, Any], frames: Sequence[Frame]) -> bool:
    """A runtime has the same words for unrelated faults, so where an error has frames, its cure edited their files."""
    edited = {normal(path).rpartition("/")[2] for path in cure["after_editing"]}
    return not frames or any(normal(frame.path).rpartition("/")[2] in edited for frame in frames)


def watched(home: Home, repository: Repository, project: str, base: str, own: Sequence[str] = ()) -> list[Record]:
    """The guard's records: the home's, or else those of the repository's GUARD.md."""
    records = from_home(home, repository, project, own)
    return (from_pages(repository, base, None, own) if records is None else records) or []


def _leads(
    home: Home,
    repository: Repository,
    head: str,
    project: str,
    frames: Sequence[Frame],
    records: list[Record],
    redactor: Redactor,
) -> Iterator[Lead]:
    remote = repository.remote
    for suspect in suspects(repository, head, frames, _SUSPECTS) if frames else ():
        commit = suspect.commit
        pull, url = pull_request(repository, head, commit), remote and remote.commit_url(commit.hash)
        # The whole message, since its body may name a secret that its subject holds.
        subject = redactor.text(commit.message).strip().partition("\n")[0]
        guarded = watched(home, repository, project, head, [commit.hash])
        bearing: dict[str, tuple[str, Record]] = {}
        for how, record in _bearing(repository, suspect, frames, records, guarded):
            bearing.setdefault(record.id, (how, record))
        surest = list(bearing.values())[:_RECORDS]
        url = url if url and not redactor.leaks(url.removesuffix(commit.hash)) else None
        yield Lead(commit.hash, subject, commit.committed, url, pull, suspect.frame, suspect.reach, surest)


def _bearing(
    repository: Repository, suspect: Suspect, frames: Sequence[Frame], records: list[Record], guarded: list[Record]
) -> Iterator[tuple[str, Record]]:
    """Yields records with what the commit did to them, the surest first. The guard reads the trace's files."""
    sha, at = suspect.commit.hash, suspect.commit.committed or ""
    for record in records:
        if record.removed_in == sha or any(
            c.purpose == "supersedes" and c.conversation_id == sha for c in record.evidence
        ):
            yield "Undid", record
    own = [record for record in records if record.holds and sha in (record.sha, *record.linked("implemented_by"))]
    # It cannot have gone against what was decided after it.
    earlier = [r for r in guarded if r not in own and min(c.at or "" for c in r.evidence) <= at]
    paths = list(dict.fromkeys(frame.path for frame in frames))
    sides = changes.blobs(repository, [f"{sha}{side}:{path}" for path in paths for side in ("^", "")])
    texts = [(text_of(content) or "") if len(content) <= changes.LARGEST else "" for _, content in sides]
    files = [FileChange(path, *texts[2 * n : 2 * n + 2]) for n, path in enumerate(paths)]
    for finding in findings(repository, f"{sha}^", files, earlier, complete=len(suspect.commit.files) == 1):
        if finding.level == "undoes":
            yield "May have undone", finding.record
        elif finding.shown and finding.score >= _TOUCHED:
            yield "Touched", finding.record
    own.sort(key=lambda record: (-record.importance, record.id))
    yield from (("Carried out", record) for record in own if record.kind == "decision")
