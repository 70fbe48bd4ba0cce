"""What a page is, the Jinja environment, and the marks by which a page is known as onrecord's and as unedited."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..knowledge.hashing import digest
from ..knowledge.records import Record
from ..knowledge.store.database import Database
from ..text.echo import PAGE_END, PAGE_START
from . import citations, markdown
from .markdown import Markdown

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")
_MARK = re.compile(rf"{PAGE_START} ([0-9a-f]{{12}})\b.*\n")

Values = dict[str, Any]  # for a template


@dataclass(frozen=True)
class Renderer:
    """Renders one project's pages.

    Templates print every value through `markdown.inline` unless it is `Markdown` already. Filters: `code`, `block`,
    `shorten`, `day`, `count`, `markdown` for a macro's output, and for a `Citation`, `quoted` and `cited`. Functions:
    `source_line`, and `file(name)` for the target of a link to another page.
    """

    project: str
    renamed: Mapping[str, str] = field(default_factory=dict)  # pages whose usual name is taken by somebody's file

    def file(self, name: str) -> Markdown:
        return Markdown(self.renamed.get(name, name))

    def render(self, template: str, **values: object) -> str:
        text = environment().get_template(template).render(project=self.project, file=self.file, **values)
        body = f"{text.strip()}\n\n{PAGE_END}\n"
        return f"{PAGE_START} {digest(body, length=12)}: generated; correct it with `onrecord review` -->\n{body}"


@dataclass(frozen=True)
class Project:
    """What a page may load its data from."""

    name: str
    database: Database
    records: list[Record]
    renderer: Renderer
    pages: dict[str, str] = field(default_factory=dict)  # those rendered so far


class Page(NamedTuple):
    """A line of `project.PAGES`. `load` yields the template's values once for each file, or not at all."""

    name: str  # a `*` in it stands for the value `stem`
    template: str
    load: Callable[[Project], Iterable[Values]]


def is_ours(text: str) -> bool:
    return _MARK.match(text) is not None


def is_unedited(text: str) -> bool:
    mark = _MARK.match(text)
    return mark is not None and mark[1] == digest(text[mark.end() :], length=12)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@cache
def environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES),
        finalize=lambda v: v if isinstance(v, Markdown) else markdown.inline("" if v is None else str(v)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update(
        markdown=Markdown,
        code=markdown.code,
        block=markdown.block,
        shorten=markdown.shorten,
        day=citations.day,
        count=count,
        quoted=citations.quoted,
        cited=citations.cited,
    )
    jinja.globals.update(source_line=citations.source_line)  # pyright: ignore[reportCallIssue, reportArgumentType]
    return jinja
