"""`onrecord review`: confirm and correct records, one by one or by subcommand."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal

import typer

from ...knowledge.corrections import Action, Correction
from ...knowledge.records import Record
from ...knowledge.store.corrections import stored_corrections
from ...knowledge.store.database import Database, Row
from ...knowledge.store.records import find_record
from ...knowledge.store.snapshot import read_snapshot
from ...pipelines import stages
from ...pipelines.review import actions
from ...pipelines.review.files import Corrections
from ...pipelines.review.queue import Group, Item
from ...pipelines.session import open_session
from ...text import echo
from ..choices import HARMS, short, summary
from ..console import Terminal, print_json_lines, say
from ..options import JsonOption, ProjectOption, open_home
from ..reviewing import card, go_through, waiting

Id = Annotated[str, typer.Argument(metavar="ID", show_default=False, help="A record's id, or the start of it.")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...", show_default=False, help="Record ids, or their starts.")]
Text = Annotated[str, typer.Argument(metavar="TEXT", show_default=False)]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="A remark of yours, kept with the correction.")]
Why = Annotated[str | None, typer.Option(metavar="TEXT", help="The reason, kept as the record's rationale.")]
Only = Annotated[Group | None, typer.Option(help="Only this part of the queue.")]
AddedKind = Literal[
    "decision", "requirement", "preference", "open_question", "promise", "blocker", "legacy_fact", "data_source",
    "learning", "outcome",
]  # fmt: skip

review = typer.Typer(invoke_without_command=True)


@review.callback()
def by_default(context: typer.Context, project: ProjectOption = None, only: Only = None) -> None:
    if context.invoked_subcommand is None:
        go_through(open_home(), project, only)
    elif project or only:
        raise typer.BadParameter("put it after the subcommand", param_hint="--project" if project else "--only")


@review.command("list")
def list_queue(
    project: ProjectOption = None,
    only: Only = None,
    limit: Annotated[int, typer.Option(metavar="N", min=0, help="How many to list; 0 for all.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """List what waits for review."""
    items = waiting(open_home(), project, only)
    shown = items[: limit or None]
    if as_json:
        print_json_lines(map(_row, shown))
        return
    for item in shown:
        record, harms = item.record, "".join(f" [{HARMS[harm]}]" for harm in item.harms)
        say(f"{record.id}  {item.reason:<11}  {short(record.project, 20)}: {short(record.statement)}{harms}")
        if item.other:
            relation = "with" if item.reason == "conflict" else "to"
            say(f"{item.other.id}    {relation:<9}  {short(item.other.statement)}")
    counts = ", ".join(f"{n:,} {reason}" for reason, n in Counter(item.reason for item in items).items())
    say(f"{len(shown):,} of {len(items):,} shown ({counts})." if items else "Nothing waits for review.")


@review.command()
def show(id: Id) -> None:
    """Show one record with its quotes and links."""
    with read_snapshot(open_home()) as snapshot:
        record = actions.look_up(snapshot, id)
        say(f"({echo.ANSWER})", *card(record, len(record.evidence)), *_links(snapshot, record))


@review.command()
def accept(ids: Ids, note: Note = None) -> None:
    """The record is right. A proposal or the assistant's choice becomes yours."""
    _correct("accept", ids, text=note)


@review.command()
def reject(ids: Ids, note: Note = None) -> None:
    """The record is wrong: it was never said or meant. It disappears."""
    _correct("reject", ids, text=note)


@review.command()
def veto(ids: Ids, note: Note = None) -> None:
    """The record is right, but you turn the option down. It stays, as rejected."""
    _correct("veto", ids, text=note)


@review.command()
def reword(id: Id, text: Text) -> None:
    """Give the record a better statement."""
    _correct("reword", [id], text=text)


@review.command()
def explain(id: Id, text: Text) -> None:
    """Give the record its reason, in the place of any that it has."""
    _correct("explain", [id], text=text)


@review.command()
def pin(ids: Ids, note: Note = None) -> None:
    """Always show the record on CURRENT.md, for as long as it holds or is open."""
    _correct("pin", ids, text=note)


