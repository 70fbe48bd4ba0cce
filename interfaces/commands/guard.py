"""`onrecord guard`: the decisions that a change touches or undoes."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge import registry
from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.guarded import GUARD_FILE
from ...search.guard import wording
from ...search.guard.findings import Finding, findings
from ...search.guard.reading import BEYOND, read_change
from ...search.guard.records import from_home, from_pages
from ...text.echo import ANSWER
from ..console import Terminal, print_json_lines, printable, say
from ..options import JsonOption, ProjectOption, one_of, open_home
from ..setup.files import required_repository

_TOUCHED = 5  # records that are listed at that level, except in JSON


class Annotations(StrEnum):
    github = "github"
    gitlab = "gitlab"


def guard(
    repo: Annotated[
        Path, typer.Option(metavar="DIR", show_default=False, help="Default: the one you are in.")
    ] = Path(),
    project: ProjectOption = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check what is staged, not the work tree.")] = False,
    base: Annotated[str | None, typer.Option(metavar="REF", help="Check all since the branch left REF.")] = None,
    as_json: JsonOption = False,
    annotate: Annotated[
        Annotations | None, typer.Option(help="Print GitHub's workflow commands, or GitLab's Code Quality report.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if a record is undone.")] = False,
    quiet: Annotated[
        bool, typer.Option("--quiet", help="For hooks: print only what is undone, and pass if the check cannot run.")
    ] = False,
    judge: Annotated[
        str,
        typer.Option(
            metavar="PROVIDER",
            callback=one_of(lambda: ["offline", *registry.names("providers")]),
            help="offline, or a provider, which is sent the records found and the redacted lines near them.",
        ),
    ] = "offline",
    budget: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="The most that may be spent on the model.")
    ] = None,
) -> None:
    if staged and base is not None:
        raise UsageError("Give --staged or --base, not both.")
    if as_json and annotate:
        raise UsageError("Give --json or --annotate, not both.")
    try:
        found, notes = _check(repo, project, staged, base)
        if judge != "offline" and found:
            found = _judged(found, judge, budget, notes, quiet)
    except Exception:
        if not quiet:
            raise
        found, notes = [], []
    found = [finding for finding in found if finding.level == "undoes" or (finding.shown and not quiet)]
    if as_json:
        print_json_lines(map(wording.row, found))
    elif annotate is Annotations.github:
        say(*(wording.workflow_command(finding, strict) for finding in _listed(found)))
    elif annotate is Annotations.gitlab:
        print(json.dumps([*map(wording.code_quality, _listed(found))], indent=1))
    elif found or not quiet:
        say(*_report(found))
    for note in () if quiet else notes:
        print(printable(note), file=sys.stderr)
    if strict and any(finding.fails for finding in found):
        raise typer.Exit(1)


def _check(repo: Path, project: str | None, staged: bool, base: str | None) -> tuple[list[Finding], list[str]]:
    """Returns the findings, and a sentence on the files that were not read."""
    home, repository = open_home(), required_repository(repo)
    change = read_change(repository, staged, base)
    records = from_home(home, repository, project, change.commits)
    if records is None:
        records = from_pages(repository, change.base, project, change.commits)
    if records is None:
        whose = f"a project named {project}" if project else str(repository.root)
        raise OnrecordError(
            f"{home.path} has no records of {whose}, and the repository has no {GUARD_FILE} with any. "
            "Start with `onrecord run PATH`, or give --project."
        )
    found = findings(repository, change.base, change.files, records, complete=BEYOND not in change.unread)
    found = [replace(finding, meant=finding.record.id in change.meant) for finding in found]
    unread = ", ".join(f"{number:,} {why}" for why, number in change.unread.items())
    return found, [f"Files not checked: {unread}."] * bool(unread)


def _judged(found: list[Finding], provider: str, budget: float | None, notes: list[str], quiet: bool) -> list[Finding]:
    from ...pipelines.guard import Judge
    from ...pipelines.progress import Progress

    progress = Progress(None if quiet else Terminal(), notes=notes)
    return Judge(open_home(), progress, provider, budget).judge(found)


def _listed(found: Sequence[Finding]) -> Sequence[Finding]:
    return found[: sum(finding.level == "undoes" for finding in found) + _TOUCHED]


def _report(found: Sequence[Finding]) -> Iterator[str]:
    undone = sum(finding.level == "undoes" for finding in found)
    if not found:
        yield "The change bears on no record."
        return
    yield f"Records that the change undoes: {undone}; that it only touches: {len(found) - undone} ({ANSWER})"
    for finding in _listed(found):
        yield f"\n{finding.level}  {' '.join(finding.path.splitlines())}:{finding.line}"
        yield from (f"  {line}" for line in wording.lines(finding))
    if len(found) > undone + _TOUCHED:
        yield f"\n{len(found) - undone - _TOUCHED} more are touched; --json lists them."
    if any(finding.fails for finding in found):
        yield "\nIf that is meant, put a line `Undoes: ID` in the commit's message, and the record will say so."
