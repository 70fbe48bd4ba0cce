"""`onrecord review`: confirm and correct records, one by one or by subcommand."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..options import HomeOption, ProjectOption, leading_home, open_home

if TYPE_CHECKING:
    from ...knowledge.corrections import Action, Correction
    from ...pipelines.review.files import Corrections

Id = Annotated[str, typer.Argument(metavar="ID", show_default=False, help="A record's id, or the start of it.")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...", show_default=False, help="Record ids, or their starts.")]
Text = Annotated[str, typer.Argument(metavar="TEXT", show_default=False)]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="A remark of yours, kept with the correction.")]
Why = Annotated[str | None, typer.Option(metavar="TEXT", help="The reason, kept as the record's rationale.")]
Only = Annotated[
    Literal["conflict", "backwards", "assumed", "pending", "unconfirmed"] | None,
    typer.Option(help="Only this part of the queue."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
AddedKind = Literal[
    "decision", "requirement", "preference", "open_question", "promise", "blocker", "legacy_fact", "data_source",
    "learning", "outcome",
]  # fmt: skip


def review(context: typer.Context, project: ProjectOption = None, only: Only = None, home: HomeOption = None) -> None:
    """Confirm or correct records. With no subcommand, goes through them one by one, most valuable first."""
    if context.invoked_subcommand is None:
        from ..reviewing import go_through

        go_through(open_home(home), project, only)
    elif project or only:
        raise typer.BadParameter("put it after the subcommand", param_hint="--project" if project else "--only")
    elif home:
        leading_home.set(home)


def list_queue(
    project: ProjectOption = None,
    only: Only = None,
    limit: Annotated[int, typer.Option(metavar="N", min=0, help="How many to list; 0 for all.")] = 20,
    json: Json = False,
    home: HomeOption = None,
) -> None:
    """List what waits for review."""
    from ..reviewing import print_queue

    print_queue(open_home(home), project, only, limit, json)


def show(id: Id, home: HomeOption = None) -> None:
    """Show one record with its quotes and links."""
    from ..reviewing import print_record

    print_record(open_home(home), id)


def accept(ids: Ids, note: Note = None, home: HomeOption = None) -> None:
    """The record is right. A proposal or the assistant's choice becomes yours."""
    _correct(home, "accept", ids, text=note)


def reject(ids: Ids, note: Note = None, home: HomeOption = None) -> None:
    """The record is wrong: it was never said or meant. It disappears."""
    _correct(home, "reject", ids, text=note)


def veto(ids: Ids, note: Note = None, home: HomeOption = None) -> None:
    """The record is right, but you turn the option down. It stays, as rejected."""
    _correct(home, "veto", ids, text=note)


def reword(id: Id, text: Text, home: HomeOption = None) -> None:
    """Give the record a better statement."""
    _correct(home, "reword", [id], text=text)


def close(ids: Ids, note: Note = None, home: HomeOption = None) -> None:
    """The question, promise or blocker is over."""
    _correct(home, "close", ids, text=note)


def answer(id: Id, text: Text, why: Why = None, home: HomeOption = None) -> None:
    """Close a question, and record your answer as a decision."""
    _correct(home, "answer", [id], text=text, why=why)


def restore(ids: Ids, note: Note = None, home: HomeOption = None) -> None:
    """A superseded, rejected or closed record still stands."""
    _correct(home, "restore", ids, text=note)


def reassign(id: Id, project: Annotated[str, typer.Argument(metavar="PROJECT")], home: HomeOption = None) -> None:
    """Move the record to another project."""
    _correct(home, "reassign", [id], to=project)


def supersede(
    id: Id,
    by: Annotated[str, typer.Option(metavar="ID", show_default=False, help="The record that holds in its place.")],
    note: Note = None,
    home: HomeOption = None,
) -> None:
    """Another record replaces this one. Settles a conflict."""
    _correct(home, "supersede", [id], other=by, text=note)


def unlink(id: Id, other: Annotated[str, typer.Argument(metavar="OTHER_ID")], home: HomeOption = None) -> None:
    """The two records have no bearing on each other. Lifts a conflict or a wrong link."""
    _correct(home, "unlink", [id], other=other)


def add(
    text: Text,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Needed if there is more than one.")] = None,
    kind: Annotated[AddedKind, typer.Option(metavar="NAME", help="Any kind of record but a script.")] = "decision",
    why: Why = None,
    home: HomeOption = None,
) -> None:
    """Record something that no extractor found."""
    from ...pipelines.review import actions

    _change(home, lambda book: [actions.add(book, project, text, kind, why)])


def log(project: ProjectOption = None, json: Json = False, home: HomeOption = None) -> None:
    """List the corrections, oldest first."""
    from ..reviewing import print_log

    print_log(open_home(home), project, json)


def undo(
    id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A correction's id or a record's. Default: the latest of all.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Take a correction back."""
    from ...pipelines.review import actions

    _change(home, lambda book: [actions.undo(book, id)], undone=True)


def _correct(home: Path | None, action: "Action", ids: Sequence[str], **details: Any) -> None:
    from ...pipelines.review import actions

    _change(home, lambda book: actions.correct(book, action, ids, **details))


def _change(home: Path | None, change: "Callable[[Corrections], list[Correction]]", undone: bool = False) -> None:
    from ..reviewing import change_and_report

    if not change_and_report(open_home(home), change, undone):
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    group = typer.Typer(invoke_without_command=True, rich_markup_mode=None)
    group.callback()(review)
    group.command("list")(list_queue)
    for command in (
        show,
        accept,
        reject,
        veto,
        reword,
        close,
        answer,
        restore,
        reassign,
        supersede,
        unlink,
        add,
        log,
        undo,
    ):
        group.command()(command)
    app.add_typer(group, name="review")
