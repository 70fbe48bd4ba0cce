"""What Dagster's UI shows of each asset: totals, and Markdown as text."""

from ...knowledge import ledger
from ...knowledge.store.snapshot import current_path
from ..context import Run
from ..publish.files import read_page

Figures = dict[str, int | float | str]

_PREVIEW_CHARACTERS = 6000


def turns(run: Run) -> Figures:
    return _rows(run, "conversations", "turns") | {"skipped in this run": run.report.skipped.total()}


def projects(run: Run) -> Figures:
    return {"projects": run.store.value("SELECT count(DISTINCT project) FROM assignments")}


def candidates(run: Run) -> Figures:
    spent = ledger.total(run.home)
    cost = {"cost of this run (USD)": round(spent - run.spent_before, 4), "cost in all (USD)": round(spent, 4)}
    return _rows(run, "candidates") | cost


def file_states(run: Run) -> Figures:
    return run.store.mapping(
        "SELECT 'files ' || replace(state, '_', ' '), count(*) FROM artefact_states WHERE state IS NOT NULL GROUP BY 1"
    )


def records(run: Run) -> Figures:
    by_status = run.store.mapping("SELECT status, count(*) FROM records GROUP BY 1 ORDER BY 1")
    return _rows(run, "records") | by_status | {"waiting for review": run.store.value("SELECT count(*) FROM pending")}


def search_index(run: Run) -> Figures:
    return {"texts": run.store.value("SELECT count(*) FROM search_documents")}


def snapshot(run: Run) -> Figures:
    path = current_path(run.home)
    return {"megabytes": round(path.stat().st_size / 1e6, 1)} if path else {}


def pages(run: Run) -> Figures:
    """With CURRENT.md of the project that changed last."""
    latest = run.store.column("SELECT project FROM records GROUP BY 1 ORDER BY max(as_of) DESC NULLS LAST, 1")
    folders = run.report.folders
    page = next(filter(None, (read_page(folders[name] / "CURRENT.md") for name in latest if name in folders)), None)
    return {"projects": len(folders), **({"preview": preview(page)} if page else {})}


def preview(page: str) -> str:
    """Without the marks that are meant for programs."""
    lines = [line for line in page.splitlines() if not line.startswith("<!--")]
    text = "\n".join(lines).strip()
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS].rpartition("\n")[0] + "\n\n…"


def _rows(run: Run, *tables: str) -> Figures:
    return {table: run.store.value(f"SELECT count(*) FROM {table}") for table in tables}
