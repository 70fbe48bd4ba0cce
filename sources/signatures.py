"""Quick guesses at what a file is. They only choose what to look at: a reader decides by the parsed structure."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from ..text.decoding import json_encoding
from ..text.echo import PAGE_START
from .inputs import Input
from .reader import Reader, Shape

NOT_TEXT = "not a text file or an archive"

_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|webp|heic|svg|ico|bmp|tiff?|mp[34]|m4a|wav|ogg|webm|mov|avi|mkv|pdf|docx?|xlsx?|pptx?|od[tsp]"
    r"|epub|ttf|otf|woff2?|exe|msi|dll|so|dylib|iso|dmg|jar|whl|apk|pyc|parquet|duckdb|safetensors|onnx)$",
    re.IGNORECASE,
)
_EXPORT_MEMBER = re.compile(r"conversations[-\d]*\.(?:json|zip)|channels\.json|My ?Activity\.\w+|.*\.jsonl")
_DEBRIS = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|(?:\._|~\$).*|.+\.(?:\w*db|sqlite3?)-(?:wal|shm|journal)")
_HEAD = 32_768


def is_media(name: str) -> bool:
    return bool(_MEDIA.search(name))


def is_debris(name: str) -> bool:
    """Files that an operating system, an editor or SQLite leaves beside the real ones."""
    return bool(_DEBRIS.fullmatch(name))


def is_signed(head: str, readers: Sequence[Reader], *shapes: Shape) -> bool:
    """Says whether the start of a file holds the signature of a reader of one of the shapes."""
    signatures = (reader.signature for reader in readers if reader.shape in shapes)
    return any(re.search(signature, head, re.MULTILINE) for signature in signatures if signature)


def is_own_page(path: Path) -> bool:
    if path.suffix != ".md":
        return False
    with path.open("rb") as file:
        return PAGE_START.encode() in file.read(200)


def may_hold_chats(path: Path, readers: Sequence[Reader]) -> bool:
    """Says whether a file among source code is worth reading."""
    if unsigned := [reader for reader in readers if reader.signature is None]:
        from .reading import is_matched

        if is_matched(Input(path, "file"), unsigned):
            return True
    suffix = path.suffix.lower()
    if suffix == ".zip":
        return _is_export(path)
    if suffix not in (".json", ".jsonl", ".md", ".txt"):
        return path.name.endswith((".jsonl.zst", ".jsonl.gz"))
    with path.open("rb") as file:
        data = file.read(_HEAD)
    shapes: tuple[Shape, ...] = ("object", "log") if suffix.startswith(".json") else ("text",)
    return is_signed(data.decode(json_encoding(data), "ignore"), readers, *shapes)


def _is_export(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(_EXPORT_MEMBER.fullmatch(PurePosixPath(name).name) for name in archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False
