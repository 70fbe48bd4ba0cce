"""Issues as Markdown files. A person replies at the end of one, and closes it by its `state` or by moving it down."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from ..knowledge.errors import describe
from ..knowledge.files import write_atomically
from ..knowledge.settings.issues import Destination
from ..text.decoding import decode
from ..text.echo import PAGE_END, PAGE_START
from ..text.times import iso
from . import Comment, Issue, TrackerError

_NUMBER = re.compile(r"[0-9]{1,9}")
_FIELD = r"(?im)^{}: *[\"']?([^\s\"']+)"
_REPLIES = "## Replies"
_PARTS = re.compile(rf"(.*?)^# .*?({PAGE_START}.*{PAGE_END})(.*)", re.DOTALL | re.MULTILINE)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        self.name = self.address = str(self.path)

    @classmethod
    def open(cls, settings: Destination) -> Self:
        if not settings.folder:
            raise TrackerError("It has no pages yet for its issues to lie among. Set `folder` under [issues].")
        return cls(settings.folder)

    def public(self) -> bool:
        return False

    def issues(self) -> Iterator[Issue]:
        with self._explained("read"):
            for file in sorted(self.path.rglob("*.md")):
                head, start, rest = _text(file).partition(PAGE_START) if file.is_file() else ("", "", "")
                if start:
                    closed = file.parent != self.path or _field("state", head).lower() not in ("open", "")
                    yield Issue(_number(file), str(file), start + rest, not closed, iso(_field("filed", head)), 1)

    def comments(self, issue: Issue) -> Iterator[Comment]:
        replies = issue.body.partition(PAGE_END)[2].replace(_REPLIES, "", 1)
        for paragraph in filter(str.strip, re.split(r"\n\s*\n", replies)):
            yield Comment(Path(issue.url).name, paragraph.strip(), None)

    def create(self, title: str, body: str, labels: Sequence[str]) -> Issue:
        """`title` must be safe as Markdown. The file's name holds none of it, so that it can be forgotten."""
        at = iso(datetime.now(UTC))
        with self._explained("write to"):
            number = 1 + max(map(_number, self.path.rglob("*.md")), default=0)
            file = self.path / f"{number:04}.md"
            text = f"---\nstate: open\nfiled: {at}\n---\n\n# {title}\n\n{body.strip()}\n\n{_REPLIES}\n\n"
            write_atomically(file, text.encode())
        return Issue(number, str(file), body, at=at)

    def issue(self, number: int) -> Issue | None:
        return next((issue for issue in self.issues() if issue.number == number), None)

    def edit(self, issue: Issue, body: str, reopen: bool) -> None:
        file = Path(issue.url)
        with self._explained("write to"):
            head = _text(file).partition(PAGE_START)[0]
            head = re.sub(r"(?im)^state:.*", "state: open", head, count=1) if reopen else head
            write_atomically(file, (head + body).encode())
            if reopen and not (self.path / file.name).exists():
                file.rename(self.path / file.name)

    def close(self) -> None:
        pass

    @contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise TrackerError(f"Cannot {doing} {self.path}: {describe(error)}.") from None


def locate(file: Path) -> list[Path]:
    """An issue's file, which may have been moved to a folder below."""
    return [found for found in sorted(file.parent.rglob(file.name)) if PAGE_START in _text(found)]


def withdraw(file: Path, change: Callable[[str], str]) -> None:
    """Drops an issue's title and changes its body. Its state and its replies stay."""
    rewrite(file, lambda text: _PARTS.sub(lambda part: f"{part[1]}# Withdrawn\n\n{change(part[2])}{part[3]}", text, 1))


def rewrite(file: Path, change: Callable[[str], str]) -> None:
    text = _text(file)
    if (changed := change(text)) != text:
        write_atomically(file, changed.encode())


def _number(file: Path) -> int:
    return int(found[0]) if (found := _NUMBER.match(file.name)) else 0


def _field(name: str, head: str) -> str:
    return found[1] if (found := re.search(_FIELD.format(name), head)) else ""


def _text(file: Path) -> str:
    # PowerShell's `>>` adds UTF-16 to a file of any encoding.
    return decode(file.read_bytes()).replace("\0", "").replace("\r\n", "\n")
