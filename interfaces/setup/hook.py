"""`onrecord hook install`: a run after each commit, which git neither waits for nor hears from, and a guard before it.

A hook gets a block that names no path of this machine, so it may be shared. The block starts a launcher in the git
folder, and does nothing in a clone that has none.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...sources.git.program import GitError, ask_git
from ...sources.git.repositories import Repository
from ..cli import PYTHON_ARGUMENTS
from .files import TextFile, required_repository

_START, _END = "# >>> onrecord", "# <<< onrecord"
_SHEBANG = "#!/bin/sh\n"
_SHELL = re.compile(r"#!.*\b(?:sh|bash|dash|zsh|ksh)\b.*\n")


class _Hook(NamedTuple):
    name: str  # git's
    launcher: str
    purpose: str
    call: str  # a line of shell, with `{}` for the launcher's path

    @property
    def block(self) -> str:
        call = self.call.replace("{}", f'"$(git rev-parse --git-common-dir)/{self.launcher}"')
        return f"{_START}: {self.purpose}; `onrecord hook uninstall` removes this\n{call}\n{_END}\n"

    @property
    def kept(self) -> str:
        return f"{self.name}.before-onrecord"

    @property
    def chain(self) -> str:
        return f'exec "$(dirname "$0")/{self.kept}" "$@"\n'


_RUN = _Hook(
    "post-commit", "onrecord-hook", "reads the commit in the background", "(sh {} &) </dev/null >/dev/null 2>&1 || :"
)
_GUARD = _Hook("pre-commit", "onrecord-guard", "checks what is staged", "[ ! -f {} ] || sh {} </dev/null || exit 1")


def install(home: Home, path: Path) -> Iterator[str]:
    """Yields what it did, as sentences."""
    repository = required_repository(path)
    yield from _install(repository, _RUN, _launcher(home, repository))
    yield f"Each commit now starts an offline run in the background. {home.path / 'hook.log'} tells how the last went."


def install_guard(home: Home, path: Path, strict: bool) -> Iterator[str]:
    yield from _install(required_repository(path), _GUARD, _guard_launcher(home, strict))
    yield "A commit that undoes a decision " + (
        "is now stopped; `--no-verify` lets it by." if strict else "now gets a warning."
    )


def uninstall(path: Path) -> Iterator[str]:
    repository = required_repository(path)
    done = [sentence for kind in (_RUN, _GUARD) for sentence in _uninstall(repository, kind)]
    yield from done or ["The hook is not installed."]


def _install(repository: Repository, kind: _Hook, launcher: str) -> Iterator[str]:
    hook, by_husky = _hook_of(repository, kind.name)
    file = TextFile.read(hook)
    span = file.block(_START, _END)
    there = hook.exists() or hook.is_symlink()
    if there and not (by_husky or os.access(hook, os.X_OK)):
        raise OnrecordError(
            f"{hook} is switched off, as it is not executable. Make it so, or remove it, and try again."
        )
    opening = _SHELL.match(file.text)
    wrap = there and not span and not by_husky and (hook.is_symlink() or not opening)
    if wrap and os.path.lexists(hook.with_name(kind.kept)):
        raise OnrecordError(f"{hook.with_name(kind.kept)} is in the way. Move it, and try again.")
    changed = TextFile.read(repository.common_dir / kind.launcher).write(launcher)
    if wrap:
        hook.rename(hook.with_name(kind.kept))
        changed |= TextFile(hook, "").write(_SHEBANG + kind.block + kind.chain, executable=True)
        yield f"Your hook is now {kind.kept}, and still runs with each commit."
    elif there:
        # At the top, since the hook's own lines may end in `exit` or `exec`.
        start, end = span or (opening.end() if opening else 0,) * 2
        changed |= file.write(file.text[:start] + kind.block + file.text[end:])
    else:
        changed |= file.write(_SHEBANG + kind.block, executable=True)
    yield f"Installed in {hook}." if changed else f"{hook} has it already."


def _uninstall(repository: Repository, kind: _Hook) -> Iterator[str]:
    hook, _ = _hook_of(repository, kind.name)
    file, launcher = TextFile.read(hook), repository.common_dir / kind.launcher
    span = file.block(_START, _END)
    if not (span or launcher.exists()):
        return
    launcher.unlink(missing_ok=True)
    if span and not any(hook.is_relative_to(top) for top in (repository.root, repository.common_dir)):
        yield f"Switched off for this repository. The block stays in {hook}, which other repositories share."
        return
    rest = file.text[: span[0]] + file.text[span[1] :] if span else file.text
    if rest == _SHEBANG + kind.chain and os.path.lexists(hook.with_name(kind.kept)):
        hook.with_name(kind.kept).replace(hook)
    elif span and rest in (_SHEBANG, _SHEBANG + kind.chain):
        hook.unlink()
    else:
        file.write(rest)
    yield f"Removed from {hook}."


def _guard_launcher(home: Home, strict: bool) -> str:
    python = shlex.quote(Path(sys.executable).as_posix())
    arguments = shlex.join(["guard", "--staged", "--quiet", "--home", home.path.as_posix()])
    ending = "echo 'The commit was stopped. `git commit --no-verify` lets it by.' >&2; exit 1" if strict else "exit 0"
    return f"""\
# Written by `onrecord hook install --guard`. A guard that cannot run says nothing and stops nothing.
# A merge stages other people's work.
[ -f "$(git rev-parse --git-path MERGE_HEAD)" ] && exit 0
if [ -x {python} ]; then set -- {python} {shlex.join(PYTHON_ARGUMENTS)}; else set -- onrecord; fi
undone=$("$@" {arguments} 2>/dev/null)
[ -z "$undone" ] && exit 0
printf '%s\\n' "$undone" >&2
{ending}
"""


def _launcher(home: Home, repository: Repository) -> str:
    """Forward slashes, since git for Windows runs hooks in its own sh."""
    python = shlex.quote(Path(sys.executable).as_posix())
    arguments = shlex.join(["hook", "run", "--home", home.path.as_posix()])
    return f"""\
# Written by `onrecord hook install`. It runs in the background, and its output goes nowhere.
trap '' HUP
# A rebase makes many commits that may not last; the next ordinary one reads those that did.
for step in rebase-merge rebase-apply; do [ -d "$(git rev-parse --git-path $step)" ] && exit 0; done
unset $(git rev-parse --local-env-vars)
cd {shlex.quote(repository.main_root.as_posix())} 2>/dev/null
gently=$(command -v nice >/dev/null && echo nice)
[ -x {python} ] && exec $gently {python} {shlex.join(PYTHON_ARGUMENTS)} {arguments}
exec $gently onrecord {arguments}
"""


def _hook_of(repository: Repository, name: str) -> tuple[Path, bool]:
    """The file that git runs as this hook, and whether it is one that husky runs in git's place."""
    try:
        answer = ask_git(repository.root, "rev-parse", "--git-path", "hooks")
    except GitError as error:
        raise OnrecordError(f"Cannot find the hooks of {repository.root}: {error}.") from None
    folder = (repository.root / answer.rstrip("\r\n")).resolve()
    if folder.exists() and not folder.is_dir():
        raise OnrecordError("Hooks are switched off there by core.hooksPath, so none would run.")
    by_husky = folder.parts[-2:] == (".husky", "_")  # husky makes that folder anew with each install
    return (folder.parent if by_husky else folder) / name, by_husky
