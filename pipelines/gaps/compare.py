"""`onrecord gaps`: compares each project's records with its repository's docs, and writes GAPS.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...extractors.gaps import staleness
from ...extractors.gaps.comparing import Finding, compare, ranked
from ...extractors.gaps.judging import judged
from ...extractors.gaps.retrieval import Library
from ...extractors.gaps.sentences import sentences_of
from ...extractors.gaps.staleness import Change
from ...knowledge.attention import that_matter
from ...knowledge.conversation import COMMIT
from ...knowledge.errors import OnrecordError, UsageError, describe
from ...knowledge.home import Home
from ...knowledge.store import projects
from ...knowledge.store.conversations import stored_ids, times_of_talk
from ...knowledge.store.database import Database
from ...knowledge.store.issues import save_gaps
from ...knowledge.store.records import records_of
from ...knowledge.store.replies import gap_verdicts
from ...redaction import RedactionError, Redactor
from ...renderers.gaps import LISTED, Behind, Gap, GapReport, Place, StalePage, Stretch, gaps_page
from ...sources.documents import manuals
from ...sources.git.commits import BOT
from ...sources.git.log import Commit, list_commits, read_commits
from ...sources.git.repositories import Repository, open_repository
from .. import stages
from ..checks.gate import refuse_if_failed
from ..ingest.assign import repositories_of
from ..progress import Progress
from ..publish.actions import write_actions
from ..publish.files import project_folders
from ..session import Session
from . import judge as gaps_judge

_SUBJECTS_SHOWN = 3


@dataclass(frozen=True)
class Comparison:
    root: Path
    docs: dict[str, str]  # redacted: path to text
    findings: list[Finding]


def chosen_projects(home: Home, database: Database, project: str | None) -> list[str]:
    known = projects.names(database)
    if not known:
        raise OnrecordError(f"Nothing is stored in {home.path} yet. Start with `onrecord run PATH`.")
    refuse_if_failed(database)
    if project is None:
        return known
    if same := [name for name in known if name == project] or [n for n in known if n.casefold() == project.casefold()]:
        return same[:1]
    raise UsageError("No stored project has that name. `onrecord projects` lists them.")


def report_gaps(
    session: Session,
    project: str | None = None,
    repo: Path | None = None,
    provider: str | None = None,
    budget: float | None = None,
) -> Iterator[GapReport]:
    """Compares projects with their docs. A model is asked only if a provider is named; old verdicts always count."""
    home, store, redactor, progress = session.home, session.store, session.redactor, session.progress
    names = chosen_projects(home, store, project)
    if repo and not repo.is_dir():
        raise UsageError(f"{repo} is not a folder.")
    if repo and len(names) > 1:
        raise UsageError("Say whose docs are in that folder, with --project.")
    judge = gaps_judge.Judge(home, store, redactor, progress, provider, budget) if provider else None
    folders = project_folders(home)
    with stages.gate(session).unaffected():
        for name in names:
            comparison = compare_project(session, name, repo, judge)
            if comparison is None:
                progress.note(f"{name} has no repository here. Give --repo, or set its `repo` in onrecord.toml.")
                continue
            save_gaps(store, name, ((f.record, f.state) for f in comparison.findings if f.state != "covered"))
            report = GapReport(name, len(comparison.docs), gaps_of(comparison.findings))
            report = _with_history(store, redactor, progress, report, comparison)
            if folder := folders.get(name):
                report = replace(report, page=stages.reports(session).write_page(folder, "GAPS.md", gaps_page(report)))
            yield report
    if judge:
        judge.report()


def publish_gaps(session: Session, options: stages.Options) -> None:
    """Brings ACTIONS.md and the snapshot up to date with the last comparison."""
    stages.SNAPSHOT.perform(session, options)
    write_actions(session.store, stages.reports(session), options.out)


def compare_project(
    session: Session, project: str, repo: Path | None = None, judge: gaps_judge.Judge | None = None
) -> Comparison | None:
    """Returns None for a project with no repository. Without a judge it changes nothing."""
    roots = [repo.resolve()] if repo else repositories_of(session.store, session.home.settings).get(project, [])
    root = next((root for root in roots if not ((found := open_repository(root)) and found.bare)), None)
    if root is None:
        return None
    with session.progress.task(f"Comparing {project} with its docs"):
        docs = _docs(session.redactor, session.progress, root)
        library = Library([sentence for path, text in docs.items() for sentence in sentences_of(path, text)])
        records = records_of(session.store, project)
        mattering = that_matter(records)
        # Docs need not state a minor record, but they mislead if they contradict one.
        findings = ranked(f for f in compare(records, library) if f.record.id in mattering or f.state == "contradicted")
    if judge:
        judge.ask(project, findings)
    verdicts = gap_verdicts(session.store)
    return Comparison(root, docs, ranked(judged(finding, verdicts) for finding in findings))


def gaps_of(findings: Sequence[Finding]) -> list[Gap]:
    return [
        Gap(f.record, f.state, tuple(Place(s.path, s.line, s.text) for s in f.sentences), f.reason, f.judge)
        for f in findings
    ]


def _docs(redactor: Redactor, progress: Progress, root: Path) -> dict[str, str]:
    docs = {}
    for doc in manuals.read(root):
        try:
            if doc.text is not None:
                path, text = redactor.texts([doc.path, doc.text])
                docs[path] = text
                continue
            cause = "is too large or cannot be read"
        except RedactionError:
            cause = "could not be redacted"
        progress.warn(f"{redactor.label(doc.path)} {cause}, so what only it states counts as missing.")
    return docs


def _with_history(
    database: Database, redactor: Redactor, progress: Progress, report: GapReport, comparison: Comparison
) -> GapReport:
    repository = open_repository(comparison.root)
    try:
        commits = _by_people(repository) if repository else []
    except (OnrecordError, OSError) as error:
        progress.warn(
            f"The commits of {report.project} could not be read ({describe(error)}), so staleness is left out."
        )
        return report
    forgotten, key = redactor.forgotten, redactor.key
    changes = [
        Change(commit.hash, at, commit.message, tuple(path for _, path in commit.files))
        for commit in commits
        if (at := commit.written or commit.committed) and not forgotten.has_id(key, commit.hash)
    ]
    label = redactor.label

    def subject(change: Change) -> tuple[str, str]:
        return change.hash, label(change.message).strip().partition("\n")[0]

    stale = [
        StalePage(doc.path, doc.written, doc.commits, doc.latest.at, doc.latest.hash, label(doc.code))
        for doc in staleness.stale_docs(comparison.docs, changes)
    ]
    talked_at = times_of_talk(database, report.project)
    stretches = [
        Stretch(its[0].at, its[-1].at, len(its), tuple(map(subject, its[-_SUBJECTS_SHOWN:] if n < LISTED else ())))
        for n, its in enumerate(staleness.unaccounted(changes, talked_at))
    ]
    stored = set(stored_ids(database, COMMIT))
    unread = [change.at for change in changes if change.hash not in stored]
    behind = Behind(len(unread), max(unread)) if unread else None
    return replace(report, commits=len(changes), stale=stale, stretches=stretches, behind=behind, talk=bool(talked_at))


def _by_people(repository: Repository) -> list[Commit]:
    """The raw commits in which a person changed a file, which leaves out merges and bots. Oldest first."""
    hashes = list_commits(repository)
    return [
        commit
        for commit in (read_commits(repository, hashes) if hashes else ())
        if commit.files and not (BOT.search(commit.author) or "[bot]" in commit.email)
    ]
