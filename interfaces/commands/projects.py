"""`onrecord projects`: which conversation is in which project, and why."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import Annotated

import typer

from ...knowledge.conversation import COMMIT, DOCUMENT, UNASSIGNED
from ...knowledge.store.conversations import stored_ids
from ...knowledge.store.snapshot import read_snapshot
from ...search.questions import filing
from ...search.questions.filing import conversations_of, list_projects
from ..console import Terminal, print_json_lines, printable
from ..options import JsonOption, open_home

_COUNTS = ("chats", "inferred", "commits", "documents")

projects = typer.Typer(invoke_without_command=True)


@projects.callback()
def by_default(context: typer.Context, as_json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_(as_json)


@projects.command("list")
def list_(as_json: JsonOption = False) -> None:
    """List the projects, with what each holds. This is the default."""
    with read_snapshot(open_home()) as snapshot:
        rows = list_projects(snapshot)
    if as_json:
        print_json_lines(rows)
        return
    width = max(len(name) for name in ("project", *(row["project"] for row in rows)))
    print(f"{'project':<{width}}", *(f"{name:>10}" for name in _COUNTS), " latest")
    for row in rows:
        counts = (f"{row[name]:>10,}" for name in _COUNTS)
        print(printable(f"{row['project']:<{width}}"), *counts, "", (row["latest"] or "")[:10])


@projects.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A project, or `unassigned`.")],
    as_json: JsonOption = False,
) -> None:
    """List a project's chats, each with the reason why it is there."""
    with read_snapshot(open_home()) as snapshot:
        rows = conversations_of(snapshot, name)
        short = _short_ids(stored_ids(snapshot))
    if as_json:
        print_json_lines(rows)
        return
    nouns = {COMMIT: "commit", DOCUMENT: "document"}
    for row in rows:
        if row["source"] not in nouns:
            collection = f" (ChatGPT project {row['collection']})" if (row["collection"] or "")[:4] == "g-p-" else ""
            print(printable(f"{short[row['conversation_id']]}  {(row['at'] or 'undated')[:10]}  {row['title']}"))
            print(printable(f"    {row['reason']}{collection}"))
    for (noun, reason), n in Counter((nouns[r["source"]], r["reason"]) for r in rows if r["source"] in nouns).items():
        print(printable(f"{n:,} {noun}{'s' * (n > 1)}\n    {reason}"))
    if not rows:
        print("Every conversation has a project.")
    elif rows[0]["project"] == UNASSIGNED:
        print("\nFile one with `onrecord projects move ID PROJECT`, or many with a rule in onrecord.toml.")


@projects.command()
def move(
    conversation: Annotated[
        str, typer.Argument(metavar="CONVERSATION", help="Its id, the start of its id, or its whole title.")
    ],
    project: Annotated[
        str | None, typer.Argument(metavar="[PROJECT]", show_default=False, help="A new name makes a new project.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back an earlier move.")] = False,
) -> None:
    """Put a conversation in a project for good, whatever a rule or a later --project says."""
    from ...pipelines import stages  # slow, and only this subcommand writes
    from ...pipelines.review import moves
    from ...pipelines.session import open_session

    name = " ".join((project or "").split()) or None
    if undo == bool(name):
        raise typer.BadParameter("give either a PROJECT or --undo")
    place = open_home()
    with read_snapshot(place) as snapshot:
        id = filing.find_conversation(snapshot, conversation)
    with open_session(place, Terminal()) as session:
        moves.move(place, session.store, session.progress, id, name)
        stages.refresh(session)
        if now := filing.placement_of(session.store, id):
            print(printable(f'"{now["title"]}" is now in {now["project"]}: {now["reason"]}.'))
    if session.progress.failed:
        raise typer.Exit(1)


def _short_ids(ids: Sequence[str]) -> dict[str, str]:
    """The shortest start of each of these sorted ids, of eight characters or more, that no other has."""
    shared = [0, *(len(commonprefix(pair)) for pair in pairwise(ids)), 0]  # noqa: RUF071 - ids are not paths
    return {id: id[: max(7, *shared[n : n + 2]) + 1] for n, id in enumerate(ids)}
