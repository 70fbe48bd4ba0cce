"""`onrecord agents`: tells a repository's coding agents where the record is."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import RepoArgument, open_home
from ..setup import agents as install_agents

File = Annotated[
    str | None, typer.Option("--file", metavar="NAME", help="The agents' file. Default: AGENTS.md and CLAUDE.md.")
]

agents = typer.Typer(no_args_is_help=True)


@agents.command()
def install(
    repo: RepoArgument = Path(),
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose CURRENT.md. Default: the repository's project.")
    ] = None,
    file: File = None,
    no_mcp: Annotated[bool, typer.Option("--no-mcp", help="Leave .mcp.json alone.")] = False,
) -> None:
    """Point AGENTS.md or CLAUDE.md at CURRENT.md, and add the MCP server to .mcp.json."""
    print(*install_agents.install(open_home(), repo, project, file, not no_mcp), sep="\n")


@agents.command()
def uninstall(repo: RepoArgument = Path(), file: File = None) -> None:
    """Take both out again."""
    print(*install_agents.uninstall(repo, file), sep="\n")
