"""What Dagster's UI shows of each asset beside its counts: totals, and Markdown as text."""

from datetime import UTC, datetime

from ...knowledge import ledger
from ...knowledge.store.snapshot import current_path
from ...search.questions import overview
from ..publish.files import project_folders, read_page
from ..session import Session

Figures = dict[str, int | float | str]

_PREVIEW_CHARACTERS = 6000


def figures(stage: str, session: Session, spent_before: float) -> Figures:
    home, store = session.home, session.store
    totals: Figures = overview.stage_totals(store, stage)
    match stage:
        case "turns":
            totals["skipped in this run"] = session.progress.skipped.total()
        case "candidates":
            spent = ledger.total(home)
            totals |= {"cost of this run (USD)": round(spent - spent_before, 4), "cost in all (USD)": round(spent, 4)}
        case "snapshot" if path := current_path(home):
            totals["megabytes"] = round(path.stat().st_size / 1e6, 1)
        case "pages":
            folders = project_folders(home)
            latest = (folders[name] for name in overview.latest_first(store) if name in folders)
            page = next(filter(None, (read_page(folder / "CURRENT.md") for folder in latest)), None)
            totals |= {"projects": len(folders), **({"preview": _preview(page)} if page else {})}
        case "gaps":  # chat exports are made by hand, and this is how a forgotten one shows
            for source, at in overview.latest_chats(store).items():
                totals[f"days since the latest {source} chat"] = (datetime.now(UTC) - datetime.fromisoformat(at)).days
        case "issues":
            off = "Off. `file_issues = true` under `[nightly]` in onrecord.toml turns it on."
            totals["filing"] = "On." if home.settings.nightly.file_issues else off
    return totals


def _preview(page: str) -> str:
    """Without the marks that are meant for programs."""
    text = "\n".join(line for line in page.splitlines() if not line.startswith("<!--")).strip()
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS].rpartition("\n")[0] + "\n\n…"
