"""Masks a group of texts that belong together, so that what one of them gives away is removed from all."""

import re
import time
import unicodedata
from base64 import b64decode
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from itertools import accumulate
from typing import Any
from urllib.parse import quote, unquote

import re2

from ..knowledge.hashing import keyed
from ..knowledge.settings.redaction import RedactionSettings
from . import names, presidio, rules
from .denied import DenyList
from .forgotten import Forgotten
from .rules import neighbours
from .rules.tables import answered
from .rules.values import password_like
from .rules.words import STOCK, ordinary
from .spans import Span, compile_gate, merged, outside_tags, stands_alone
from .spelling import blanked
from .view import view_of

_BATCH = 1 << 20  # characters scanned in one call
_BETWEEN = "\n\0\n"  # the line ends stop a word, and the NUL stops what may run over lines
_ROUNDS = 12
_SECONDS, _SECONDS_PER_MB = 60, 60  # of CPU time: far more than any text needs
_LONGEST_ANSWER = 400
_MOST_USES_OF_A_WORD = 12
_NUMBERS = {"PHONE", "AADHAAR", "CARD", "ACCOUNT"}
_CASELESS = {"EMAIL", "UPI", "PAN", "GSTIN", "IFSC", "IBAN"}
_NAMES = {"PRIVATE", "FORGOTTEN", "NAME"}
_WORDS = (re.compile(r"[^\s\"'`=]{4,}"), re.compile(r"\w\S{2,200}\w"))  # with and without punctuation around them

Found = defaultdict[str, list[Span]]


class Masker:
    def __init__(self, key: bytes, settings: RedactionSettings, forgotten: Forgotten) -> None:
        self.key = key
        self.forgotten = forgotten
        self.model = settings.names_model if settings.names else None
        self.recognizers = settings.recognizers
        self.allowed = re.compile("|".join(map(_wildcard, settings.allow)) or "(?!)", re.IGNORECASE)
        self.patterns: list[tuple[str, Any]] = [
            (name.upper(), re2.compile(pattern)) for name, pattern in settings.patterns.items()
        ]
        self.denied = DenyList(settings.deny)

    def mask(
        self,
        texts: Iterable[str],
        *,
        ids: Iterable[str] = (),
        exchanges: Iterable[tuple[str, str]] = (),
    ) -> tuple[dict[str, str], dict[str, str]]:
        """What each text and each id becomes. `exchanges` pairs a turn with the turn that answers it.

        A tag changes what stands next to its neighbours, so changed texts are scanned again until nothing is found.
        That is what makes redacting twice equal to redacting once.
        """
        results = {text: text for text in texts}, {id: id for id in ids}
        deadline = time.thread_time() + _SECONDS + _SECONDS_PER_MB * sum(map(len, results[0])) / 1e6
        pending = [list(result) for result in results]
        known: dict[str, str] = {}
        for attempt in range(_ROUNDS):
            found = [
                _scan(pending[0], lambda text, view: self._spans(text, view, deadline)),
                _scan(pending[1], lambda text, view: self._id_spans(text, view, deadline)),
            ]
            for question, answer in exchanges if attempt == 0 else ():
                if len(answer) <= _LONGEST_ANSWER:
                    spans = answered(view_of(question[-_LONGEST_ANSWER:]), view_of(answer))
                    found[0][answer] += (span for span in spans if not self._allows(answer, span))
            secrets = {value: kind for value, kind in _secrets(found[0]) if value not in known}
            known |= secrets
            for place, result in enumerate(results):
                if secrets:
                    _add_bare(secrets, set(result.values()), found[place])
                changed = {text: self._tagged(text, spans) for text, spans in found[place].items() if spans}
                pending[place] = list({new for old, new in changed.items() if new != old})
                if changed:
                    result.update({original: changed[text] for original, text in result.items() if text in changed})
            if not any(pending):
                return results
        raise TimeoutError

    def without_forgotten(self, text: str) -> str:
        return self._tagged(text, [Span(*place, "FORGOTTEN") for place in self.forgotten.places(self.key, text)])

    def with_tags(self, text: str, tags: set[str]) -> str:
        """Masks secrets that are known only by their tags."""
        kinds = sorted({tag[1:].rpartition("_")[0] for tag in tags} & {"PASSWORD", "SECRET"})
        spans = [
            Span(*word.span(), kind)
            for kind in kinds
            for pattern in _WORDS
            for word in pattern.finditer(text)
            if self.tag(kind, word[0]) in tags and _distinctive(word[0])
        ]
        return self._tagged(text, spans)

    def _spans(self, text: str, view: str, deadline: float) -> Iterator[Span]:
        spans = [*rules.find(view, deadline), *(names.find(self.model, text) if self.model else ())]
        spans += list(neighbours.find(text, view, spans, deadline))
        for offset, part in _parts(view) if self.recognizers else ():
            found = (span for name in self.recognizers for span in presidio.find(name, part, deadline))
            spans += (Span(offset + span.start, offset + span.end, span.kind) for span in found)
        yield from (span for span in spans if not self._allows(text, span))
        yield from self._own_spans(text)

    def _id_spans(self, text: str, view: str, deadline: float) -> Iterator[Span]:
        """Ids are random by nature, so only what is certain goes: not a string that merely looks like a key."""
        for span in rules.find(view, deadline):
            guessed = not span.spreads and (span.kind == "SECRET" or text[span.start : span.end].isdigit())
            if not guessed and not self._allows(text, span):
                yield span
        yield from self._own_spans(text)

    def _own_spans(self, text: str) -> Iterator[Span]:
        """What the user named: forgotten values, the deny list and patterns."""
        for start, end in self.forgotten.places(self.key, text):
            yield Span(start, end, "FORGOTTEN")
        for start, end in self.denied.places(text):
            yield Span(start, end, "PRIVATE")
        for offset, part in _parts(text) if self.patterns else ():
            for kind, pattern in self.patterns:
                for match in pattern.finditer(part):
                    start, end = match.span(next((n + 1 for n, g in enumerate(match.groups()) if g is not None), 0))
                    if end > start and not self.allowed.fullmatch(part[start:end]):
                        yield Span(offset + start, offset + end, kind)

    def _allows(self, text: str, span: Span) -> bool:
        return bool(self.allowed.fullmatch(text, span.start, span.end))

    def _tagged(self, text: str, spans: list[Span]) -> str:
        pieces, position = [], 0
        for whole in merged(spans):
            for span in outside_tags(text, whole):
                pieces += text[position : span.start], self.tag(span.kind, text[span.start : span.end])
                position = span.end
        return "".join(pieces) + text[position:]

    def tag(self, kind: str, value: str) -> str:
        """The same tag for one value however it is spaced or cased, where that does not change its meaning."""
        if kind in _NUMBERS:
            value = re.sub(r"\D", "", view_of(value))[-10 if kind == "PHONE" else 0 :]
        elif kind == "IP":
            value = value.lower().replace("-", ".")
        elif kind in _NAMES:
            value = unicodedata.normalize("NFC", "".join(blanked(value).split())).lower()
        elif kind in _CASELESS:
            value = "".join(value.lower().split())
        return f"[{kind}_{keyed(self.key, 'tag', value, length=6)}]"


