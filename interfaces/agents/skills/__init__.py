"""The skills. Each is marked as a page is, so that its text is no evidence when it comes back in a chat."""

from pathlib import Path
from string import Template

from ....text.echo import ANSWER, PAGE_END, PAGE_START

NAMES = ("why", "check", "handover", "note", "backlog")
MARK = f"{PAGE_START} skill"


def path_of(name: str, folder: Path) -> Path:
    return folder / f"onrecord-{name}" / "SKILL.md"


def text_of(name: str, command: str) -> str:
    return Template(Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")).substitute(
        onrecord=command,
        start=f"{MARK}: `onrecord agents install --skills` renews this file; delete this line to keep your changes -->",
        end=PAGE_END,
        handover=f"{PAGE_START} handover -->",
        answer=ANSWER,
    )
