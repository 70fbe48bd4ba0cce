"""A file in the home that stands for as long as a `forget` has not reached everything."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from ...knowledge.files import write_atomically
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...redaction.forgotten import Forgotten


class Note(NamedTuple):
    forgotten: str = ""  # a hash of the marks that were about to be saved
    cited: Sequence[str] = ()  # the short ids by which pages cite the conversations


def exists(home: Home) -> bool:
    return _file(home).exists()


def load(home: Home) -> Note:
    try:
        return Note(*json.loads(_file(home).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return Note()


def was_noted(home: Home, forgotten: Forgotten) -> bool:
    return load(home).forgotten == _hash(forgotten)


def save(home: Home, forgotten: Forgotten, cited: Sequence[str]) -> None:
    write_atomically(_file(home), json.dumps(Note(_hash(forgotten), cited)).encode(), mode=0o600)


def remove(home: Home) -> None:
    _file(home).unlink(missing_ok=True)


def _hash(forgotten: Forgotten) -> str:
    return digest(json.dumps(asdict(forgotten)))


def _file(home: Home) -> Path:
    return home.path / "forgetting.json"
