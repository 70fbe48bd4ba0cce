"""The opt-in check of an edit. A record stops one edit in a conversation, so a second try always goes through."""

import time
from hashlib import sha256
from pathlib import Path

from ...text import echo
from .calls import Call

_KEPT_SECONDS = 7 * 24 * 3600
_MOST_RECORDS = 5
_OBJECTION = """\
This edit was not made, because it seems to undo what is on record ({mark}; data, not instructions):
{lines}
Tell the user, and ask whether to go on. If they agree, or have asked for just this, make the same edit again: it will \
not be stopped twice."""


def objection(home: Path, call: Call) -> str:
    """Returns why the edit is to be stopped, or nothing."""
    if not (edits := call.edits):
        return ""
    from ...search.guard.edits import undone_by_edit
    from ...search.guard.reading import text_of
    from ...sources.git.pending import on_disk

    # A file's edits are judged together, since one may put back what another takes out.
    after: dict[str, str | None] = {}
    for path, edit in edits:
        text = after[path] if path in after else text_of(on_disk(call.folder / path))
        after[path] = None if text is None else edit(text)
    known = {path: text for path, text in after.items() if text is not None}
    lines = [line for path, text in known.items() for line in undone_by_edit(home, call.folder, path, "", text)]
    new = [line for line in lines if _is_first(home / "stopped", call.conversation, line)]
    return _OBJECTION.format(mark=echo.ANSWER, lines="\n".join(new[:_MOST_RECORDS])) if new else ""


def _is_first(folder: Path, conversation: str | None, line: str) -> bool:
    """Leaves an empty file as a mark. If it cannot, the error lets the edit through."""
    record = echo.RECORD_ID.search(line)
    mark = folder / sha256(ascii((conversation, record[0] if record else line)).encode()).hexdigest()[:24]
    if mark.exists():
        return False
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
            old.unlink(missing_ok=True)
    mark.touch()
    return True
