"""`onrecord hook install`: a run after each commit, which git neither waits for nor hears from.

The hook gets a block that names no path of this machine, so it may be shared. The block starts a launcher in the git
folder, and does nothing in a clone that has none.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...sources.git.repositories import Repository
from .files import TextFile, required_repository

_START, _END = "# >>> onrecord", "# <<< onrecord"
_LAUNCHER = "onrecord-hook"
_BLOCK = f"""\
{_START}: reads the commit in the background; `onrecord hook uninstall` removes this
(sh "$(git rev-parse --git-common-dir)/{_LAUNCHER}" &) </dev/null >/dev/null 2>&1 || :
{_END}
"""
_SHEBANG = "#!/bin/sh\n"
_KEPT = "post-commit.before-onrecord"
_CHAIN = f'exec "$(dirname "$0")/{_KEPT}" "$@"\n'
_SHELL = re.compile(r"#!.*\b(?:sh|bash|dash|zsh|ksh)\b.*\n")
# Without -P, a file in the repository could stand in for a module.
_PYTHON = ("-P", "-c", "import sys; from onrecord.interfaces.cli import main; sys.exit(main())")


def install(home: Home, path: Path) -> Iterator[str]:
    """Yields what it did, as sentences."""
    repository = required_repository(path)
    hook, by_husky = _hook_of(repository)
    file = TextFile.read(hook)
    span = file.block(_START, _END)
    there = hook.exists() or hook.is_symlink()
    if there and not (by_husky or os.access(hook, os.X_OK)):
        raise OnrecordError(
            f"{hook} is switched off, as it is not executable. Make it so, or remove it, and try again."
        )
    opening = _SHELL.match(file.text)
    wrap = there and not span and not by_husky and (hook.is_symlink() or not opening)
    if wrap and os.path.lexists(hook.with_name(_KEPT)):
        raise OnrecordError(f"{hook.with_name(_KEPT)} is in the way. Move it, and try again.")
    launcher = TextFile.read(repository.common_dir / _LAUNCHER)
    changed = launcher.write(_launcher(home, repository))
    if wrap:
        hook.rename(hook.with_name(_KEPT))
        changed |= TextFile(hook, "").write(_SHEBANG + _BLOCK + _CHAIN, executable=True)
        yield f"Your hook is now {_KEPT}, and still runs after each commit."
    elif there:
        # At the top, since the hook's own lines may end in `exit` or `exec`.
        start, end = span or (opening.end() if opening else 0,) * 2
        changed |= file.write(file.text[:start] + _BLOCK + file.text[end:])
    else:
        changed |= file.write(_SHEBANG + _BLOCK, executable=True)
    yield f"Installed in {hook}." if changed else f"{hook} has it already."
    yield f"Each commit now starts an offline run in the background. {home.path / 'hook.log'} tells how the last went."


def uninstall(path: Path) -> Iterator[str]:
    repository = required_repository(path)
    hook, _ = _hook_of(repository)
    file, launcher = TextFile.read(hook), repository.common_dir / _LAUNCHER
    span = file.block(_START, _END)
    if not (span or launcher.exists()):
        yield "The hook is not installed."
        return
    launcher.unlink(missing_ok=True)
    if span and not any(hook.is_relative_to(top) for top in (repository.root, repository.common_dir)):
        yield f"Switched off for this repository. The block stays in {hook}, which other repositories share."
        return
    rest = file.text[: span[0]] + file.text[span[1] :] if span else file.text
    if rest == _SHEBANG + _CHAIN and os.path.lexists(hook.with_name(_KEPT)):
        hook.with_name(_KEPT).replace(hook)
    elif span and rest in (_SHEBANG, _SHEBANG + _CHAIN):
        hook.unlink()
    else:
        file.write(rest)
    yield f"Removed from {hook}."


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
[ -x {python} ] && exec $gently {python} {shlex.join(_PYTHON)} {arguments}
exec $gently onrecord {arguments}
"""


def _hook_of(repository: Repository) -> tuple[Path, bool]:
    """The file that git runs after a commit, and whether it is one that husky runs in git's place."""
    git = shutil.which("git")
    if git is None:
        raise OnrecordError("git is not installed, or not on PATH.")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}
    command = [git, "-C", str(repository.root), "rev-parse", "--git-path", "hooks"]
    answer = subprocess.run(command, env=environment, capture_output=True, check=False)
    if answer.returncode:
        raise OnrecordError(f"git cannot read {repository.root}. `git status` there shows why.")
    folder = (repository.root / answer.stdout.decode("utf-8", "surrogateescape").rstrip("\r\n")).resolve()
    if folder.exists() and not folder.is_dir():
        raise OnrecordError("Hooks are switched off there by core.hooksPath, so none would run.")
    by_husky = folder.parts[-2:] == (".husky", "_")  # husky makes that folder anew with each install
    return (folder.parent if by_husky else folder) / "post-commit", by_husky
