"""The table of a project's pages. Light to import, since the MCP server serves them."""

from collections.abc import Mapping
from typing import NamedTuple

from ..knowledge.records import Record
from ..knowledge.store.database import Database
from ..knowledge.store.records import records_of
from . import artefacts, current, records, scripts
from .entries import PAGE_OF
from .page import Page, Project, Renderer

PAGES = (
    *(Page(name, "records.md.jinja", listing.load) for name, listing in records.LISTINGS.items()),
    Page("LOST-ARTEFACTS.md", "artefacts.md.jinja", artefacts.load),
    Page("SCRIPTS.md", "scripts.md.jinja", scripts.load_index),
    Page("scripts/*.md", "script.md.jinja", scripts.load_each),
    Page("CURRENT.md", current.TEMPLATE, current.load),  # last, since it links to the others
)
PAGE_FILES = tuple(page.name for page in PAGES)


def render_project(database: Database, name: str, renamed: Mapping[str, str] | None = None) -> dict[str, str]:
    """Returns each page's Markdown by its file name, CURRENT.md first."""
    project = Project(name, database, records_of(database, name), Renderer(name, renamed or {}))
    for page in PAGES:
        for values in page.load(project):
            file = page.name.replace("*", values.get("stem", ""))
            project.pages[file] = project.renderer.render(page.template, **values)
    return {"CURRENT.md": project.pages["CURRENT.md"]} | project.pages


class CurrentPage(NamedTuple):
    ids: list[str]  # of the records that it shows
    text: str


def current_page(database: Database, name: str, own: list[Record]) -> CurrentPage:
    """Returns CURRENT.md alone. Its links to the other pages take room, but their text is not made."""
    project = Project(name, database, own, Renderer(name))
    used = {PAGE_OF[record.kind] for record in own}
    for page in PAGES[:-1]:
        listing = records.LISTINGS.get(page.name)
        if "*" not in page.name and ((listing.always or page.name in used) if listing else any(page.load(project))):
            project.pages[page.name] = ""
    values = next(current.load(project))
    return CurrentPage(values["shown"], project.renderer.render(current.TEMPLATE, **values))
