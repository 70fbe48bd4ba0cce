"""File and folder names made from text that a chat or an export supplied."""

import re
import unicodedata
from collections.abc import Iterable

from ..knowledge.hashing import digest

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff\u202a-\u202e\u2066-\u2069]+')
_WINDOWS_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(?:\.|$)")


def safe_name(text: str) -> str:
    """One path component that is valid everywhere and is neither hidden nor a way out of its folder."""
    name = _UNSAFE.sub("-", unicodedata.normalize("NFC", text)).encode()[:120].decode(errors="ignore").strip(" .-")
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name or "unnamed"


def folder_names(projects: Iterable[str]) -> dict[str, str]:
    """A folder for each project, distinct even where the file system ignores case."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for project in sorted(projects, key=lambda project: (safe_name(project) != project, project)):
        name = safe_name(project)
        names[project] = f"{name}-{digest(project, length=6)}" if name.casefold() in taken else name
        taken.add(names[project].casefold())
    return names
