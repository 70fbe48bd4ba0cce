"""Judges a file made in chat by itself: where it belongs, whether missing it would be a loss, and how great a one."""

import math
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ...knowledge.conversation import Artefact
from ...knowledge.store.artefacts import ORDERED, Place
from ...text import echo
from .aftermath import Deed, Prompt, asks_to_remove, handed_over, named_for_removal, removed_by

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
    r"|^\$\{?\w+\}?$"  # a name that only the shell knew, as one from mktemp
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
    turn: int | None = None  # in which it was last written


@dataclass(frozen=True, slots=True)
class Appraisal:
    path: str
    place: Place
    aside: str | None  # a fixed phrase: why it would be no loss
    worth: float
    order_conversation: str | None = None  # with the anchor: the turn in which the user had it deleted
    order_anchor: str | None = None


def appraise(
    files: Sequence[Made], roots: Sequence[str] = (), deeds: Sequence[Deed] = (), prompts: Sequence[Prompt] = ()
) -> list[Appraisal]:
    """For the files of one project, whose repositories are at `roots`, given what its chats did and asked."""
    located = [_locate(made, roots) for made in files]
    deletions: dict[str, str] = {}
    for made, (path, _) in zip(files, located, strict=True):
        if made.artefact.deleted:
            deletions[path] = max(deletions.get(path, ""), made.artefact.at or "")
    removals = list(_paths(deeds, removed_by, roots))
    messages = {path for _, path in _paths(deeds, handed_over, roots)}
    outboxes = {posixpath.dirname(path) for path in messages if re.match(r"\.(?!git)\w+/.+/", path)}
    named = [(prompt, name) for prompt in prompts for name in named_for_removal(prompt.text)]
    paths = {path for path, _ in located}
    appraisals = []
    for made, (path, place) in zip(files, located, strict=True):
        artefact = made.artefact
        removed_later = place != "chat" and artefact.at is not None and deletions.get(path, "") > artefact.at
        removing = [(deed, gone) for deed, gone in removals if place != "chat" and _removes(deed, gone, made, path)]
        aside, order = _aside(artefact, path, place), None
        if not aside and (order := next(_orders(made, path, removing, named, paths), None)):
            aside = ORDERED
        # A folder that an agent removed unasked may have held more than it knew, so its files stay lost.
        elif artefact.deleted or removed_later or any(gone == path for _, gone in removing):
            aside = "file that a chat deleted again"
        elif path in messages or (posixpath.dirname(path) in outboxes and path.endswith(".md")):
            aside = aside or "message that a chat handed to a program"
        cited = (order.conversation_id, order.anchor) if order else ()
        appraisals.append(Appraisal(path, place, aside, _worth(artefact, path, place), *cited))
    return appraisals


def _paths(
    deeds: Sequence[Deed], find: Callable[[Deed], Iterator[str]], roots: Sequence[str]
) -> Iterator[tuple[Deed, str]]:
    for deed in deeds:
        for path in map(_tidy, find(deed)):
            whole = (
                posixpath.normpath(f"{_tidy(deed.began)}/{path}") if deed.began and not _ROOTED.match(path) else path
            )
            yield deed, _relative(whole, deed.cwd, deed.repository, roots) or whole


def _removes(deed: Deed, gone: str, made: Made, path: str) -> bool:
    artefact = made.artefact
    later = bool(deed.at and artefact.at and deed.at > artefact.at)
    if not (later or (artefact.deleted and deed.conversation_id == made.conversation_id)):
        return False
    wildcard = "*" in gone and gone.count("/") == path.count("/") and fnmatchcase(path, gone)
    return wildcard or f"{path}/".startswith(f"{gone}/")


def _orders(
    made: Made, path: str, removing: Sequence[tuple[Deed, str]], named: Sequence[tuple[Prompt, str]], paths: set[str]
) -> Iterator[Prompt]:
    """The prompts that had a file deleted: a removal followed, or they name it. Each came after it was made."""

    def follows(prompt: Prompt) -> bool:
        if prompt.conversation_id == made.conversation_id and made.turn is not None:
            return prompt.turn > made.turn
        return bool(prompt.at and made.artefact.at and prompt.at > made.artefact.at)

    for deed, gone in removing:
        if deed.prompt and follows(deed.prompt) and asks_to_remove(deed.prompt.text, gone):
            yield deed.prompt
    for prompt, name in named:
        meant = follows(prompt) and f"/{path}".endswith(f"/{name}")
        # In another chat, a bare name may be that of any file which the repository has.
        placed = prompt.conversation_id == made.conversation_id or (made.cwd and name == path)
        if meant and placed and (name == path or sum(f"/{other}".endswith(f"/{name}") for other in paths) == 1):
            yield prompt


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
    relative = _relative(path, made.cwd, made.repository, roots)
    if relative is None:
        return path, "elsewhere" if written else "chat"
    return relative, "project" if written else "chat"


def _relative(path: str, cwd: str | None, repository: str | None, roots: Sequence[str]) -> str | None:
    """The chat may have been held on another machine, so the repository's name counts as well as its path."""
    cwd = _tidy(cwd) if cwd else ""
    whole = posixpath.normpath(f"{cwd}/{path}") if cwd and (path[:2] == ".." or not _ROOTED.match(path)) else path
    folders = [_tidy(root) for root in roots]
    for name in filter(None, (repository, *map(posixpath.basename, folders))):
        before, found, _ = (f"{cwd}/" if cwd or _TEMPORARY_FOLDER.match(path) else path).partition(f"/{name}/")
        if found:
            folders.append(f"{before}/{name}")
        if beside := re.match(rf".*/{re.escape(name)}[._-]+worktrees/[^/]+", whole):
            folders.append(beside[0])
    if cwd and not _TEMPORARY_FOLDER.fullmatch(cwd) and not _SETTINGS.fullmatch(f"{cwd}/."):
        folders.append(cwd)
    for folder in folders:
        if whole.lower().startswith(f"{folder.lower()}/"):
            return re.sub(r"^\.(?:claude/)?worktrees/[^/]+/", "", whole[len(folder) + 1 :])
    return None if _ROOTED.match(path) else path


def _tidy(path: str) -> str:
    path = re.sub(r"^/([a-z])(?=/)", lambda drive: f"{drive[1].upper()}:", path)  # as Git Bash spells a drive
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
