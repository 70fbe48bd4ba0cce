"""Finds the agent logs, chat exports and repositories on this machine. It keeps nothing of what is in them."""

import json
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from platformdirs import user_downloads_path

from .git.repositories import enclosing_repository, open_repository

MAX_DEPTH = 4  # folders below the user's own in which repositories are looked for

_MAX_FOLDERS = 50_000
_PASSED_OVER = re.compile(r"[.$].*|AppData|Library|Applications|node_modules|vendor|venv|site-packages|snap|pkg")
_EDITORS = ("Code", "Code - Insiders", "VSCodium")
_EXTENSIONS = {"Cline": "saoudrizwan.claude-dev", "Roo Code": "rooveterinaryinc.roo-cline"}
_EXPORTS = {
    "DeepSeek export": re.compile(r"^deepseek_data[^/]*/(?:.*/)?conversations\.json$"),
    "Grok export": re.compile(r"(?:^|/)prod-grok-backend[^/]*\.json$"),
    "Claude.ai or ChatGPT export": re.compile(r"(?:^|/)conversations(?:-\d+)?(?: ?\(\d+\))?\.(?:json|zip)$"),
    "Gemini export": re.compile(r"(?:^|/)Gemini[^/]*/[^/]+\.(?:json|html)$"),
    "Slack export": re.compile(r"(?:^|/)channels\.json$"),
}
_DEEP = ("Takeout/", "ttl/")  # the top folders of Google's and Grok's exports
_SPEAKERS = re.compile(rb"-->[^\n]*\n<v[ .]")
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')


@dataclass(frozen=True, slots=True)
class Find:
    kind: Literal["logs", "export", "repository"]
    label: str
    path: Path


def survey(folders: Sequence[Path] = ()) -> list[Find]:
    """Logs, then exports, then repositories. `folders` are searched for repositories, as well as the user's own."""
    user = Path.home()
    logs = list(_logs(user))
    places = (*folders, Path.cwd(), *(cwd for find in logs for cwd in _worked_in(find.path)))
    enclosing = (enclosing_repository(str(place)) for place in dict.fromkeys(places))
    below = (open_repository(path) for folder in (*folders, user) for path in _repositories_below(folder))
    names = {found.main_root: found.name for found in (*enclosing, *below) if found}
    repositories = [Find("repository", names[root], root) for root in sorted(names)]
    downloads = dict.fromkeys((user / "Downloads", user_downloads_path()))
    return [*logs, *(find for folder in downloads for find in _exports(folder)), *repositories]


