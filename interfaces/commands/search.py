"""The queries: `search`, `show`, `brief`, `why` and `trace`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ...search.library import Library
from ...search.memory import Memory
from ...text.decoding import decode
from .. import listing
from ..console import print_json_lines
from ..options import open_home

Project = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Only this project: its name, owner/repo, remote URL, or a path such as `.`."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the answer as one JSON object.")]
Budget = Annotated[int, typer.Option(metavar="N", min=200, max=20000, help="The answer's size, as characters / 4.")]


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help='Words, an identifier, "as of Sept 20".')],
    turns: Annotated[bool, typer.Option("--turns", help="Search what was said, not the records.")] = False,
    project: Project = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=1000)] = 10,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines in the export's shape.")] = False,
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND", help="Only records of this kind. Repeatable.")
    ] = None,
    path: Annotated[
        str | None, typer.Option("--path", metavar="PATH", help="Only records about this file or folder.")
    ] = None,
    scope: Annotated[
        Literal["project", "global"] | None, typer.Option(help="global: only rules that go beyond one repository.")
    ] = None,
    include_superseded: Annotated[
        bool, typer.Option("--include-superseded", help="Also show records that were replaced.")
    ] = False,
    role: Annotated[Literal["user", "assistant"] | None, typer.Option(help="With --turns: only theirs.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Nothing from before this ISO date.")] = None,
    days: Annotated[int | None, typer.Option(metavar="N", min=1, max=365, help="Nothing older than N days.")] = None,
) -> None:
    if role and not turns:
        raise typer.BadParameter("--role goes with --turns")
    if turns and (kind or path or scope or include_superseded):
        raise typer.BadParameter("--kind, --path, --scope and --include-superseded are for records, not --turns")
    text = " ".join(query)
    options: dict[str, Any] = {"project": project, "limit": limit, "since": since, "days": days, "whole": json}
    with _memory() as memory:
        if turns:
            answer = memory.search_conversations(text, role=role, **options)
        else:
            options["kind"] = kind and [name for names in kind for name in names.split(",")]
            answer = memory.search(text, path=path, scope=scope, include_superseded=include_superseded, **options)
    if json:
        listing.tell(answer)
        print_json_lines(answer["results"])
    else:
        listing.show(answer, {"results": "", "passages": "From the conversations"}, query=text)
        if not (turns or answer["results"] or answer["passages"]) and "project" in answer:
            print("Add --turns to search the conversations themselves.", file=sys.stderr)


def show(
    conversation: Annotated[
        str, typer.Argument(metavar="ID", help="A conversation, commit or record, as it is cited.")
    ],
    turn: Annotated[int | None, typer.Argument(metavar="[TURN]", min=0, help="Leave out for a summary.")] = None,
    context: Annotated[int, typer.Option(metavar="N", min=0, max=20, help="Turns to add on each side.")] = 2,
    offset: Annotated[int, typer.Option(metavar="N", min=0, help="Start this far into a long turn.")] = 0,
    max_tokens: Budget = 5000,
    json: Json = False,
) -> None:
    with _memory() as memory:
        answer = memory.read_conversation(conversation, turn, context=context, offset=offset, max_tokens=max_tokens)
    _print(answer, json, results="First and last turn" if "records" in answer else "", records="Records")
    if "reason" in answer:
        raise typer.Exit(1)


def brief(
    project: Project = None,
    days: Annotated[int, typer.Option(metavar="N", min=1, max=365, help="How far back `lately` reaches.")] = 14,
    max_tokens: Budget = 3000,
    json: Json = False,
) -> None:
    with _memory(here=True) as memory:
        answer = memory.briefing(project, days=days, max_tokens=max_tokens)
    titles = {"holds": "What holds", "open": "Open", "changed": "Changed lately", "ruled_out": "Ruled out earlier"}
    _print(answer, json, **titles, recurring="Recurring problems")


def why(
    subject: Annotated[list[str], typer.Argument(metavar="SUBJECT", help="A record's id, a file, or a name.")],
    project: Project = None,
    max_tokens: Budget = 5000,
    json: Json = False,
) -> None:
    with _memory(here=True) as memory:
        answer = memory.history(" ".join(subject), project=project, max_tokens=max_tokens)
    _print(answer, json, results="Records, oldest first", commits="Commits", chats="Chats that changed it")


def trace(
    error: Annotated[list[str] | None, typer.Argument(metavar="[ERROR]", help="Default: standard input.")] = None,
    project: Project = None,
    max_tokens: Budget = 5000,
    json: Json = False,
) -> None:
    if not error and sys.stdin.isatty():
        raise typer.BadParameter("give the error, or pipe it in")
    text = " ".join(error) if error else decode(sys.stdin.buffer.read())
    with _memory(here=True) as memory:
        answer = memory.trace_error(text, project=project, max_tokens=max_tokens)
    titles = {"commits": "Last commits on its files", "results": "Related records", "fixes": "Earlier fixes"}
    _print(answer, json, **titles, failures="The same failure before", mentions="Mentioned in")


def _memory(*, here: bool = False) -> Memory:
    return Memory(Library(open_home()), started_in=Path.cwd().resolve() if here else None)


def _print(answer: dict[str, Any], json: bool, /, **titles: str) -> None:
    if json:
        print_json_lines([answer])
    else:
        listing.show(answer, titles)
