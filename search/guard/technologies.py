"""Technologies as code spells them: `pymongo` is MongoDB, and `sqlite3` is SQLite."""

import re
from functools import cache

from ...extractors.entities.catalogue import CATALOGUE

_PART = re.compile(r"[A-Za-z][A-Za-z\d]+")
_BINDING = re.compile(r"^(?:py|aio|io|lib)(?=\w{4})")
_IMPORTS = re.compile(r"(?m)^\s*(?:import|from|use|require|gem)\b.*|\brequire\(.*")


def used_in(code: str) -> set[str]:
    """Returns their canonical names. One that is also an everyday word counts only where it is imported."""
    certain, everyday = _spellings()
    return _among(code, certain) | _among(" ".join(_IMPORTS.findall(code)), everyday)


def spellings_of(name: str) -> list[str]:
    return [word for table in _spellings() for word, own in table.items() if own == name]


@cache
def rivals_of(name: str) -> set[str]:
    """Returns those of which a project takes one for the job that this one does."""
    rows = ({names[0].lstrip("!") for names in row.technologies} for row in CATALOGUE if row.rivalry)
    return {other for row in rows if name in row for other in row} - {name}


def _among(code: str, spellings: dict[str, str]) -> set[str]:
    words = set(map(str.lower, _PART.findall(code)))
    bound = {_BINDING.sub("", word) for word in words} - words
    every = _spellings()[1] | spellings
    return {spellings[word] for word in words & spellings.keys()} | {every[word] for word in bound & every.keys()}


@cache
def _spellings() -> tuple[dict[str, str], dict[str, str]]:
    tables: tuple[dict[str, str], dict[str, str]] = {}, {}
    for names in (names for row in CATALOGUE for names in row.technologies):
        for name in (name for name in names if _PART.fullmatch(name.lstrip("!"))):
            tables[name.startswith("!")][name.lstrip("!").lower()] = names[0].lstrip("!")
    return tables
