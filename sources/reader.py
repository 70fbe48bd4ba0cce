"""What a reader of a chat format provides. Other packages add theirs through the entry points `onrecord.readers`.

A reader only parses. It is handed input that is unpacked, decoded and within the limits, and what it yields is redacted
afterwards. Its shape says what it is handed:

    shape     the sample for `matches`                    the input for `read`
    object    each outermost JSON object of a file        that object
    log       a file's first JSON objects, one by one     an iterator over all of them
    text      the start of a file that is not JSON        the whole text, with LF line ends
    database  the set of an SQLite file's table names     a read-only `sqlite3.Connection`
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, get_args

from ..knowledge import registry
from ..knowledge.conversation import Conversation, Skip
from ..knowledge.errors import OnrecordError
from .parts import Part

# The version of all built-in readers, so that it is known without importing them. Raise it when one learns something.
BUILT_IN_VERSION = 6

# Ends the reason of a skip by which a reader says that it understood too little of a file. `status` repeats it.
CHANGED_FORMAT = "format seems to have changed, so messages may be missing; try a newer onrecord"

TOOL_OUTPUT = "a tool's output that an agent saved beside its log"
_OUTPUT_FOLDERS = frozenset({"tool-results", "tool-outputs", "tool-output"})

Shape = Literal["object", "log", "text", "database"]
Found = Iterator[Conversation | Skip]


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a stream of bytes comes from."""

    subject: str  # the file's path, with `!member` inside an archive
    name: str
    path: Path | None = None  # None inside an archive
    named: bool = False  # the user gave this very path

    @property
    def reason_to_skip(self) -> str:
        """Why its place alone rules it out, if it does. What a tool printed may look like a chat."""
        folders = re.split(r"[\\/!]", self.subject)[-3:-1]
        return "" if self.named or _OUTPUT_FOLDERS.isdisjoint(folders) else TOOL_OUTPUT


@dataclass(frozen=True, slots=True)
class Reader:
    """A module or any other object with these attributes will do as well."""

    name: str
    version: int  # when it rises, inputs that have not changed are read again
    shape: Shape
    matches: Callable[[Any], bool]
    read: Callable[[Any, Origin], Iterable[Conversation | Skip | Part]]
    priority: int = 0  # the highest is asked first; among equals, the built-in readers are
    # In a git repository, only JSON, `.md` and `.txt` files that start with text in which this pattern is found are
    # inputs. With "" none are; with None, `matches` is asked about every file, which is slower.
    signature: str | None = None
    appended: bool = False  # a text that a program adds to in Unicode, so that bad bytes are damage, not a code page
    local: bool = False  # an agent's log that may not state its working folder, which is then told from its paths


def readers() -> list[Reader]:
    """Returns every registered reader, in the order in which they are asked."""
    return sorted(map(_load, registry.names("readers")), key=lambda reader: -reader.priority)


def reader_version() -> str:
    """Returns a value that changes when a reader is installed or removed, or its version rises."""
    added = (f"{name}={_load(name).version}" for name in registry.plug_ins("readers"))
    return " ".join([str(BUILT_IN_VERSION), *added])


def _load(name: str) -> Reader:
    found = registry.load("readers", name)
    if isinstance(found, Reader) and found.shape in get_args(Shape):
        return found
    given = {field.name: getattr(found, field.name) for field in fields(Reader) if hasattr(found, field.name)}
    if given.get("shape") not in get_args(Shape) or not {"name", "version", "matches", "read"} <= given.keys():
        raise OnrecordError(f"The reader {name} lacks a name, version, shape, matches or read. Mend or uninstall it.")
    return Reader(**given)
