"""Commands that failed in an agent's session, grouped by their error, and what was done that cleared it."""

from collections import defaultdict
from dataclasses import dataclass

from ...knowledge.store.database import Row
from ...text.errors import error_line, without_particulars
from ..retrieval import paths
from ..retrieval.catalog import Catalog
from .answers import Scope

_MOST_STEPS = 5
_SHORTEST = 20  # characters of an error that is known by its end


@dataclass(frozen=True, slots=True)
class Failure:
    project: str
    conversation_id: str
    session: str  # the same for a chat and its subagents
    position: int
    at: str | None
    command: str
    cwd: str | None
    error: str


def by_error(scope: Scope) -> dict[str, list[Failure]]:
    """Newest first."""
    grouped = scope.catalog.once("failures", lambda: _failures(scope.catalog))
    own = ((error, [f for f in failures if f.project in scope.projects]) for error, failures in grouped.items())
    return {error: failures for error, failures in own if failures}


def same_error(scope: Scope, error: str) -> list[Failure]:
    """A runner may have put its own name before the error, on either occasion."""
    known = by_error(scope)
    alike = (key for key in known if min(len(key), len(error)) >= _SHORTEST and _ends_alike(key, error))
    return known.get(error) or next((known[key] for key in alike), [])


def _ends_alike(one: str, other: str) -> bool:
    return one.endswith(f" {other}") or other.endswith(f" {one}")


def recurring(scope: Scope, limit: int) -> list[Row]:
    """Returns the errors that several sessions met, less the agent's own slips. The most frequent is first."""
    from ...extractors.offline.scripts.commands import CommandLine
    from ...extractors.offline.scripts.mishaps import is_slip

    repeated = (group for group in by_error(scope).values() if _sessions(group) > 1)
    real = ([f for f in group if not is_slip(CommandLine(f.command), f.error)] for group in repeated)
    groups = sorted((group for group in real if _sessions(group) > 1), key=_sessions, reverse=True)
    return [problem_row(scope, group) for group in groups[:limit]]


def problem_row(scope: Scope, failures: list[Failure]) -> Row:
    solution = next(filter(None, (_solution(scope, failure) for failure in failures[:10])), None)
    return {
        "problem": failures[0].error,
        "seen_in": _sessions(failures),
        "last_seen": failures[0].at,
        "conversation_id": failures[0].conversation_id,
        "solved_by": [solution] if solution else [],
    }


def _sessions(failures: list[Failure]) -> int:
    return len({failure.session for failure in failures})


def _failures(catalog: Catalog) -> dict[str, list[Failure]]:
    grouped = defaultdict(list)
    for row in catalog.database.rows("""
        SELECT project, conversation_id, coalesce(parent_id, id) AS session, position, "at", target AS command,
               a.cwd, output
        FROM activities a JOIN assignments USING (conversation_id) JOIN conversations ON id = conversation_id
        WHERE kind = 'command' AND outcome = 'error' AND output IS NOT NULL
        ORDER BY "at" DESC NULLS LAST, conversation_id, position DESC"""):
        if line := error_line(row.pop("output")):
            grouped[without_particulars(line)].append(Failure(**row, error=line))
    # A line that a passing run prints too, as a test of error handling does, is not why a command failed.
    for output in catalog.database.column("""
        SELECT DISTINCT output FROM activities WHERE kind = 'command' AND outcome = 'ok' AND output ILIKE '%error%'
        AND NOT regexp_matches(replace(target, '2>&1', ''), '[|;\n]') AND target IN (
            SELECT target FROM activities WHERE kind = 'command' AND outcome = 'error')"""):
        for line in filter(error_line, output.splitlines()):
            grouped.pop(without_particulars(line.strip()[:300]), None)
    return grouped


def _solution(scope: Scope, failure: Failure) -> Row | None:
    """The next try of the command passed in the same folder, and something was changed that can account for it."""
    from ...extractors.offline.scripts.commands import CommandLine
    from ...extractors.offline.scripts.mishaps import may_repair

    first, *later = scope.catalog.database.rows(
        """SELECT kind, target, outcome, output, a.cwd, a."at", turn,
                  (SELECT count(*) FROM turns u WHERE u.conversation_id = a.conversation_id
                   AND u.role = 'user' AND u.turn <= t.turn) AS prompts
           FROM activities a LEFT JOIN turns t ON t.conversation_id = a.conversation_id AND t.anchor = turn_anchor
           WHERE a.conversation_id = ? AND position >= ? ORDER BY position LIMIT 60""",
        [failure.conversation_id, failure.position],
    )
    attempt = CommandLine(failure.command).attempt
    commands = {n: CommandLine(step["target"]) for n, step in enumerate(later) if step["kind"] == "command"}
    again = next((n for n, command in commands.items() if command.attempt == attempt), None)
    if again is None or (retry := later[again])["outcome"] != "ok" or retry["cwd"] != failure.cwd:
        return None
    # Behind a pipe the exit status says nothing, and the error may be in what was cut off.
    if commands[again].masked and (retry["target"] != failure.command or error_line(retry["output"] or "")):
        return None
    done = {n: step for n, step in enumerate(later[:again]) if step["outcome"] not in ("error", "rejected")}
    edited = list(dict.fromkeys(s["target"] for s in done.values() if s["kind"] in ("write", "edit", "delete")))
    ran = list(dict.fromkeys(commands[n].text[:200] for n in done if n in commands and may_repair(commands[n])))
    if named := [path for path in edited if _name(path) in failure.error.casefold()]:
        edited = named
    elif retry["prompts"] != first["prompts"] or len(edited or ran) > _MOST_STEPS:
        return None  # the person stepped in, or so much was done that the cure cannot be told
    if not (edited or ran):
        return None  # it passed by itself
    return {
        "passed": retry["target"][:200],
        "after_editing": edited,
        "after_running": [] if edited else ran,
        "conversation_id": failure.conversation_id,
        "turn": retry["turn"],
        "at": retry["at"],
    }


def _name(path: str) -> str:
    return paths.normal(path).rpartition("/")[2].casefold()
