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
from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT
from ...knowledge.errors import OnrecordError, UsageError, describe
from ...knowledge.store.records import load_records
from ...redaction import RedactionError
from ...renderers.gaps import LISTED, Behind, Gap, GapReport, Place, StalePage, Stretch, gaps_page
from ...sources.documents import history, manuals
from ...sources.git.repositories import open_repository
from ..checks.gate import refuse_if_failed
from ..context import Run
from ..ingest.assign import repositories_of
from ..publish import reports
from . import judge as gaps_judge

_SUBJECTS_SHOWN = 3


@dataclass(frozen=True)
class Comparison:
    root: Path
    docs: dict[str, str]  # redacted: path to text
    findings: list[Finding]


def chosen_projects(run: Run, project: str | None) -> list[str]:
    known = run.store.column("SELECT DISTINCT project FROM assignments ORDER BY 1")
    if not known:
        raise OnrecordError(f"Nothing is stored in {run.home.path} yet. Start with `onrecord run PATH`.")
    refuse_if_failed(run)
    if project is None:
        return known
    if same := [name for name in known if name == project] or [n for n in known if n.casefold() == project.casefold()]:
        return same[:1]
    raise UsageError("No stored project has that name. `onrecord projects` lists them.")


def report_gaps(run: Run, project: str | None = None, repo: Path | None = None) -> Iterator[GapReport]:
    """A model is asked only if `run.options.extractor` names one. What models said before is always used."""
    projects = chosen_projects(run, project)
    if repo and not repo.is_dir():
        raise UsageError(f"{repo} is not a folder.")
    if repo and len(projects) > 1:
        raise UsageError("Say whose docs are in that folder, with --project.")
    judge = gaps_judge.Judge(run) if run.options.extractor != "offline" else None
    folders = reports.project_folders(run)
    for name in projects:
        comparison = compare_project(run, name, repo, judge)
        if comparison is None:
            run.report.notes.append(f"{name} has no repository here. Give --repo, or set its `repo` in onrecord.toml.")
            continue
        _save(run, name, comparison.findings)
        report = _with_history(run, GapReport(name, len(comparison.docs), gaps_of(comparison.findings)), comparison)
        if name in folders:
            report = replace(report, page=reports.write_page(run, folders[name], "GAPS.md", gaps_page(report)))
        yield report
    if judge:
        judge.report()


def compare_project(
    run: Run, project: str, repo: Path | None = None, judge: gaps_judge.Judge | None = None
) -> Comparison | None:
    """None for a project with no repository. Without a judge it changes nothing."""
    roots = [repo.resolve()] if repo else repositories_of(run.store, run.home.settings).get(project, [])
    root = next((root for root in roots if not ((found := open_repository(root)) and found.bare)), None)
    if root is None:
        return None
    with run.listener.task(f"Comparing {project} with its docs"):
        docs = _docs(run, root)
        library = Library([sentence for path, text in docs.items() for sentence in sentences_of(path, text)])
        findings = ranked(compare(load_records(run.store, "project = ?", [project]), library))
    if judge:
        judge.ask(project, findings)
    verdicts = gaps_judge.verdicts(run.store)
    return Comparison(root, docs, ranked(judged(finding, verdicts) for finding in findings))


def gaps_of(findings: Sequence[Finding]) -> list[Gap]:
    return [
        Gap(f.record, f.state, tuple(Place(s.path, s.line, s.text) for s in f.sentences), f.reason, f.judge)
        for f in findings
    ]


def _docs(run: Run, root: Path) -> dict[str, str]:
    docs = {}
    for doc in manuals.read(root):
        try:
            if doc.text is not None:
                path, text = run.redactor.texts([doc.path, doc.text])
                docs[path] = text
                continue
            cause = "is too large or cannot be read"
        except RedactionError:
            cause = "could not be redacted"
        run.warn(f"{run.redactor.label(doc.path)} {cause}, so what only it states counts as missing.")
    return docs


def _save(run: Run, project: str, findings: Sequence[Finding]) -> None:
    rows = sorted(
        (f.record.id, f.record.evidence[0].conversation_id, f.state) for f in findings if f.state != "covered"
    )
    columns = ("record_id", "conversation_id", "state")
    if rows != run.store.tuples(f"SELECT {', '.join(columns)} FROM gaps WHERE project = ? ORDER BY 1", [project]):
        with run.store.transaction():
            run.store.delete("gaps", "project", [project])
            run.store.load("gaps", [dict(zip(columns, row, strict=True), project=project) for row in rows])


def _with_history(run: Run, report: GapReport, comparison: Comparison) -> GapReport:
    repository = open_repository(comparison.root)
    try:
        commits = history.commits(repository) if repository else []
    except (OnrecordError, OSError) as error:
        run.warn(f"The commits of {report.project} could not be read ({describe(error)}), so staleness is left out.")
        return report
    forgotten, key = run.redactor.forgotten, run.home.key
    changes = [
        Change(commit.hash, at, commit.message, tuple(path for _, path in commit.files))
        for commit in commits
        if (at := commit.written or commit.committed) and not forgotten.has_id(key, commit.hash)
    ]
    label = run.redactor.label

    def subject(change: Change) -> tuple[str, str]:
        return change.hash, label(change.message).strip().partition("\n")[0]

    stale = [
        StalePage(doc.path, doc.written, doc.commits, doc.latest.at, doc.latest.hash, label(doc.code))
        for doc in staleness.stale_docs(comparison.docs, changes)
    ]
    talked_at = _times_of_talk(run, report.project)
    stretches = [
        Stretch(its[0].at, its[-1].at, len(its), tuple(map(subject, its[-_SUBJECTS_SHOWN:] if n < LISTED else ())))
        for n, its in enumerate(staleness.unaccounted(changes, talked_at))
    ]
    stored = set(run.store.column("SELECT id FROM conversations WHERE source = ?", [COMMIT]))
    unread = [change.at for change in changes if change.hash not in stored]
    behind = Behind(len(unread), max(unread)) if unread else None
    return replace(report, commits=len(changes), stale=stale, stretches=stretches, behind=behind, talk=bool(talked_at))


def _times_of_talk(run: Run, project: str) -> list[str]:
    """When something was said in the project's chats and logs, or written in a work log that is kept by hand."""
    return run.store.column(
        """SELECT DISTINCT coalesce(t."at", c.started_at) AS said
           FROM turns t JOIN conversations c ON c.id = t.conversation_id JOIN assignments USING (conversation_id)
           WHERE project = ? AND said IS NOT NULL AND (source NOT IN (?, ?, ?) OR collection = 'log')""",
        [project, COMMIT, CORRECTION, DOCUMENT],
    )
