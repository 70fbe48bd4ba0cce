"""Rewrites a command's paths so that they serve a teammate: relative to the project, or else to the home folder."""

import re
from dataclasses import dataclass

from .calls import calls

_HOME = re.compile(r"(?i)(?:[a-z]:|(?:/mnt)?/[a-z])?[\\/](?:users|home)[\\/][^\\/\s'\"]+")
# With no folder to go by, /home/deploy may be on a server, whereas these are a person's own machine.
_PERSONAL = r"(?:[A-Za-z]:|(?:/mnt)?/[a-z])?[\\/]Users[\\/](?!Shared|Public)[^\\/\s'\"`]+"
_START, _END = r"(?<![\w.~$/\\:\]-])", r"(?![^\\/\s'\"`;&|),:])"
_MOVES = re.compile(r"(?i)(?:^|[\s;&|(])(?:cd|pushd|set-location)\s")
_QUOTES = re.compile(r"""\\.|'[^']*'?|"(?:\\.|[^"\\])*"?""", re.DOTALL)


@dataclass(frozen=True)
class Places:
    project: str | None  # the folder that the log was held in

    def command(self, text: str, cwd: str | None, language: str) -> str:
        """Paths in a command that reaches another machine stay, since they may be that machine's."""
        if language in ("sql", "bat") or any(call.host for call in calls(text)):
            return text
        if (top := self._top) and self.folder(cwd) is None:
            text = re.sub(rf"(?i)^(?:cd|set-location) +(['\"]?){top}[\\/]?\1 *(?:&&|;|\n)\s*", "", text)
            opening = re.match(rf"(?i)(?:cd|set-location) +['\"]?({top}[\\/])(?=\w)", text)
            if opening:
                text = text[: opening.start(1)] + text[opening.end(1) :]
            elif not _MOVES.search(text):
                text = self._relative(re.sub(rf"(?<=git) -C (['\"]?){top}[\\/]?\1(?= )", "", text))
        return re.sub(self._home, lambda found: _home_at(text, found.start(), language), text)

    def folder(self, cwd: str | None) -> str | None:
        """Returns None for the project's own folder."""
        shown = self.prose(cwd).removeprefix("./").removeprefix(".\\") if cwd else "."
        return None if shown.rstrip("\\/") in ("", ".") else shown

    def prose(self, text: str) -> str:
        return re.sub(self._home, "~", self._relative(text))

    def _relative(self, text: str) -> str:
        if not (top := self._top):
            return text
        # A program in the project's own folder needs its `./`.
        text = re.sub(rf"(?:^|(?<=&& )|(?<=; )|(?<=\| )){top}(?=[\\/][^\\/\s]+(?:\s|$))", ".", text)
        return re.sub(rf"{_START}{top}(?:([\\/])(?=[\w.])|{_END})", lambda found: "" if found[1] else ".", text)

    @property
    def _top(self) -> str | None:
        own = self.project and self.project.strip("\\/") and not _HOME.fullmatch(self.project.rstrip("\\/"))
        return _spellings(self.project or "") if own else None

    @property
    def _home(self) -> str:
        own = _HOME.match(self.project or "")
        return rf"{_START}(?:{f'{_spellings(own[0])}|' if own else ''}{_PERSONAL}){_END}"


def _spellings(folder: str) -> str:
    """A pattern for a folder with either slash, and with its drive as Git Bash writes it too."""
    first, *rest = re.split(r"[\\/]+", folder.rstrip("\\/"))
    drive = rf"(?i:{first}|(?:/mnt)?/{first[0]})" if re.fullmatch("[A-Za-z]:", first) else re.escape(first)
    return r"[\\/]+".join([drive, *map(re.escape, rest)])


def _home_at(text: str, position: int, language: str) -> str:
    """A shell expands `~` only at the start of a bare word, and nothing between single quotation marks."""
    quote = next((found[0][0] for found in _QUOTES.finditer(text) if found.start() < position < found.end()), None)
    if quote == "'":
        return "~" if language == "powershell" else "'\"$HOME\"'"
    return "$HOME" if quote or text[position - 1 : position].strip() else "~"
