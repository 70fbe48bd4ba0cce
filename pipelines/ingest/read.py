"""Read and redact, as one step in memory: raw text goes in, and none comes out. It needs no store."""

import textwrap
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from typing import cast

from ...knowledge.conversation import Conversation, Skip
from ...knowledge.errors import describe
from ...knowledge.hashing import keyed
from ...knowledge.process import Share
from ...knowledge.store.conversations import in_shards
from ...redaction import Redactor
from ...sources import intake
from ..workers import SHARD_CHARACTERS


@dataclass(frozen=True, slots=True)
class Version:
    """A conversation as one input holds it."""

    id: str
    raw_digest: str
    conversation: Conversation | None  # redacted; None when the store already has this very version


@dataclass(frozen=True, slots=True)
class PartEnd:
    """Follows the conversations of one part of an input."""

    key: str
    stamp: str
    conversations: int = 0
    skips: tuple[Skip, ...] | None = None  # None when the part has not changed, and so was not read


@dataclass(frozen=True)
class Reading:
    source: intake.Input
    digest: str  # of the content that the run saw
    context: str
    resume: bool  # of a repository: the stored commits are passed over
    parts: Mapping[str, str]  # the stamps of the parts that were read before, by their keys


Result = Version | Skip | PartEnd


@dataclass(frozen=True)
class Reader:
    key: bytes
    redactor: Redactor
    seen: Mapping[str, str]  # conversation id to the raw digest of the version last read

    def read(self, reading: Reading, commits: Container[str], share: Share = map) -> Iterator[Result]:
        """This process parses the input, and `share` may have others help to redact it."""
        try:
            items = intake.read_in_parts(reading.source, commits if reading.resume else ())
            for is_part, run in groupby(items, lambda item: isinstance(item, intake.Part)):
                if is_part:
                    yield from (found for part in run for found in self._part(cast(intake.Part, part), reading))
                else:
                    yield from self._shared(cast(Iterator[Conversation | Skip], run), reading.context, share)
        except Exception as error:
            yield self.redacted_skip(unreadable(reading.source, error))

    def numbered(
        self, reading: Reading, commits: Container[str], wanted: Callable[[Conversation | Skip | intake.Part], bool]
    ) -> Iterator[tuple[int, Result]]:
        """The wanted items, each with its position among all."""
        position, source = 0, reading.source
        try:
            for position, item in enumerate(intake.read_in_parts(source, commits if reading.resume else ())):
                if wanted(item):
                    is_part = isinstance(item, intake.Part)
                    results = self._part(item, reading) if is_part else self._redacted([item], reading.context)
                    yield from ((position, result) for result in results)
        except Exception as error:
            yield position + 1, self.redacted_skip(unreadable(source, error))

    def redacted_skip(self, skip: Skip) -> Skip:
        return replace(skip, subject=self.redactor.label(skip.subject))

    def _part(self, part: intake.Part, reading: Reading) -> Iterator[Version | PartEnd]:
        key, stamp = keyed(self.key, "part", part.name), keyed(self.key, reading.context, part.version)
        if reading.parts.get(key) == stamp:
            yield PartEnd(key, stamp)
            return
        count, skips = 0, []
        for found in self._redacted(part.read(), reading.context):
            if isinstance(found, Skip):
                skips.append(found)
            else:
                count += 1
                yield found
        yield PartEnd(key, "" if any(skip.retry for skip in skips) else stamp, count, tuple(skips))

    def _shared(self, items: Iterable[Conversation | Skip], context: str, share: Share) -> Iterator[Version | Skip]:
        """What was read before a fault is yielded before the fault is raised."""
        faults: list[Exception] = []

        def until_a_fault() -> Iterator[Conversation | Skip]:
            try:
                yield from items
            except Exception as error:
                faults.append(error)

        shards = in_shards(until_a_fault(), lambda item: 0 if isinstance(item, Skip) else item.size, SHARD_CHARACTERS)
        yield from chain.from_iterable(share(partial(self._redacted, context=context), shards))
        if faults:
            raise faults[0]

    def _redacted(self, items: Iterable[Conversation | Skip], context: str) -> Iterator[Version | Skip]:
        return (self.redacted_skip(item) if isinstance(item, Skip) else self._version(item, context) for item in items)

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
