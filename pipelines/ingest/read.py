"""Read and redact, as one step in memory: raw text goes in, and none comes out. It needs no store."""

import textwrap
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, replace

from ...knowledge.conversation import Conversation, Skip
from ...knowledge.errors import describe
from ...knowledge.hashing import keyed
from ...redaction import Redactor
from ...sources import intake


@dataclass(frozen=True, slots=True)
class Version:
    """A conversation as one input holds it."""

    id: str
    raw_digest: str
    conversation: Conversation | None  # redacted; None when the store already has this very version


@dataclass(frozen=True)
class Reader:
    key: bytes
    redactor: Redactor
    seen: Mapping[str, str]  # conversation id to the raw digest of the version last read

    def read(self, source: intake.Input, context: str, known: Container[str]) -> Iterator[Version | Skip]:
        return (found for _, found in self.numbered(source, context, known, lambda item: True))

    def numbered(
        self, source: intake.Input, context: str, known: Container[str], wanted: Callable[[Conversation | Skip], bool]
    ) -> Iterator[tuple[int, Version | Skip]]:
        """The wanted items, each with its position among all."""
        position = 0
        try:
            for position, item in enumerate(intake.read(source, known)):
                if wanted(item):
                    yield position, self.redacted_skip(item) if isinstance(item, Skip) else self._version(item, context)
        except Exception as error:
            yield position + 1, self.redacted_skip(unreadable(source, error))

    def redacted_skip(self, skip: Skip) -> Skip:
        return replace(skip, subject=self.redactor.label(skip.subject))

    def _version(self, raw: Conversation, context: str) -> Version | Skip:
        raw_digest = keyed(self.key, context, raw)
        if self.seen.get(raw.id) == raw_digest:
            return Version(raw.id, raw_digest, None)
        try:
            # The whole of a grown chat is scanned again: a secret named in its new part may stand bare in the old.
            clean = self.redactor.conversation(raw)
            if (title := _short(clean.title)) != clean.title:
                # A cut changes what stands next to what, so the rules get the last word.
                clean = replace(clean, title=self.redactor.text(title))
        except Exception as error:
            reason = f"conversation left out because redaction failed ({describe(error)})"
            return Skip(reason, keyed(self.key, raw.id, length=8), warning=True, retry=True)
        return Version(clean.id, raw_digest, clean)


def unreadable(source: intake.Input, error: Exception) -> Skip:
    return Skip(f"could not be read ({describe(error)})", str(source.path), warning=True, retry=True)


def _short(title: str) -> str:
    """Titles are cut only now, because a cut before redaction could leave half a secret."""
    line = " ".join(title[:400].split())
    short = textwrap.shorten(line, 100, placeholder="…", break_on_hyphens=False)
    return (line[:99] + "…" if short == "…" else short) or "Untitled"
