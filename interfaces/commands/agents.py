"""`onrecord agents`: tells a repository's coding agents where the record is."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import HomeOption, open_home
from .hook import Repo

File = Annotated[
    str | None, typer.Option("--file", metavar="NAME", help="The agents' file. Default: AGENTS.md and CLAUDE.md.")
]


def install(
    repo: Repo = Path(),
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose CURRENT.md. Default: the repository's project.")
    ] = None,
    file: File = None,
    no_mcp: Annotated[bool, typer.Option("--no-mcp", help="Leave .mcp.json alone.")] = False,
    home: HomeOption = None,
) -> None:
    """Point AGENTS.md or CLAUDE.md at CURRENT.md, and add the MCP server to .mcp.json."""
    from ..setup import agents as install_agents

    print(*install_agents.install(open_home(home), repo, project, file, not no_mcp), sep="\n")


def uninstall(repo: Repo = Path(), file: File = None, home: HomeOption = None) -> None:
    """Take both out again."""
    from ..setup import agents as install_agents

    print(*install_agents.uninstall(repo, file), sep="\n")


def register(app: typer.Typer) -> None:
    agents = typer.Typer(no_args_is_help=True, help="Tell coding agents where the record is.", rich_markup_mode=None)
    agents.command()(install)
    agents.command()(uninstall)
    app.add_typer(agents, name="agents")
