"""LOST-ARTEFACTS.md: what became of the files that were made in chat."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from ..knowledge.conversation import UNASSIGNED
from ..knowledge.store.artefacts import ChatFile, distinct, load_files, repository_state
from .citations import source_line
from .markdown import Markdown, shorten
from .page import Project, Values, count

_ORIGINS = {
    "artifact": "Claude artifact",
    "canvas": "ChatGPT canvas",
    "code_block": "Code block",
    "tool": "Written by the assistant",
    "patch": "Written by the assistant",
}


def load(project: Project) -> Iterator[Values]:
    everything = load_files(project.database, project.name)
    files = distinct(file for file in everything if file.state and not file.aside)
    deleted = list({file.path: file for file in reversed(everything) if file.order and not file.state}.values())[::-1]
    if not (files or deleted):
        return
    shown = {file.path.rpartition("/")[2] for file in files if file.digest}
    # Of a file that several chats worked on, only the last version can be missed. A formatter's work is no loss.
    last = {file.path: file for file in sorted(files, key=lambda file: file.at or "")}
    differing = [file for file in files if file.state == "differs"]
    settled = [
        f for f in differing if (f.likeness == 1 and f.basis != "earlier") or (f.place != "chat" and last[f.path] != f)
    ]
    differing = [file for file in differing if file not in settled]
    yield {
        "repository": repository_state(project.database, project.name),
        "unassigned": project.name == UNASSIGNED,
        "command": _command(project.name),
        "lost": [file for file in files if file.lost],
        "on_disk": [file for file in files if file.state == "unchecked" and not file.lost],
        "differing": sorted(differing, key=lambda file: (file.basis != "earlier", file.place != "chat", file.likeness)),
        "uncommitted": [file for file in files if file.state == "committed" and file.saved_in == "working_tree"],
        "mentioned": [f for f in files if f.state == "mentioned_only" and f.path.rpartition("/")[2] not in shown],
        "committed": sum(file.state == "committed" and file.saved_in == "history" for file in files),
        "deleted": deleted,
        "settled": len(settled),
        "aside": sorted(Counter(f.aside for f in everything if f.aside and not (f.order and not f.state)).items()),
        "order": _order,
        "facts": _facts,
        "preview": _preview,
        "source": _source,
    }


def _command(project: str) -> str:
    """It will be pasted into a shell, so a name that is not plain is left out."""
    if not re.fullmatch(r"\w[\w .-]*", project):
        return "onrecord recover --to recovered"
    return "onrecord recover --to recovered --project " + (f'"{project}"' if " " in project else project)


def _facts(file: ChatFile) -> Sequence[str]:
    facts = [_ORIGINS.get(file.origin, "File"), count(file.lines, "line")]
    if file.versions > 1:
        facts.append(f"last of {file.versions} versions")
    if not file.exact:
        facts.append("lacks an edit that could not be applied")
    if file.place == "project" and file.branch not in (None, "", "HEAD", "main", "master"):
        facts.append(f"made on the branch {file.branch}, so another clone may have it")
    if file.place == "elsewhere":
        facts.append("written outside the project's known folders, where it may still be")
    return facts


def _preview(file: ChatFile) -> str:
    """A few lines by which its owner will know it, passing over those that open every file of its kind."""
    lines = [line.rstrip() for line in (file.opening or "").splitlines() if line.strip()]
    telling = list(dropwhile(lambda line: _BOILERPLATE.match(line) or not re.search(r"\w", line), lines)) or lines
    indent = min((len(line) - len(line.lstrip()) for line in telling[:4]), default=0)
    return "\n".join(line[indent : indent + 71] + "…" * (len(line) > indent + 71) for line in telling[:4])


_BOILERPLATE = re.compile(
    r"\s*(?:#!|import |from \S+ import |use \S+::|using |package |#include|from __future__|['\"]use |\"[\w./-]+\"$"
    r"|<(?:!DOCTYPE|html|head|meta|link|\?xml|\?php)|(?:const|var) [^=]+= require\()",
    re.IGNORECASE,
)


def _order(file: ChatFile) -> Markdown:
    turn = file.order or {}
    return source_line("user", shorten(turn["title"], 32), turn["at"], turn["conversation_id"], turn["turn"])


def _source(file: ChatFile, width: int = 100) -> Markdown:
    return source_line(file.role, shorten(file.title, width), file.at, file.conversation_id, file.turn)