def _logs(user: Path) -> Iterator[Find]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or user / ".claude")
    codex = Path(os.environ.get("CODEX_HOME") or user / ".codex")
    settings = (
        Path(os.environ.get("APPDATA") or user / "AppData" / "Roaming"),
        user / "Library" / "Application Support",
        Path(os.environ.get("XDG_CONFIG_HOME") or user / ".config"),
    )
    editors = (folder / editor / "User" / "workspaceStorage" for folder in settings for editor in _EDITORS)
    hosts = [folder / editor / "User" for folder in settings for editor in (*_EDITORS, "Cursor", "Windsurf")]
    hosts += [user / server / "data" / "User" for server in (".vscode-server", ".cursor-server")]
    cursor = Path(os.environ.get("CURSOR_CONFIG_DIR") or user / ".cursor")
    copilot = Path(os.environ.get("COPILOT_HOME") or user / ".copilot")
    opencode = Path(os.environ.get("XDG_DATA_HOME") or user / ".local" / "share") / "opencode"
    cline = Path(os.environ.get("CLINE_DATA_DIR") or Path(os.environ.get("CLINE_DIR") or user / ".cline") / "data")
    # Only the databases themselves, since credentials lie beside them.
    for label, folder, pattern in (
        *(("Cursor", folder / "Cursor" / "User" / "globalStorage", "state.vscdb") for folder in settings),
        ("opencode", opencode, "opencode*.db"),
    ):
        with suppress(OSError):
            yield from (
                Find("logs", f"{label}, its database", file.absolute()) for file in sorted(folder.glob(pattern))
            )
    for label, folder, pattern in (
        ("Claude Code", claude / "projects", "*/*.jsonl"),
        ("Codex", codex / "sessions", "**/rollout-*"),
        ("Codex, archived", codex / "archived_sessions", "**/rollout-*"),
        ("Gemini CLI", user / ".gemini" / "tmp", "*/chats/session-*"),
        *(("Copilot Chat", folder, "*/chatSessions/*.json*") for folder in editors),
        ("Cursor, transcripts", cursor / "projects", "*/agent-transcripts/**/*.*"),
        ("Copilot CLI", copilot / "session-state", "**/*.jsonl"),
        ("opencode, before 1.2", opencode / "storage", "session/*/*.json"),
        ("Cline", cline / "sessions", "*/*.messages.json"),
        ("Cline", cline / "tasks", "*/ui_messages.json"),
        *(
            (label, host / "globalStorage" / extension / "tasks", "*/ui_messages.json")
            for host in hosts
            for label, extension in _EXTENSIONS.items()
        ),
    ):
        with suppress(OSError):
            if count := sum(1 for _ in folder.glob(pattern)):
                yield Find("logs", f"{label}, {count:,} log{'s' * (count > 1)}", folder.absolute())


def _worked_in(logs: Path) -> Iterator[Path]:
    """The folders that logs name near their start. This finds repositories on other drives."""
    for file in islice(logs.rglob("*.jsonl"), 5_000):
        with suppress(OSError, ValueError), file.open("rb") as opened:
            if found := _CWD.search(opened.read(1 << 15)):
                yield Path(json.loads(found[1]))


def _repositories_below(top: Path) -> Iterator[Path]:
    for folder, folders, files in islice(os.walk(top), _MAX_FOLDERS):
        path = Path(folder)
        # The user's own folder may be a repository of dotfiles, with their projects below it.
        is_top = ".git" in (*folders, *files) and path != Path.home()
        if is_top:
            yield path
        deeper = not is_top and len(path.parts) - len(top.parts) < MAX_DEPTH
        folders[:] = sorted(name for name in folders if deeper and not _PASSED_OVER.fullmatch(name))


def _exports(downloads: Path) -> Iterator[Find]:
    with suppress(OSError):
        for path in sorted(downloads.iterdir()):
            names = [f"{path.name}/{name}" for name in _names_in(path)]
            if label := next((label for label, mark in _EXPORTS.items() if any(map(mark.search, names))), None):
                yield Find("export", label, path)
            elif path.suffix.lower() == ".vtt" and path.is_file() and _is_meeting(path):
                yield Find("export", "Meeting transcript", path)


def _is_meeting(path: Path) -> bool:
    """Zoom's are told by their name and Teams's by their voice tags. Any other is likely to be a film's subtitles."""
    with suppress(OSError), path.open("rb") as file:
        return ".transcript" in path.name or bool(_SPEAKERS.search(file.read(1 << 12)))
    return False


def _names_in(path: Path) -> list[str]:
    """An export is told by the names of its files, which is quick however large it is."""
    try:
        if path.is_dir():
            inside = () if open_repository(path) else (*islice(path.glob("*"), 2_000), *_deeper_in(path))
            return [file.relative_to(path).as_posix() for file in inside]
        if path.suffix.lower() == ".zip" and path.is_file():
            with zipfile.ZipFile(path) as archive:
                return [name for name in archive.namelist() if name.count("/") <= 1 or name.startswith(_DEEP)]
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return []
    return [path.name] if path.name.startswith(("conversations", "prod-grok-backend")) else []


def _deeper_in(folder: Path) -> list[Path]:
    return [*folder.glob("*/Gemini*/*"), *folder.glob("ttl/*/export_data/*/*.json")]
