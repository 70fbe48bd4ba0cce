"""ACTIONS.md: all that waits for a person, in every project. One narrow column, for a phone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from ..knowledge.attention import VETO_HOURS
from ..knowledge.records import Record
from .markdown import Markdown
from .page import Renderer

_SHOWN = 100  # besides those that block
_PLAIN_URL = re.compile(r"https?://[\w.:/%-]+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Action:
    verb: str
    record: Record
    number: int | None = None  # of its issue
    url: str | None = None
    filed: str | None = None

    @property
    def since(self) -> str | None:
        """When it was first said: saying it again does not make it younger."""
        return self.record.history[0].at if self.record.history else self.record.as_of

    @property
    def issue(self) -> Markdown:
        name = f"issue {self.number}"
        return Markdown(f"[{name}]({self.url})" if self.url and _PLAIN_URL.fullmatch(self.url) else name)

    @property
    def deadline(self) -> str | None:
        end = self.filed and datetime.fromisoformat(self.filed) + timedelta(hours=VETO_HOURS)
        return f"{end:%Y-%m-%d %H:%M} UTC" if end else None


def actions_page(actions: Sequence[Action], missing: Mapping[str, int], dormant: int = 0) -> str:
    """`missing` counts, by project, the records that the docs lack and that have no issue; `dormant` old open ones."""
    oldest = sorted(actions, key=lambda action: (action.since or "~", action.record.id, action.verb))
    blocking = [action for action in oldest if action.record.kind == "blocker"]
    others = [action for action in oldest if action.record.kind != "blocker"]
    return Renderer("").render(
        "actions.md.jinja",
        total=len(actions),
        projects=len({action.record.project for action in actions}),
        sections=[("Blocking", blocking), ("Waiting, oldest first", others[:_SHOWN])],
        more=len(others[_SHOWN:]),
        dormant=dormant,
        missing=sorted(missing.items()),
    )
