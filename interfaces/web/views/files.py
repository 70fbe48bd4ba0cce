"""The files made in chat: the list, one file, its differences from another copy, and its download."""

from collections.abc import Callable
from urllib.parse import quote

from starlette.responses import Response

from ....knowledge.errors import UsageError
from ....knowledge.hashing import content_digest
from ....knowledge.store.artefacts import ChatFile, distinct, load_content
from ....pipelines.recover.saved import saved_copy
from ....pipelines.recover.writing import path_parts
from ....search.browsing import files
from ..visit import NotFoundError, Visit

_PARTS: dict[str, tuple[str, Callable[[ChatFile], bool]]] = {
    "lost": ("Lost", lambda file: file.lost),
    "differs": ("Differ from the repository", lambda file: file.state == "differs"),
    "mentioned": ("Only mentioned", lambda file: file.state == "mentioned_only"),
    "all": ("All", lambda file: True),
}
_LINES = 2000  # on a page


def listing(visit: Visit) -> Response:
    part = visit.text("part") or "lost"
    if part not in _PARTS:
        raise UsageError(f"The list has no such part. It has: {', '.join(_PARTS)}.")
    own = [file for file in files.all_files(visit.catalog) if file.state and visit.project in (None, file.project)]
    parts = {name: distinct(filter(holds, own)) for name, (_, holds) in _PARTS.items()}
    tabs = [(name, _PARTS[name][0], len(found)) for name, found in parts.items()]
    return visit.page("files.html", "files", part=part, tabs=tabs, paged=visit.paged(parts[part]))


def one(visit: Visit) -> Response:
    """`with` is `saved`, or the digest of another version."""
    file, database, against = _file(visit), visit.catalog.database, visit.text("with")
    content, versions = load_content(database, file), files.versions_of(visit.catalog, file)
    own = (content or "").splitlines()
    lines, remark = [files.Line("same", None, n, line) for n, line in enumerate(own, 1)], None
    if against:
        version = next((version for version in versions if version.digest == against), None)
        if not version and against != "saved":
            raise NotFoundError("That version of the file is not stored.")
        other = load_content(database, version) if version else saved_copy(visit.desk.home, database, file)
        if other is None:
            remark = "The saved copy cannot be read: its repository is not on this machine, or no longer has it."
        elif max(len(own), len(theirs := other.splitlines())) > files.MOST_COMPARED:
            remark = f"Files of more than {files.MOST_COMPARED:,} lines are not compared here. Download it instead."
        else:
            lines = list(files.differences(theirs, own))
            remark = None if lines else "Their lines are the same."
    return visit.page(
        "file.html",
        "files",
        project=file.project,
        file=file,
        versions=versions,
        against=against,
        remark=remark,
        paged=visit.paged(lines, _LINES),
        redacted=content is not None and content_digest(visit.desk.home.key, content) != file.digest,
    )


def download(visit: Visit) -> Response:
    """Gives the redacted copy. Only `onrecord recover` writes what was masked."""
    file = _file(visit)
    if (content := load_content(visit.catalog.database, file)) is None:
        raise NotFoundError("No chat holds the whole content of this file.")
    disposition = f"attachment; filename*=UTF-8''{quote(path_parts(file)[-1], safe='')}"
    return Response(content, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


def _file(visit: Visit) -> ChatFile:
    wanted = visit.given.get("chat"), visit.given.get("name")
    if file := next((f for f in files.all_files(visit.catalog) if (f.conversation_id, f.name) == wanted), None):
        return file
    raise NotFoundError("No such file is stored. Its conversation may have been forgotten.")
