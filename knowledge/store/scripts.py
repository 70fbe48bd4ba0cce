"""The commands worth keeping. A `script` record cites the turn; what was run is kept here."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from .database import Database, Row
from .working import Store

Effect = Literal["reads", "writes", "unknown"]
# `ran`: it was run, and the log does not say how it ended. `rejected`: the user refused the call.
Outcome = Literal["ok", "error", "rejected", "ran", "proposed"]


@dataclass(frozen=True, slots=True)
class Step:
    command: str
    language: str
    effect: Effect
    outcome: Outcome
    host: str | None = None  # the other machine that it names
    purpose: str | None = None
    cwd: str | None = None
    output: str | None = None  # a few lines


@dataclass(frozen=True, slots=True)
class Script:
    """One command, or a sequence, as one conversation holds it."""

    conversation_id: str
    anchor: str  # with `passage`: what its record cites
    passage: int
    span: tuple[int, int]  # of the quote
    at: str | None
    fold: str
    program: str
    topic: str
    purpose: str
    worth: float
    steps: tuple[Step, ...]
    problem: str | None = None
    chosen: bool = False

    @property
    def place(self) -> tuple[str, str, int]:
        return self.conversation_id, self.anchor, self.passage

    @property
    def effect(self) -> Effect:
        return combined(step.effect for step in self.steps)

    @property
    def outcome(self) -> Outcome:
        return "ok" if self.problem else self.steps[-1].outcome

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(step.host for step in self.steps if step.host))


def combined(effects: Iterable[Effect]) -> Effect:
    """Only reads if there are parts, and each is known to."""
    found = set(effects)
    return "writes" if "writes" in found else "reads" if found == {"reads"} else "unknown"


def _row(script: Script) -> Row:
    row = asdict(script)
    return {**row, "span": list(script.span), "steps": json.dumps(row["steps"], ensure_ascii=False)}


def load_scripts(database: Database, project: str) -> list[Script]:
    """Every occurrence, oldest first."""
    rows = database.rows(
        """SELECT s.* FROM scripts s JOIN assignments USING (conversation_id) WHERE project = ?
           ORDER BY "at" NULLS LAST, conversation_id, anchor, passage, fold""",
        [project],
    )
    for row in rows:
        row.update(span=tuple(row["span"]), steps=tuple(Step(**step) for step in json.loads(row["steps"])))
    return [Script(**row) for row in rows]


def save_scripts(store: Store, conversation_ids: Sequence[str], scripts: Iterable[Script]) -> None:
    store.replace("scripts", "conversation_id", conversation_ids, list(map(_row, scripts)))


def memberships(database: Database) -> dict[str, str]:
    """Returns, for each project, a hash of its conversations that have scripts."""
    sql = """SELECT project, md5(string_agg(conversation_id, ' ' ORDER BY conversation_id)) FROM assignments
             WHERE conversation_id IN (SELECT conversation_id FROM scripts) GROUP BY 1 ORDER BY 2"""
    return database.mapping(sql)
