"""One project's pages as text. Light to import, since the MCP server serves them."""

from collections.abc import Mapping

from ..knowledge.store import artefacts
from ..knowledge.store.database import Database
from ..knowledge.store.records import load_records
from .artefacts import artefact_pages
from .current import current_page
from .page import Page
from .records import record_pages
from .scripts import script_pages


def render_project(database: Database, project: str, renamed: Mapping[str, str] | None = None) -> dict[str, str]:
    """File name to Markdown."""
    page = Page(project, renamed or {})
    records = load_records(database, "project = ?", [project])
    pages = (
        record_pages(records, page) | artefact_pages(database, project, page) | script_pages(database, project, page)
    )
    pending = database.value("SELECT count(*) FROM pending WHERE project = ?", [project])
    listed = [name for name in pages if "/" not in name]
    return {"CURRENT.md": current_page(records, page, listed, artefacts.lost_count(database, project), pending)} | pages