@review.command()
def drop(ids: Ids, note: Note = None) -> None:
    """Keep the record off CURRENT.md. It stays on its own page."""
    _correct("drop", ids, text=note)


@review.command()
def merge(
    ids: Ids,
    into: Annotated[str, typer.Option(metavar="ID", show_default=False, help="The record whose id and wording stay.")],
) -> None:
    """The records say the same as another. Their quotes join it, and their ids lead to it."""
    _correct("merge", ids, other=into)


@review.command()
def close(ids: Ids, note: Note = None) -> None:
    """The question, promise or blocker is over."""
    _correct("close", ids, text=note)


@review.command()
def answer(id: Id, text: Text, why: Why = None) -> None:
    """Close a question, and record your answer as a decision."""
    _correct("answer", [id], text=text, why=why)


@review.command()
def restore(ids: Ids, note: Note = None) -> None:
    """A superseded, rejected or closed record still stands."""
    _correct("restore", ids, text=note)


@review.command()
def reassign(id: Id, project: Annotated[str, typer.Argument(metavar="PROJECT")]) -> None:
    """Move the record to another project."""
    _correct("reassign", [id], to=project)


@review.command()
def supersede(
    id: Id,
    by: Annotated[str, typer.Option(metavar="ID", show_default=False, help="The record that holds in its place.")],
    note: Note = None,
) -> None:
    """Another record replaces this one. Settles a conflict."""
    _correct("supersede", [id], other=by, text=note)


@review.command()
def unlink(id: Id, other: Annotated[str, typer.Argument(metavar="OTHER_ID")]) -> None:
    """The two records have no bearing on each other. Lifts a conflict or a wrong link."""
    _correct("unlink", [id], other=other)


@review.command()
def add(
    text: Text,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Needed if there is more than one.")] = None,
    kind: Annotated[AddedKind, typer.Option(metavar="NAME", help="Any kind of record but a script.")] = "decision",
    why: Why = None,
) -> None:
    """Record something that no extractor found."""
    _change(lambda book: [actions.add(book, project, text, kind, why)])


@review.command()
def log(project: ProjectOption = None, as_json: JsonOption = False) -> None:
    """List the corrections, oldest first."""
    with read_snapshot(open_home()) as snapshot:
        corrections = [entry.correction for entry in stored_corrections(snapshot) if project in (None, entry.project)]
    if as_json:
        print_json_lines(correction.model_dump(mode="json", exclude_none=True) for correction in corrections)
    else:
        say(*[f"{c.id}  {(c.at or 'undated')[:10]}  {summary(c)}" for c in corrections] or ["No corrections yet."])


@review.command()
def undo(
    id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A correction's id or a record's. Default: your latest.")
    ] = None,
) -> None:
    """Take a correction back."""
    _change(lambda book: [actions.undo(book, id)], undone=True)


@review.command()
def apply() -> None:
    """Bring records and pages up to date with the corrections files, reading no new input."""
    _change(lambda book: [])


def _correct(action: Action, ids: Sequence[str], **details: Any) -> None:
    _change(lambda book: actions.correct(book, action, ids, **details))


def _change(change: Callable[[Corrections], list[Correction]], undone: bool = False) -> None:
    """Files corrections and brings the pages up to date."""
    with open_session(open_home(), Terminal()) as session:
        for correction in change(stages.corrections(session)):
            say(f"{'Took back: ' if undone else ''}{summary(correction)}")
        stages.refresh(session)
    if session.progress.failed:
        raise typer.Exit(1)


def _links(database: Database, record: Record) -> Iterator[str]:
    links = [("superseded_by", record.superseded_by)] if record.superseded_by else []
    for type, target in [*links, *((link.type, link.target) for link in record.links)]:
        other = find_record(database, target)
        yield f"  {type.replace('_', ' ')} {target}" + (f": {short(other.statement)}" if other else "")


def _row(item: Item) -> Row:
    row = {"id": item.record.id, "reason": item.reason, "harms": item.harms, "other": item.other and item.other.id}
    return row | item.record.model_dump(mode="json")
