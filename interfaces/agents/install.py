"""`onrecord agents install` and `uninstall`. Both return what they did, as sentences."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...knowledge.errors import UsageError
from ...knowledge.home import Home
from ...knowledge.programs import is_installed
from ..setup.files import Changes, TextFile, repository_at
from . import entries, instructions, skills
from .commands import Commands
from .projects import current_page
from .table import AGENTS

_OFFER = (
    "Add --hooks to have agents told what bears on each prompt and edit, and --skills to teach them to read the "
    "backlog, ask, check and note. "
    f"Both serve the agents found here, or those named with --agent: {', '.join(AGENTS)}."
)


@dataclass(frozen=True)
class Wanted:
    project: str | None = None
    file: str | None = None
    mcp: bool = True
    agents: Sequence[str] = ()
    hooks: bool = False
    block: bool = False
    skills: bool = False


def install(home: Home, path: Path, wanted: Wanted) -> list[str]:
    root = _root(path)
    project, page = current_page(home, root, wanted.project)
    shown = page.relative_to(root) if page.is_relative_to(root) else page
    changes, commands, notes = Changes(root), Commands.here(home, wanted.project), []
    for target in instructions.targets(root, wanted.file):
        changes.change(target, partial(instructions.with_block, page=shown))
    names = list(dict.fromkeys(wanted.agents)) or (_found(root) if wanted.hooks or wanted.skills else [])
    for name in (names or ["claude"]) if wanted.mcp else ():
        file = changes.change(root / AGENTS[name].servers, partial(entries.with_server, server=commands.server))
        if entries.server_in(file) != commands.server:
            notes.append(f"The `onrecord` entry in {file.path} is not the usual one, {json.dumps(commands.server)}.")
    for name in names if wanted.hooks else ():
        hooks = partial(entries.with_hooks, name=name, commands=commands, block=wanted.block)
        changes.change(root / AGENTS[name].hooks, hooks)
        notes.append(AGENTS[name].advice)
    for name in names if wanted.skills else ():
        for skill in skills.NAMES:
            text = skills.text_of(skill, commands.typed)
            changes.change(skills.path_of(skill, root / AGENTS[name].skills), partial(_unless_edited, text=text))
    said = [f"{'Wrote' if changed else 'Left as it is:'} {file}" for file, changed in changes.write().items()]
    if wanted.skills:
        notes.append('To have your agent read past chats as a model would, tell it: "read the onrecord backlog".')
    if commands.are_local and (wanted.hooks or wanted.skills):
        notes.append("These files name paths of this machine, so look before you commit them.")
    if not page.exists():
        notes.append(f"{page} is not there yet: `onrecord run .` in the repository writes it.")
    elif shown.is_absolute():
        notes.append(f"The pages lie outside the repository. To share them, set `repo` and `out` for {project}.")
    return [*said, *filter(None, dict.fromkeys(notes)), *([] if wanted.hooks or wanted.skills else [_OFFER])]


def uninstall(path: Path, name: str | None = None) -> list[str]:
    root = _root(path)
    changes = Changes(root)
    for file, remove in _removals(root, name):
        # A file that never was onrecord's business may be as broken as it likes.
        if file.is_file() and "onrecord" in TextFile.read(file).text:
            changes.change(file, remove)
    said = [f"Removed from {file}" for file, changed in changes.write().items() if changed]
    return said or ["Nothing of onrecord's is installed there."]


def _removals(root: Path, name: str | None) -> Iterator[tuple[Path, Callable[[TextFile], str]]]:
    yield from ((root / file, instructions.without_block) for file in ([name] if name else instructions.FILES))
    for agent in AGENTS.values():
        yield root / agent.servers, entries.without_server
        yield root / agent.hooks, partial(entries.without_hooks, agent=agent)
        for skill in skills.NAMES:
            yield skills.path_of(skill, root / agent.skills), partial(_unless_edited, text="")


def _unless_edited(file: TextFile, text: str) -> str:
    """A skill without onrecord's mark is the user's."""
    return file.text if file.text and skills.MARK not in file.text else file.lines(text)


def _found(root: Path) -> list[str]:
    """Returns the agents that the repository shows signs of, or that are on PATH."""
    names = [
        name
        for name, agent in AGENTS.items()
        if any((root / sign).exists() for sign in agent.signs) or is_installed(agent.program)
    ]
    if not names:
        raise UsageError(f"No agent was found here. Name yours with --agent: {', '.join(AGENTS)}.")
    return names


def _root(path: Path) -> Path:
    repository = repository_at(path)
    return repository.root if repository else path.resolve()
