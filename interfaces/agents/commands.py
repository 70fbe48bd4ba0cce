"""How an agent starts onrecord. A path of this machine is named only where the agent would not find it otherwise."""

import os
import re
import shlex
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from ...knowledge import programs
from ...knowledge.home import Home
from .table import Moment, Shell

_HOOK = re.compile(r"onrecord.* agents hook \w+ \w+", re.IGNORECASE)


@dataclass(frozen=True)
class Commands:
    program: str
    home: Path | None
    project: str | None

    @classmethod
    def here(cls, home: Home, project: str | None) -> "Commands":
        beside = programs.find("onrecord", [sysconfig.get_path("scripts")])
        # ONRECORD_HOME does not count, since clients start a server with few of the user's variables.
        usual = Home.find(user_data_path("onrecord", appauthor=False))
        program = "onrecord" if programs.is_installed("onrecord") or not beside else str(beside)
        return cls(program, None if home == usual else home.path, project)

    @property
    def are_local(self) -> bool:
        return self.program != "onrecord" or self.home is not None

    @property
    def server(self) -> dict[str, object]:
        return {"command": self.program, "args": ["mcp", *(["--home", str(self.home)] if self.home else [])]}

    @property
    def typed(self) -> str:
        """What stands for `onrecord` in a skill."""
        return shlex.join([Path(self.program).as_posix(), *self._home])

    def hook(self, agent: str, moment: Moment, shell: Shell) -> str:
        """It ends with status 0 even if onrecord is gone or too old, since any other may deny a tool or a prompt."""
        words = [Path(self.program).as_posix(), "agents", "hook", agent, moment, *self._home]
        words += ["--project", self.project] if self.project else []
        if shell == "powershell" or (shell == "native" and os.name == "nt"):
            line = " ".join(map(_for_powershell, words))
            # Where nothing needs quotes, cmd.exe can run this too: the hook ignores the last words.
            return ("& " if line.startswith("'") else "") + f"{line} ; exit 0"
        line = f"{shlex.join(words)} 2>/dev/null; exit 0"
        return line if shell == "sh" else f"sh -c {shlex.quote(line)}"  # as one command, whatever feeds it its input

    @property
    def _home(self) -> list[str]:
        return ["--home", self.home.as_posix()] if self.home else []


def is_hook(command: str) -> bool:
    return bool(_HOOK.search(command))


def _for_powershell(word: str) -> str:
    return word if re.fullmatch(r"[\w/:.-]+", word) else "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"
