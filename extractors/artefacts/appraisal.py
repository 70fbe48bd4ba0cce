"""Judges a file made in chat by itself: where it belongs, whether missing it would be a loss, and how great a one."""

import math
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...knowledge.conversation import Artefact
from ...knowledge.store.artefacts import Place
from ...text import echo

# Chats on the web, whose files lie in a sandbox that is thrown away.
_NO_DISK = ("claude_ai", "chatgpt")
_SANDBOX = re.compile(r"(?:sandbox:|computer://)?/(?:mnt/user-data/outputs|mnt/data|home/[^/]+|repo)/")
_ROOTED = re.compile(r"[/~]|[A-Za-z]:/|\.\.(?:/|$)|\$\w+/|%\w+%")
_TEMPORARY_FOLDER = re.compile(
    r"(?i)(?:/private)?/(?:tmp|var/tmp|var/folders|dev)(?:/|$)|[$%]te?mp|[a-z]:/(?:windows/)?te?mp\b|.*/appdata/local/temp"
)
_SCRATCH = re.compile(
    r"(?i)(?:^|/)(?:\.?te?mp|\.?scratch(?:pad)?|\.cache|node_modules|__pycache__|\.git|\.?venv)/"
    r"|(?:^|/)[._]?(?:tmp|scratch|throwaway)(?:[-_.\d][^/]*)?$|(?:^|/)temp(?:\d*\.\w+)?$|[-_](?:tmp|scratch)\.\w+$"
    r"|\.(?:te?mp|bak|orig|rej|swp|pid)$|~$|(?:^|/)(?:commit|pr)[-_](?:msg|message|body)\.\w+$"
)
_AGENTS_OWN = re.compile(
    r"(?:^|/)\.(?:claude|codex|gemini|cursor|copilot)/(?:plans|todos|tasks|projects|memory|memories|agent-memory"
    r"|session-state|settings\.local\.json)(?:/|$)|^/memories/"
)
_SETTINGS = re.compile(r"(?i)(?:~|/root|(?:[a-z]:)?/(?:home|users)/[^/]+)/\.")
_HARD_TO_REDO = re.compile(r"(?i)\.(?:jsonl?|csv|tsv|sql|ya?ml|toml|xml|tf|proto|ipynb|xlsx|docx|pptx|pdf)$")
_MINOR = re.compile(r"(?i)(?:^|/)(?:tests?[/_]|examples?[/_.]|debug[-_.]|\.gitignore|__init__)|[_.](?:test|spec)\.\w+$")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}$")


@dataclass(frozen=True, slots=True)
class Made:
    """A redacted artefact, with what its conversation says of where it was made."""

    conversation_id: str
    artefact: Artefact
    source: str
    cwd: str | None = None
    repository: str | None = None


@dataclass(frozen=True, slots=True)
class Appraisal:
    path: str
    place: Place
    aside: str | None  # a fixed phrase: why it would be no loss
    worth: float


def appraise(files: Sequence[Made], roots: Sequence[str] = ()) -> list[Appraisal]:
    """For the files of one project, whose repositories are at `roots`."""
    located = [_locate(made, roots) for made in files]
    deletions: dict[str, str] = {}
    for made, (path, _) in zip(files, located, strict=True):
        if made.artefact.deleted:
            deletions[path] = max(deletions.get(path, ""), made.artefact.at or "")
    appraisals = []
    for made, (path, place) in zip(files, located, strict=True):
        artefact = made.artefact
        removed_later = place != "chat" and artefact.at is not None and deletions.get(path, "") > artefact.at
        aside = "file that a chat deleted again" if artefact.deleted or removed_later else _aside(artefact, path, place)
        appraisals.append(Appraisal(path, place, aside, _worth(artefact, path, place)))
    return appraisals


def extension(path: str) -> str:
    """In lower case, with its dot; empty for a title or a name without one."""
    found = _EXTENSION.search(path)
    return found[0].lower() if found else ""


def _locate(made: Made, roots: Sequence[str]) -> tuple[str, Place]:
    artefact = made.artefact
    path = _tidy(artefact.name)
    if artefact.origin in ("artifact", "canvas"):
        return artefact.name, "chat"
    if made.source in _NO_DISK:
        sandbox = _SANDBOX.match(artefact.name)
        return artefact.name[sandbox.end() :] if sandbox else path, "chat"
    written = artefact.origin in ("tool", "patch")
    relative = _relative(path, made, roots)
    if relative is None:
        return path, "elsewhere" if written else "chat"
    return relative, "project" if written else "chat"


def _relative(path: str, made: Made, roots: Sequence[str]) -> str | None:
    """The chat may have been held on another machine, so the repository's name counts as well as its path."""
    cwd = _tidy(made.cwd) if made.cwd else ""
    whole = posixpath.normpath(f"{cwd}/{path}") if cwd and (path[:2] == ".." or not _ROOTED.match(path)) else path
    folders = [_tidy(root) for root in roots]
    for name in filter(None, (made.repository, *map(posixpath.basename, folders))):
        before, found, _ = (f"{cwd}/" if cwd or _TEMPORARY_FOLDER.match(path) else path).partition(f"/{name}/")
        if found:
            folders.append(f"{before}/{name}")
    if cwd and not _TEMPORARY_FOLDER.fullmatch(cwd) and not _SETTINGS.fullmatch(f"{cwd}/."):
        folders.append(cwd)
    for folder in folders:
        if whole.lower().startswith(f"{folder.lower()}/"):
            return re.sub(r"^\.(?:claude/)?worktrees/[^/]+/", "", whole[len(folder) + 1 :])
    return None if _ROOTED.match(path) else path


def _tidy(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _aside(artefact: Artefact, path: str, place: Place) -> str | None:
    content = artefact.content
    if _AGENTS_OWN.search(path) or (place == "elsewhere" and _SETTINGS.match(path)):
        return "agent's plan, memory or settings file"
    if artefact.origin not in ("artifact", "canvas") and (_TEMPORARY_FOLDER.match(path) or _SCRATCH.search(path)):
        return "scratch or temporary file"
    if not artefact.created:
        return "edit to a file that was there before"
    if content is not None and not re.search(r"\w", content):
        return "empty file"
    if content and content.startswith(echo.PAGE_START):
        return "copy of a page of onrecord's"
    return None


def _worth(artefact: Artefact, path: str, place: Place) -> float:
    """Roughly the effort of making it again: its length, the rounds of revision, and whether a disk may have it."""
    worth = math.log2(1 + len(artefact.content or "") / 200) + math.log2(1 + len(artefact.earlier))
    worth += {"chat": 1, "project": 0, "elsewhere": -2}[place] - (artefact.origin == "code_block")
    worth += bool(_HARD_TO_REDO.search(path)) - 1.5 * bool(_MINOR.search(path))
    return round(worth, 2)
