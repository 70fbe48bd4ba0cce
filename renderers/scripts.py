"""SCRIPTS.md and a page for each script. They are Markdown, so that nothing from a chat can be run by accident."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..knowledge.records import Citation, Record
from ..knowledge.store.scripts import Script, Step, load_scripts
from .markdown import Markdown
from .page import Project, Values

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

    @property
    def stem(self) -> str:
        words = re.findall(r"[a-z0-9]+", re.sub(r"\[\w+\]", "", self.script.purpose).lower())
        return f"{'-'.join(words[:6])[:48].strip('-') or 'script'}-{self.script.fold[:6]}"

    @property
    def title(self) -> str:
        """A person's own wording wins."""
        corrected = self.record.reviewed and not self.record.statement.startswith(self.script.purpose)
        return self.record.statement if corrected else self.script.purpose

    @property
    def chats(self) -> int:
        return len({script.conversation_id for script in self.repeats})

    @property
    def excerpt(self) -> str | None:
        """All of it or nothing: part of a command may do something else than the whole."""
        text = "\n".join(step.command for step in self.script.steps)
        return text if len(text) <= _SHOWN_CHARACTERS and text.count("\n") < _SHOWN_LINES else None


def load_index(project: Project) -> Iterator[Values]:
    if entries := _entries(project):
        sections = [(title, [e for e in entries if e.script.topic == topic]) for topic, title in _TOPICS.items()]
        yield {"sections": sections, "total": len(entries), "facts": _facts}


def load_each(project: Project) -> Iterator[Values]:
    return ({"stem": entry.stem, "entry": entry, "facts": _facts} for entry in _entries(project))


def _entries(project: Project) -> list[Entry]:
    scripts = load_scripts(project.database, project.name)
    repeats: dict[str, list[Script]] = defaultdict(list)
    for script in scripts:
        repeats[script.fold].append(script)
    chosen = {script.place: script for script in scripts if script.chosen}
    entries = [
        Entry(record, citation, script, repeats[script.fold])
        for record in project.records
        if record.kind == "script"
        for citation in record.evidence
        if (script := chosen.pop(citation.place, None))
    ]
    return sorted(entries, key=lambda entry: (-entry.script.worth, entry.stem))


def _facts(script: Script | Step) -> Markdown:
    return Markdown(f"{_EFFECTS[script.effect]} · {_OUTCOMES[script.outcome]}")
