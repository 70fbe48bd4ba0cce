"""SCRIPTS.md and a page for each script. They are Markdown, so that nothing from a chat can be run by accident."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..knowledge.records import Citation, Record
from ..knowledge.store.database import Database
from ..knowledge.store.records import load_records
from ..knowledge.store.scripts import Script, Step, load_scripts
from .markdown import Markdown
from .page import Page

NAME = "SCRIPTS.md"
_TOPICS = {
    "runbook": "Runbooks",
    "deploy": "Deploying and running services",
    "release": "Releasing",
    "database": "Databases",
    "host": "On other machines",
    "diagnosis": "Diagnosis",
    "setup": "Setting up",
    "task": "Project tasks",
}
_EFFECTS = {"reads": "Only reads", "writes": "**Writes**", "unknown": "**May write**"}
_OUTCOMES = {
    "ok": "succeeded",
    "error": "**failed**",
    "rejected": "**refused by the user**",
    "ran": "run, exit status unknown",
    "proposed": "not known to have been run",
}
_SHOWN_LINES, _SHOWN_CHARACTERS = 8, 500


@dataclass(frozen=True, slots=True)
class Entry:
    record: Record
    citation: Citation
    script: Script
    repeats: Sequence[Script]  # oldest first, the script itself among them
    name: str

    @property
    def title(self) -> str:
        """A person's own wording wins."""
        corrected = self.record.reviewed and not self.record.statement.startswith(self.script.purpose)
        return self.record.statement if corrected else self.script.purpose

    @property
    def facts(self) -> Markdown:
        return _facts(self.script)

    @property
    def chats(self) -> int:
        return len({script.conversation_id for script in self.repeats})

    @property
    def excerpt(self) -> str | None:
        """All of it or nothing: part of a command may do something else than the whole."""
        text = "\n".join(step.command for step in self.script.steps)
        return text if len(text) <= _SHOWN_CHARACTERS and text.count("\n") < _SHOWN_LINES else None


def script_pages(database: Database, project: str, page: Page) -> dict[str, str]:
    entries = _entries(database, project)
    if not entries:
        return {}
    sections = [
        (title, found) for topic, title in _TOPICS.items() if (found := [e for e in entries if e.script.topic == topic])
    ]
    pages = {NAME: page.render("scripts.md.jinja", sections=sections, total=len(entries))}
    for entry in entries:
        pages[entry.name] = page.render("script.md.jinja", entry=entry, facts=_facts)
    return pages


def _entries(database: Database, project: str) -> list[Entry]:
    scripts = load_scripts(database, project)
    repeats: dict[str, list[Script]] = defaultdict(list)
    for script in scripts:
        repeats[script.fold].append(script)
    chosen = {script.place: script for script in scripts if script.chosen}
    entries = [
        Entry(record, citation, script, repeats[script.fold], _file_name(script))
        for record in load_records(database, "project = ? AND kind = 'script'", [project])
        for citation in record.evidence
        if (script := chosen.pop(citation.place, None))
    ]
    return sorted(entries, key=lambda entry: (-entry.script.worth, entry.name))


def _file_name(script: Script) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"\[\w+\]", "", script.purpose).lower())
    return f"scripts/{'-'.join(words[:6])[:48].strip('-') or 'script'}-{script.fold[:6]}.md"


def _facts(script: Script | Step) -> Markdown:
    return Markdown(f"{_EFFECTS[script.effect]} · {_OUTCOMES[script.outcome]}")
