"""Checks the hooks and skills of the repository that the user is in. Hooks fail in silence, so nothing else would."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from ...knowledge.home import Home
from ...knowledge.programs import is_installed
from ..agents import entries, skills
from ..agents.table import AGENTS
from ..setup.files import TextFile, repository_at
from . import Finding

_FIRST_ARGUMENTS = ("agents", "hook", "guard", "-P")  # of onrecord, or of the Python that runs it
_LAUNCHERS = {"onrecord-hook": "`onrecord hook install`", "onrecord-guard": "`onrecord hook install --guard`"}


def check_hooks(home: Home, folder: Path) -> Iterator[Finding]:
    repository = repository_at(folder)
    root = repository.root if repository else folder
    found = [*_of_agents(home, root), *_skills(root)]
    for name, remedy in _LAUNCHERS.items() if repository else ():
        if repository and (launcher := repository.common_dir / name).is_file():
            found.append(_started(home, f"git's {name}", TextFile.read(launcher).text, remedy))
    yield from found or [Finding("note", "hooks", "None here. `onrecord agents install --hooks --skills` adds them.")]
    if (log := home.path / "hook.log").is_file():
        when, _, outcome = TextFile.read(log).text.partition("\n")[0].partition(" ")
        level = "fault" if outcome.startswith("failed") else "ok"
        yield Finding(level, "hooks", f"Their last run, at {when}: {outcome}. {log} has the rest.")


def _of_agents(home: Home, root: Path) -> Iterator[Finding]:
    for name, agent in AGENTS.items():
        file = TextFile.read(root / agent.hooks)
        if "onrecord" in file.text and (command := next(entries.hook_commands(file, agent), None)):
            remedy = f"`onrecord agents install --hooks --agent {name}`"
            finding = _started(home, f"{agent.title}'s hook", command, remedy)
            yield finding._replace(text=f"{finding.text} {agent.advice}".strip())


def _skills(root: Path) -> Iterator[Finding]:
    for place in dict.fromkeys(agent.skills for agent in AGENTS.values()):
        missing = [name for name in skills.NAMES if not skills.path_of(name, root / place).is_file()]
        if not missing:
            yield Finding("ok", "skills", f"All are in {place}.")
        elif len(missing) < len(skills.NAMES):
            yield Finding(
                "note", "skills", f"{place} lacks {', '.join(missing)}. Use `onrecord agents install --skills`."
            )


def _started(home: Home, what: str, script: str, remedy: str) -> Finding:
    """Looks for the program and the home that a script names, without running it."""
    words = _words(script)
    if not any(is_installed(word) for word, following in pairwise(words) if following in _FIRST_ARGUMENTS):
        return Finding("fault", "hooks", f"{what} starts a program that is not there. Renew it with {remedy}.")
    if (other := Home.find(dict(pairwise(words)).get("--home")).path).resolve() != home.path.resolve():
        return Finding("note", "hooks", f"{what} uses another home, {other}. {remedy} points it at this one.")
    return Finding("ok", "hooks", f"{what} is in place.")


def _words(script: str) -> list[str]:
    with suppress(ValueError):
        words = shlex.split(script, comments=True)
        return _words(words[2]) if words[:2] == ["sh", "-c"] and len(words) > 2 else words
    return []
