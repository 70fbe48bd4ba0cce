"""The library's scripts as texts to run on a host, and why one may not be."""

from dataclasses import dataclass

from ...extractors.offline.scripts.calls import calls, remote_text
from ...extractors.offline.scripts.effects import effect_of
from ...knowledge.errors import UsageError
from ...knowledge.store import projects
from ...knowledge.store.database import Database
from ...knowledge.store.records import find_record, load_records
from ...knowledge.store.scripts import Script, load_scripts
from ...redaction.view import TAG
from ...text.decoding import with_lf


@dataclass(frozen=True)
class Entry:
    id: str | None  # its record's; none for a repeat, or one that ranks too low for SCRIPTS.md
    project: str
    script: Script

    @property
    def commands(self) -> list[str]:
        return [with_lf(step.command) for step in self.script.steps]

    @property
    def text(self) -> str:
        """What is run: of `ssh db1 uptime`, only `uptime`."""
        return "\n".join(remote_text(command) or command for command in self.commands)

    @property
    def refusal(self) -> str | None:
        """It is classed anew each time, since the stored class may be an earlier release's."""
        if any(map(TAG.search, self.commands)):
            return "it holds a redaction tag"
        if any(step.language != "bash" for step in self.script.steps):
            return "it is no script for a Unix shell"
        if any(effect_of(calls(text)) != "reads" for text in (*self.commands, self.text)):
            return "it is not classed read-only"
        if any(call.host for call in calls(self.text)):
            return "only a part of it runs through ssh, or it reaches several hosts"
        return None


def entries(database: Database) -> list[Entry]:
    """Returns every stored script, those on SCRIPTS.md first."""
    ids = {c.place: record.id for record in load_records(database, "kind = 'script'") for c in record.evidence}
    found = [
        Entry(ids.get(script.place), project, script)
        for project in projects.names(database)
        for script in load_scripts(database, project)
    ]
    return sorted(found, key=lambda entry: not (entry.id and entry.script.chosen))


def runnable(database: Database, id: str) -> Entry:
    """Returns the script with this id, or raises the reason why it cannot be approved."""
    record = find_record(database, id)
    entry = next((entry for entry in entries(database) if record and entry.id == record.id), None)
    if not entry:
        raise UsageError(f"No script has the id {id}. `onrecord collect HOST` lists those that can be approved.")
    if entry.refusal:
        raise UsageError(f"{id} cannot be approved or run: {entry.refusal}.")
    return entry
