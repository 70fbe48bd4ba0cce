"""Commands that failed in an agent's session, grouped by their error, and what was done before they passed."""

import re
from collections import defaultdict
from dataclasses import dataclass

from ...knowledge.store.database import Row
from ..retrieval.catalog import Catalog
from .answers import Scope

# In order of how surely a line states the error itself.
_ERROR_LINES = (
    re.compile(r"^\W{0,4}(?:E +|Uncaught |Caused by: )?[\w.:]{0,80}\w(?:Error|Exception)\b[:(\s].*\w.*", re.MULTILINE),
    re.compile(r"(?im)^.{0,160}?\b(?:panic|fatal(?: error)?|error(?: ?\[?[A-Z]+\d+\]?)?): +\S+ \S.*"),
    re.compile(
        r"(?im)^.{0,160}?(?:\w(?:Error|Exception)\b|command not found|permission denied|not permitted|no such file"
        r"|connection refused|timed out|undefined:|cannot find|is locked|\bE(?:CONN[A-Z]+|NOENT|ACCES|ADDRINUSE)\b).*"
    ),
)
_NO_ERROR = re.compile(r"(?i)\W*(?:error: )?(?:exit (?:code|status)|process exited|raise |throw |at |except |catch )")
_FOLDERS = re.compile(r"[^\s'\"`(]*[/\\]")
_VARYING = re.compile(
    r"^\W*(?:E +|Uncaught |Caused by: )|\b[0-9a-f]{7,}\b|(?<!HTTP )(?<!status )\b\d+(?:m?s)?\b|\[[A-Z_]+_[0-9a-f]+\]"
)
_MOST_STEPS = 5


@dataclass(frozen=True, slots=True)
class Failure:
    project: str
    conversation_id: str
    position: int
    at: str | None
    command: str
    error: str


def error_line(text: str) -> str | None:
    for pattern in _ERROR_LINES:
        if lines := [line for line in pattern.findall(text) if not _NO_ERROR.match(line)]:
            # Python names the error last, after any that caused it; most other programs name it first.
            return lines[-1 if "Traceback (most recent" in text else 0].strip()[:300]
    return None


def without_particulars(line: str) -> str:
    """An error without the folders, numbers and hashes that differ each time that it happens."""
    return " ".join(_VARYING.sub("", _FOLDERS.sub("", line)).split())


def by_error(scope: Scope) -> dict[str, list[Failure]]:
    """Newest first."""
    grouped = scope.catalog.once("failures", lambda: _failures(scope.catalog))
    own = ((error, [f for f in failures if f.project in scope.projects]) for error, failures in grouped.items())
    return {error: failures for error, failures in own if failures}


def problem_row(scope: Scope, failures: list[Failure]) -> Row:
    solution = next(filter(None, (_solution(scope, failure) for failure in failures[:10])), None)
    return {
        "problem": failures[0].error,
        "seen_in": len({failure.conversation_id for failure in failures}),
        "last_seen": failures[0].at,
        "conversation_id": failures[0].conversation_id,
        "solved_by": [solution] if solution else [],
    }


def _failures(catalog: Catalog) -> dict[str, list[Failure]]:
    grouped = defaultdict(list)
    for *fields, output in catalog.database.tuples("""
        SELECT project, conversation_id, position, "at", target, output
        FROM activities JOIN assignments USING (conversation_id)
        WHERE kind = 'command' AND outcome = 'error' AND output IS NOT NULL
        ORDER BY "at" DESC NULLS LAST, conversation_id, position DESC"""):
        if line := error_line(output):
            grouped[without_particulars(line)].append(Failure(*fields, error=line))
    return grouped


def _solution(scope: Scope, failure: Failure) -> Row | None:
    """Only the very same command, passing later in the same chat, shows that the problem went away."""
    later = scope.catalog.database.rows(
        """SELECT kind, target, outcome, a."at", turn FROM activities a
           LEFT JOIN turns t ON t.conversation_id = a.conversation_id AND t.anchor = turn_anchor
           WHERE a.conversation_id = ? AND position > ? ORDER BY position LIMIT 60""",
        [failure.conversation_id, failure.position],
    )
    again = next((n for n, step in enumerate(later) if step["target"] == failure.command), None)
    if again is None or later[again]["outcome"] != "ok":
        return None
    steps = [step for step in later[:again] if step["outcome"] != "error" and step["outcome"] != "rejected"]
    edited = list(dict.fromkeys(step["target"] for step in steps if step["kind"] in ("write", "edit", "delete")))
    ran = list(dict.fromkeys(step["target"][:200] for step in steps if step["kind"] == "command"))
    return {
        "passed": failure.command[:200],
        "after_editing": edited[-_MOST_STEPS:],
        "after_running": [] if edited else ran[-_MOST_STEPS:],
        "conversation_id": failure.conversation_id,
        "turn": later[again]["turn"],
        "at": later[again]["at"],
    }
