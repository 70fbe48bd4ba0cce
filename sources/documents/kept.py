"""The decision records, lists and work logs that people and their agents keep by hand in a working tree."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from ...knowledge.conversation import DOCUMENT, Activity, Conversation, Skip, Turn
from ...knowledge.errors import describe
from ...text.decoding import decode, is_binary, with_lf
from ...text.echo import PAGE_START
from .sections import Section, date_in, opening_month, sections, stated_date, title_of

MAX_BYTES = 5_000_000
MAX_DEPTH = 6  # folders below the top of the working tree

# Given paths, says when each (path, line) was first committed. The line "" stands for the file.
FirstDates = Callable[[Sequence[str]], Mapping[tuple[str, str], str]]

_AN_IMPORT = 3  # undated decision records added by one commit
_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt")
_LOG = r"(?:work|dev|session|progress|daily|agent|project|engineering)-?(?:logs?|notes)|journals?|diary"
# Matched against a file's name in lower case, less its suffix, with hyphens between the words.
_NAMES = {
    "decisions": re.compile(r"(?:\w+-){0,2}(?:decisions|decisions?-?(?:log|records))|adrs?"),
    "questions": re.compile(r"(?:\w+-)?(?:open|unresolved)-?(?:questions|issues|items|points)|questions|blockers"),
    "current": re.compile(r"(?:project-)?(?:current(?:-\w+)?|status|hand-?(?:off|over))|active-?context"),
    "requirements": re.compile(r"(?:\w+-){0,2}requirements|constraints"),
    "log": re.compile(rf"{_LOG}|progress|learnings|lessons-learn(?:ed|t)"),
}
_ADR_FOLDER = re.compile(r"adrs?|(?:\w+-)?decisions|(?:\w+-)?decision-?(?:records?|log)")
_ADR_NAME = re.compile(r"adr-?\d")
_LOG_FOLDER = re.compile(rf"{_LOG}|logs?|notes|sessions|progress|hand-?(?:offs?|overs?)|meetings?(?:-notes)?|minutes")
_NO_RECORD = re.compile(r"readme|index|toc|summary|contributing|(?:\w+-){0,2}template|template-.*")
# Other people's code, build output, and made-up samples.
_FOREIGN = re.compile(
    r"node_modules|vendor|third[_-]?party|site-packages|venv|env|dist|build|target|_site|_build|__pycache__"
    r"|tests?|__tests__|testdata|fixtures?|examples?|samples?|templates?"
    r"|\.(?!(?:agents?|ai|claude|codex|cursor|docs?|github|kiro|memory|notes|planning|adrs?)$).*",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Found:
    path: str  # from the top of the working tree, with forward slashes
    collection: str
    data: bytes = b""
    fault: Skip | None = None


def find(root: Path) -> Iterator[Found]:
    """Whether tracked or not, in a fixed order. The pages that onrecord wrote are left out."""
    for file in _files(root, MAX_DEPTH):
        path = file.relative_to(root).as_posix()
        if collection := collection_of(path):
            found = _load(file, Found(path, collection))
            if PAGE_START not in text_of(found.data)[:2000]:
                yield found


def read(root: Path, repository: str, first_dates: FirstDates) -> Iterator[Conversation | Skip]:
    parsed: list[tuple[Found, str, list[Section]]] = []
    for found in find(root):
        text = text_of(found.data).strip()
        if found.fault or not text:
            yield found.fault or Skip("document holds no text", str(root / found.path))
        else:
            parsed.append((found, title_of(text) or PurePosixPath(found.path).stem, _parts(found, text)))
    undated = [found.path for found, _, parts in parsed if not all(part.at for part in parts)]
    dates = dict(first_dates(undated)) if undated else {}
    dates |= _months_of_imports(
        {found.path: parts[0].text for found, _, parts in parsed if found.collection == "adr"}, dates
    )
    for found, title, parts in parsed:
        turns = tuple(
            Turn(part.anchor, "user", part.text, part.at or dates.get((found.path, part.heading_line)) or None)
            for part in parts
        )
        times = sorted(turn.at for turn in turns if turn.at) or [None]
        yield Conversation(
            id=f"doc:{repository}:{found.path}",
            source=DOCUMENT,
            title=title,
            turns=turns,
            activities=(Activity("file", "write", found.path, turns[0].anchor, times[0]),),
            started_at=times[0],
            updated_at=times[-1],
            repository=repository,
            cwd=str(root),
            collection=found.collection,
        )


def _months_of_imports(adrs: Mapping[str, str], dates: Mapping[tuple[str, str], str]) -> dict[tuple[str, str], str]:
    """A commit that adds many decision records brings them from elsewhere, so their opening month is nearer."""
    added = {path: at for path in adrs if (at := dates.get((path, "")))}
    together = Counter(added.values())
    months = {path: opening_month(adrs[path]) for path, at in added.items() if together[at] >= _AN_IMPORT}
    return {(path, ""): month for path, month in months.items() if month and month[:7] < added[path][:7]}


def collection_of(path: str) -> str | None:
    """Which kind of document a path names, if any."""
    file = PurePosixPath(path)
    name, folders = _plain(file.stem), [_plain(part) for part in file.parent.parts]
    if file.suffix.lower() not in _SUFFIXES or _NO_RECORD.fullmatch(name):
        return None
    listed = next((collection for collection, names in _NAMES.items() if names.fullmatch(name)), None)
    if _ADR_NAME.match(name) or (any(map(_ADR_FOLDER.fullmatch, folders[-2:])) and (name[:1].isdigit() or not listed)):
        return "adr"
    if file.suffix.lower() == ".txt" and (listed == "requirements" or "logs" in folders or "log" in folders):
        return None  # pip's files, and a program's output
    if date_in(name):
        words = re.sub(r"\d+-?", "", name).strip("-")
        if any(map(_LOG_FOLDER.fullmatch, [*folders, words])):
            return "log"
    return listed


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


def _parts(found: Found, text: str) -> list[Section]:
    in_name = date_in(PurePosixPath(found.path).name)
    if found.collection == "adr":
        return [Section("text", text, "", stated_date(text) or date_in(title_of(text) or "") or in_name)]
    # When a list was last updated says nothing of when each entry was made; a page of the present is all of one date.
    return sections(text, in_name, dated_as_a_whole=found.collection == "current")


def _files(folder: Path, depth: int) -> Iterator[Path]:
    """Links are not followed, since they may lead out of the repository."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        if depth < MAX_DEPTH and any(entry.name in (".git", "pyvenv.cfg") for entry in entries):
            return
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if depth and not _FOREIGN.fullmatch(entry.name):
                    yield from _files(folder / entry.name, depth - 1)
            elif entry.name.lower().endswith(_SUFFIXES) and entry.is_file(follow_symlinks=False):
                yield folder / entry.name
    except OSError:
        return


def _load(file: Path, found: Found) -> Found:
    try:
        with file.open("rb") as opened:
            data = opened.read(MAX_BYTES + 1)
    except OSError as error:
        return replace(found, fault=Skip(f"could not be read ({describe(error)})", str(file), warning=True, retry=True))
    if len(data) > MAX_BYTES:
        fault = Skip(f"document larger than {MAX_BYTES // 1_000_000} MB", str(file), warning=True)
        return replace(found, data=data[:2000], fault=fault)
    return replace(found, data=data)


def text_of(data: bytes) -> str:
    """Returns a document's text with LF line ends, or nothing for a binary file."""
    text = with_lf(decode(data))
    return "" if is_binary(text) else text
