"""`onrecord issues sync`: loose ends to a tracker, and answers back."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ...pipelines import stages
from ...pipelines.issues import sync as step
from ...pipelines.issues.sync import Synced
from ...pipelines.publish.actions import write_actions
from ...pipelines.session import open_session
from ...renderers.markdown import shorten
from ...renderers.page import count
from ..console import Terminal, printable
from ..options import ProjectOption, open_home

_UNCONFIRMED_SHOWN = 5
_REPLIES = {"answer": "answer", "veto": "veto", "accept": "approval"}

issues = typer.Typer(no_args_is_help=True)


@issues.command()
def sync(
    apply: Annotated[bool, typer.Option("--apply", help="File the issues and take in the replies.")] = False,
    project: ProjectOption = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most new issues for a project. Default: 5.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="File them as Markdown here, not on the configured tracker.")
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print each issue whole, as it is sent.")] = False,
) -> None:
    """File gaps, open questions and the assistant's own decisions, and take in answers. A dry run unless --apply."""
    with open_session(open_home(), Terminal()) as session:
        results = step.sync(session, step.Request(project, apply, limit, folder))
        for result in results:
            if result.tracker:
                print(printable("\n".join(result_lines(result, apply, show))), end="\n\n")
        if apply and any(result.replies for result in results):
            stages.refresh(session)
        if apply:
            write_actions(session.store, stages.reports(session))
    for note in session.progress.notes:
        print(printable(note))
    if not apply:
        print("This was a dry run, and nothing was changed. --show prints the issues whole, and --apply files them.")
    if session.progress.failed:
        raise typer.Exit(1)


def result_lines(result: Synced, applied: bool, whole: bool = False) -> Iterator[str]:
    yield f"{result.project} -> {result.tracker}"
    for heard in result.replies:
        statement = shorten(heard.record.statement, 70)
        what = f"the {_REPLIES[heard.reply.action]} on issue {heard.issue.number}"
        yield f"  {'took' if applied else 'would take'} {what}  {heard.record.id}  {statement}"
    for proposal, issue in result.filed:
        yield f"  {'filed' if issue else 'would file'}  {proposal.title}"
        if issue:
            yield f"         {issue.url}"
        if whole:
            yield f"\n{proposal.body}"
    if not (result.filed or result.replies):
        yield "  nothing new"
    if result.present:
        yield f"  {result.present:,} filed before"
    if result.over_limit:
        yield f"  {result.over_limit:,} more over the limit; sync again, or raise --limit"
    if result.unconfirmed:
        waiting = count(len(result.unconfirmed), "offline record waits", "offline records wait")
        yield f"  {waiting} for `onrecord review accept ID`:"
        for draft in result.unconfirmed[:_UNCONFIRMED_SHOWN]:
            yield f"    {draft.record.id}  {shorten(draft.summary, 100)}"