def _wildcard(entry: str) -> str:
    return translate(re.sub(r"[?\[]", r"[\g<0>]", entry))


def _scan(texts: Iterable[str], spans_in: Callable[[str, str], Iterable[Span]]) -> Found:
    """Scans many texts in few calls, joined by what no storable text holds."""
    found: Found = defaultdict(list)
    for batch in _batches(texts):
        joined = _BETWEEN.join(batch)
        starts = [0, *accumulate(len(text) + len(_BETWEEN) for text in batch)]
        for span in spans_in(joined, _BETWEEN.join(map(view_of, batch))):
            place = bisect_right(starts, span.start) - 1
            text, start = batch[place], starts[place]
            found[text].append(span._replace(start=span.start - start, end=min(span.end - start, len(text))))
    return found


def _parts(joined: str) -> Iterator[tuple[int, str]]:
    """Each text of a batch after its offset, for patterns whose ^ and $ must mean what they say."""
    parts = joined.split(_BETWEEN)
    return zip(accumulate((len(part) + len(_BETWEEN) for part in parts), initial=0), parts, strict=False)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _secrets(found: Found) -> Iterator[tuple[str, str]]:
    """The values to look for where they stand bare, in each spelling, with their kinds."""
    for text, spans in found.items():
        for span in spans:
            if span.spreads and span.end - span.start <= 1000:
                value = text[span.start : span.end]
                forms = {value, value.rstrip("!?"), unquote(value), quote(value, safe="")}
                if span.kind in _NUMBERS:
                    forms.add(re.sub(r"\D", "", value))
                elif span.kind == "SECRET":
                    forms.update(_decoded(value))
                yield from ((form, span.kind) for form in sorted(forms) if _distinctive(form))


def _decoded(value: str) -> Iterator[str]:
    """The password behind a manifest's or a header's Base64, if that is what it holds."""
    with suppress(ValueError):
        text = b64decode(value, validate=True).decode("ascii").strip().split(":", 1)[-1]
        if text.isprintable() and "/" not in text and len(text) >= 8 and " " not in text and password_like(text):
            yield text


def _distinctive(value: str) -> bool:
    """Whether removing it everywhere leaves ordinary words and numbers alone."""
    if value.isdigit():
        return len(value) >= 4 and not re.fullmatch(r"(?:19|20)\d\d|\d0+|1234|12345|8080|5432|3306", value)
    if re.fullmatch(r"[A-Za-z_-]+", value):
        words = re.split("[_-]", value)
        return len(value) >= 5 and sum(ordinary(word) or word.lower() in STOCK for word in words) * 2 < len(words)
    return len(value) >= 5 and "\0" not in value and "\x03" not in view_of(value)


def _add_bare(secrets: dict[str, str], texts: Iterable[str], found: Found) -> None:
    spelled = sorted({_latin(value) for value in secrets}, key=lambda value: (value[:3], -len(value), value))
    gate = compile_gate("|".join("".join(f"\\x{byte:02x}" for byte in value) for value in spelled))
    places = []
    for text in texts:
        for match in gate.finditer(_latin(text)):
            start, end = match.span()
            value = text[start:end]
            if value in secrets and _has_room(text, start, end):
                places.append((text, value, Span(start, end, secrets[value])))
    uses = Counter(value for _, value, _ in places)
    for text, value, span in places:
        # A plain word that fills the conversation is its subject, such as a project's name reused as a password.
        if span.kind == "NAME" or not (value.isalpha() and value.islower() and uses[value] > _MOST_USES_OF_A_WORD):
            found[text].append(span)


def _latin(text: str) -> bytes:
    return text.encode("latin-1", "replace")


def _has_room(text: str, start: int, end: int) -> bool:
    """A number or a short value must stand alone; any other may be part of a word."""
    value = text[start:end]
    if not value.isdigit() and len(value) >= (10 if value.isalpha() else 7):
        return True
    first = max(0, start - 3)
    return stands_alone(view_of(text[first : end + 1]), start - first, end - first)
