"""The files made in chat, each with what became of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from .database import Database, Row

State = Literal["committed", "differs", "never_saved", "mentioned_only", "unchecked"]
# Where the chat put a file: nowhere but in the chat, in the project's folder, or elsewhere on a disk.
Place = Literal["chat", "project", "elsewhere"]
# How a saved copy was recognised. `earlier`: it is exactly an earlier version from the chat.
Basis = Literal["content", "earlier", "similarity", "name"]
ORDERED = "file that the user had deleted"  # a reason for setting one aside


@dataclass(frozen=True, slots=True)
class ChatFile:
    conversation_id: str
    project: str
    name: str
    path: str
    place: Place
    state: State | None  # None when it is set aside
    aside: str | None
    worth: float
    basis: Basis | None
    saved_path: str | None
    saved_commit: str | None
    likeness: float | None
    origin: str
    digest: str | None
    exact: bool
    versions: int
    lines: int
    opening: str | None  # the start of the redacted content
    at: str | None
    title: str
    source: str
    turn: int | None
    role: str
    branch: str | None  # that its chat was held on
    order: Row | None = field(compare=False)  # the conversation_id, title, at and turn of the order to delete it

    @property
    def lost(self) -> bool:
        """Known to be in no repository, or not known to have reached any disk."""
        return self.state == "never_saved" or (self.state == "unchecked" and self.place == "chat")

    @property
    def saved_in(self) -> Literal["history", "working_tree"] | None:
        if not self.basis:
            return None
        return "history" if self.saved_commit else "working_tree"


def load_files(database: Database, project: str | None = None) -> list[ChatFile]:
    """By project, most valuable first. Those set aside are included."""
    rows = database.rows(
        """SELECT s.* EXCLUDE (version, saved_file, saved_root, order_conversation, order_anchor),
                  a.origin, a.digest, a.exact, len(a.earlier) + 1 AS versions,
                  coalesce(len(string_split(rtrim(a.content, chr(10)), chr(10))), 0) AS lines,
                  left(a.content, 1500) AS opening, coalesce(t."at", a."at", c.started_at) AS "at",
                  c.title, c.source, t.turn, coalesce(t.role, 'assistant') AS role, c.branch,
                  (SELECT {'conversation_id': id, 'title': title, 'at': coalesce(o."at", started_at), 'turn': o.turn}
                   FROM turns o JOIN conversations ON id = o.conversation_id
                   WHERE id = order_conversation AND o.anchor = order_anchor) AS "order"
           FROM artefact_states s
           JOIN artefacts a ON (a.conversation_id, a.name) = (s.conversation_id, s.name)
           JOIN conversations c ON c.id = s.conversation_id
           LEFT JOIN turns t ON (t.conversation_id, t.anchor) = (s.conversation_id, a.turn_anchor)
           WHERE s.project = coalesce(?, s.project)
           ORDER BY s.project, s.worth DESC, "at" DESC NULLS LAST, s.path, s.conversation_id, s.name""",
        [project],
    )
    return [ChatFile(**row) for row in rows]


def distinct(files: Iterable[ChatFile]) -> list[ChatFile]:
    """Drops repeats: one file, with one content, that several chats of a project hold."""
    first: dict[tuple[str, str, str | None], ChatFile] = {}
    for file in files:
        first.setdefault((file.project, file.path, file.digest), file)
    return list(first.values())


def load_content(database: Database, file: ChatFile) -> str | None:
    """The redacted copy."""
    sql = "SELECT content FROM artefacts WHERE conversation_id = ? AND name = ?"
    return database.value(sql, [file.conversation_id, file.name])


def lost_counts(database: Database) -> dict[str, int]:
    """Returns, for each project that has any, how many files `onrecord recover` would write."""
    return database.mapping(
        """SELECT project, count(DISTINCT (path, digest))
           FROM artefact_states JOIN artefacts USING (conversation_id, name)
           WHERE state = 'never_saved' OR (state = 'unchecked' AND place = 'chat') GROUP BY 1"""
    )


_EXPORTED = (
    "conversation_id", "project", "name", "state", "lost", "path", "origin", "at", "turn", "lines", "exact",
    "saved_in", "saved_path", "saved_commit", "basis", "likeness",
)  # fmt: skip


def export(database: Database, project: str | None = None) -> Iterator[Row]:
    for file in load_files(database, project):
        if file.state:
            yield {field: getattr(file, field) for field in _EXPORTED}


def repository_state(database: Database, project: str) -> str | None:
    """Returns how the last comparison found the project's repository, such as `read` or `none`."""
    return database.value("SELECT repository FROM artefact_checks WHERE project = ?", [project])
