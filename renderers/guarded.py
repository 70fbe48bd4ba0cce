"""GUARD.md: the records that `onrecord guard` needs where there is no home, as JSON Lines within a page.

Being a page, it carries onrecord's mark, so it is never read as evidence or as a doc, and `forget` makes it anew.
"""

import json
import re
from collections.abc import Sequence

from ..knowledge.guarded import COMMITS, GUARD_FILE, QUOTES, guarded
from ..knowledge.records import Record
from .markdown import Markdown
from .page import Renderer

_UNREAD = {"history", "entities", "paths", "ref_url", "importance", "seen_in", "topic", "model"}
_UNSAFE = re.compile(r"<(?=!--)|[\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff]")


def render_guarded(records: Sequence[Record], renderer: Renderer) -> dict[str, str]:
    """Returns the page by its file name, or nothing for a project with no record to guard."""
    rows = Markdown("\n".join(map(_row, guarded(records))))
    return {GUARD_FILE: renderer.render("guard.md.jinja", rows=rows)} if rows else {}


def _row(record: Record) -> str:
    """Its id comes first, so that a line which is pasted alone is known as an echo."""
    needed = {
        "evidence": tuple(citation.model_copy(update={"author": None}) for citation in record.evidence[:QUOTES]),
        "links": tuple(link for link in record.links if link.type == "implemented_by")[:COMMITS],
        "landed_in": record.landed_in[:COMMITS],
    }
    fields = record.model_copy(update=needed).model_dump(mode="json", exclude=_UNREAD, exclude_defaults=True)
    fields = {"id": record.id} | fields
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(fields, ensure_ascii=False))
