"""Quick guesses at what a file is. They only choose what to look at: a reader decides by the parsed structure."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from ..text.decoding import is_binary, json_encoding
from ..text.echo import PAGE_START
from . import archives
from .inputs import Input
from .reader import Reader, Shape

NOT_TEXT = "not a text file or an archive"
MEDIA_HEAD = 512  # the bytes at the start of a file that tell whether its name is to be believed

_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|webp|heic|svg|ico|bmp|tiff?|mp[34]|m4a|wav|ogg|webm|mov|avi|mkv|pdf|docx?|xlsx?|pptx?|od[tsp]"
    r"|epub|ttf|otf|woff2?|exe|msi|dll|so|dylib|iso|dmg|jar|whl|apk|pyc|parquet|duckdb|safetensors|onnx)$",
    re.IGNORECASE,
)
_WRITTEN_AS_TEXT = re.compile(r"\s*(?:%PDF-|<\?xml|<svg)")
# What a zip holds at its top when it is a document, a book or a program.
_PACKAGE = re.compile(r"\[Content_Types\]\.xml|mimetype|META-INF/.+|AndroidManifest\.xml|[^/]+\.dist-info/WHEEL")
_EXPORT_MEMBER = re.compile(
    r"conversations[-\d]*\.(?:json|zip)|channels\.json|My ?Activity\.\w+|.*\.jsonl|prod-grok-backend\.json"
)
_DEBRIS = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|(?:\._|~\$).*|.+\.(?:\w*db|sqlite3?)-(?:wal|shm|journal)")
_HEAD = 32_768


def is_media(name: str, head: bytes) -> bool:
    """Says whether a file is the picture, document or program that its name says. A chat may have any name."""
    if not _MEDIA.search(name):
        return False
    if archives.is_zip(head) or archives.is_tar(head) or archives.decompressor(head):
        return False
    text = head[:MEDIA_HEAD].decode(json_encoding(head), "replace")
    undecoded = "\0" in text or text.count("\ufffd") > len(text) / 2
    return is_binary(text) or undecoded or bool(_WRITTEN_AS_TEXT.match(text))


def is_media_file(path: Path) -> bool:
    if not _MEDIA.search(path.name):
        return False
    with path.open("rb") as file:
        if is_media(path.name, head := file.read(MEDIA_HEAD)):
            return True
    return archives.is_zip(head) and is_package(_names_in(path))


def is_package(names: Iterable[str]) -> bool:
    """Says whether the zip with these members is a document, a book or a program."""
    return any(map(_PACKAGE.fullmatch, names))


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
        return any(_EXPORT_MEMBER.fullmatch(PurePosixPath(name).name) for name in _names_in(path))
    if suffix not in (".json", ".jsonl", ".md", ".txt"):
        return path.name.endswith((".jsonl.zst", ".jsonl.gz"))
    with path.open("rb") as file:
        data = file.read(_HEAD)
    shapes: tuple[Shape, ...] = ("object", "log") if suffix.startswith(".json") else ("text",)
    return is_signed(data.decode(json_encoding(data), "ignore"), readers, *shapes)


def _names_in(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return []
