"""`onrecord agents`: wires a repository's coding agents to the record, and serves what they call."""

from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.corrections import NoteKind
from ..agents.table import AGENTS, Moment
from ..options import RepoArgument, open_home, project_name

File = Annotated[
    str | None, typer.Option("--file", metavar="NAME", help="The agents' file. Default: AGENTS.md and CLAUDE.md.")
]
Project = Annotated[
    str | None, typer.Option(metavar="NAME", callback=project_name, help="Default: the repository's project.")
]

agents = typer.Typer(no_args_is_help=True)


def _known(names: list[str] | None) -> list[str]:
    if unknown := [name for name in names or () if name not in AGENTS]:
        raise typer.BadParameter(f"{unknown[0]!r} is not one of {', '.join(AGENTS)}")
    return names or []


@agents.command()
def install(
    repo: RepoArgument = Path(),
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose records. Default: the repository's project.")
    ] = None,
    file: File = None,
    no_mcp: Annotated[bool, typer.Option("--no-mcp", help="Add no MCP server.")] = False,
    hooks: Annotated[
        bool, typer.Option("--hooks", help="Give context at the start, each prompt and each edit; run at the end.")
    ] = False,
    block: Annotated[
        bool, typer.Option("--block", help="As --hooks, and stop the first try of an edit that undoes a record.")
    ] = False,
    skills: Annotated[
        bool, typer.Option("--skills", help="Add skills to read the backlog, ask why, check, hand over and note.")
    ] = False,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", callback=_known, help=f"{', '.join(AGENTS)}; repeatable. Default: those found."),
    ] = None,
) -> None:
    """Point AGENTS.md or CLAUDE.md at CURRENT.md and add the MCP server; if asked, hooks and skills too."""
    from ..agents.install import Wanted, install

    wanted = Wanted(project, file, not no_mcp, agent or (), hooks or block, block, skills)
    print(*install(open_home(), repo, wanted), sep="\n")


@agents.command()
def uninstall(repo: RepoArgument = Path(), file: File = None) -> None:
    """Take all of it out again, for every agent."""
    from ..agents.install import uninstall

    print(*uninstall(repo, file), sep="\n")


@agents.command()
def note(
    text: Annotated[str, typer.Argument(metavar="TEXT", show_default=False)],
    kind: Annotated[NoteKind, typer.Option(metavar="NAME", help="decision or open_question.")] = "decision",
    why: Annotated[str | None, typer.Option(metavar="TEXT", help="The reason.")] = None,
    project: Project = None,
) -> None:
    """For agents: record a choice or a question as the assistant's, unconfirmed and open to veto."""
    from ...pipelines.session import open_session
    from ..agents.notes import note
    from ..agents.projects import project_for_note
    from ..console import Terminal, say

    home = open_home()
    name = project_for_note(home, Path.cwd().resolve(), project)
    with open_session(home, Terminal()) as session:
        for line in note(session, text, kind, why, name):
            say(line)
    if session.progress.failed:
        raise typer.Exit(1)


@agents.command()
def hook(
    agent: Annotated[str, typer.Argument(metavar="AGENT", show_default=False, help=f"{', '.join(AGENTS)}.")],
    moment: Annotated[Moment, typer.Argument(metavar="MOMENT", help="start, prompt, edit, check or end.")],
    project: Project = None,
) -> None:
    """What an agent's hook calls, with its JSON on standard input. On any error it prints nothing."""
    from ..agents.hook import main

    main([agent, moment, "--home", str(open_home().path), *(["--project", project] if project else [])])


@agents.command()
def run(
    repo: RepoArgument = Path(),
    transcript: Annotated[Path | None, typer.Option(metavar="FILE", help="The conversation's log.")] = None,
    project: Project = None,
) -> None:
    """What the end of a conversation starts: an offline run that reports to hook.log in the home."""
    from ..setup.hook_run import run_after_conversation

    run_after_conversation(open_home(), repo, transcript, project)
