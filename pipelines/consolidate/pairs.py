"""Passes the pairs that consolidation is unsure of to a judge, and keeps its verdicts."""

from collections.abc import Iterable

from ...extractors.consolidation import Pair, Verdict
from ...extractors.consolidation.judges import Judge
from ...knowledge import registry
from ...knowledge.errors import describe
from ...knowledge.home import Home
from ...knowledge.store import consolidation
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ..progress import Counts, Progress
from ..review.files import Corrections
from .due import corrections_by_project, due_projects


def consolidate(home: Home, store: Store, redactor: Redactor, progress: Progress, with_judge: bool = True) -> Counts:
    """Brings corrections and records up to date, with the verdicts of the judge that the settings name."""
    counts = Corrections(home, store, redactor, progress).sync() + _update(home, store, redactor, progress)
    name = home.settings.judge if with_judge else None
    if name and (store.state("judge") != name or consolidation.not_nominated(store)):
        store.note("judge", "")  # until its verdicts are stored
        judge: Judge = registry.load("judges", name)()
        pairs = [pair for pair in unjudged_pairs(store) if pair.project not in home.settings.llm.exclude]
        try:
            said = zip(pairs, judge.judge(pairs), strict=True)
            verdicts = [Verdict(key=pair.key, relation=relation, judge=name) for pair, relation in said if relation]
        except Exception as error:
            progress.fail(f"The judge {name} failed ({describe(error)}); the next run asks it again.")
            return counts
        save_verdicts(store, verdicts)
        counts["pairs judged"] += len(verdicts)
        counts += _update(home, store, redactor, progress)
        unjudged_pairs(store)  # so that a rerun with nothing new asks nothing
        store.note("judge", name)
    return counts


def _update(home: Home, store: Store, redactor: Redactor, progress: Progress) -> Counts:
    if not (due := due_projects(home, store)):
        return Counts()
    from .records import update_records

    return update_records(home, store, redactor, progress, due)


def save_verdicts(store: Store, verdicts: Iterable[Verdict]) -> None:
    """Stores verdicts in place of any on the same pairs. They take effect at the next `consolidate`."""
    consolidation.save_verdicts(store, {verdict.key: verdict.model_dump() for verdict in verdicts})


def unjudged_pairs(store: Store) -> list[Pair]:
    """Returns the unsure pairs that have no verdict yet, best first."""
    if due := consolidation.not_nominated(store):
        from ...extractors.consolidation.project import unsure_pairs
        from ...models.embeddings.static import embed
        from .records import material

        corrections = corrections_by_project(store)
        rows = [
            {
                "key": pair.key,
                "project": project,
                "conversation_id": pair.later.evidence[0].conversation_id,
                "rank": rank,
                "body": pair.model_dump_json(),
            }
            for project in due
            for rank, pair in enumerate(unsure_pairs(material(store, project, corrections[project]), embed))
        ]
        consolidation.save_nominations(store, rows)
    return [Pair.model_validate_json(body) for body in consolidation.unjudged(store)]
