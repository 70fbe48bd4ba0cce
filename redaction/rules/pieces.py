"""Keys in pieces: wrapped over lines, or split over string literals. Each piece gets a tag, so the layout stays."""

import re
import string
from collections.abc import Iterator
from itertools import islice

from ..spans import Rule, Span, rejudged
from . import fields, keys, prose
from .values import gibberish, placeholder, random_looking
from .words import TECHNICAL, ordinary, parts

_BREAK = r"(?:\r?\n|\x0b{2,4})"
_WRAP = rf"[ \t|]{{0,80}}[\\`]?{_BREAK}(?:[ \t]{{0,40}}(?:[>#+]|//)[ \t])?[ \t|]{{0,80}}"  # perhaps within a box
_LITERALS = r"""\\?["'`][\s\\]{0,40}(?:(?:[+.&,]|\.\.|\|\|)(?: _)?[\s\\]{0,40})?[bfr]?\\?["'`]"""
_JOINT = re.compile(f"(?P<literals>{_LITERALS})|{_WRAP}")
_PIECE = re.compile(r"(?![A-Z][A-Z_]{2,}\d?=(?!=))[\w+/-]++(?:\.[\w+/-]++)*+(?:==?(?![^\s\\\"'`,;)\0]))?")
_ENDS_VALUE = re.compile(r"""[ \t]{0,200}[\\`]?(?:[\r\n\x0b\0]|\Z)|\\?["'`]""")
_NAME_OR_CALL = re.compile(r"[=:(\[@]|[ \t]*[=:]|\t")
_JOINED_LIST = re.compile(r"""[^\]\0]{0,300}\](?:\.join|\))""")
_STRING = re.compile(r"""[^\s"'`\\\0\x03]{1,400}(?=\\?["'`])""")


def rest_of_key(view: str, start: int, end: int) -> Iterator[Span]:
    """The pieces that follow a key."""
    yield from (Span(*piece, "SECRET", spreads=piece[1] - piece[0] >= 8) for piece in _pieces_after(view, end))


def rest_of_literal(view: str, start: int, end: int) -> Iterator[Span]:
    """The literals that a password's is joined to."""
    yield from (Span(*piece, "PASSWORD") for piece in _pieces_after(view, end, wrapped=False))


def _pieces_after(view: str, position: int, *, wrapped: bool = True) -> Iterator[tuple[int, int]]:
    while joint := _JOINT.match(view, position):
        if joint["literals"]:
            piece = _STRING.match(view, joint.end())
            added = re.search(r"[+.&|]", joint[0]) and piece and not re.match(r"[/&?:@,;]", piece[0])
            if not piece or placeholder(piece[0]) or not (_keyish(piece[0], alone="," not in joint[0]) or added):
                return
            if "," in joint[0] and not (wrapped and _JOINED_LIST.match(view, piece.end())):
                return
        else:
            piece = _PIECE.match(view, joint.end()) if wrapped else None
            if not piece or _NAME_OR_CALL.match(view, piece.end()) or keys.ID_PREFIX.match(piece[0]):
                return
            if "|" in joint[0] and not random_looking(piece[0][:200]):  # it may be a table's next row
                return
            if not _keyish(piece[0], alone=bool(_ENDS_VALUE.match(view, piece.end()))):
                return
        yield piece.span()
        position = piece.end()


def _keyish(text: str, *, alone: bool) -> bool:
    """Whether it could be cut from a key. A short piece has little to show for it, and must be `alone` on its line."""
    text = text[:200]
    if len(text) < 3 or placeholder(text) or re.fullmatch(r"[\d.]+[-./][\d./-]+(?:T\w*)?|v?\d+\.\d.*", text):
        return False
    if re.fullmatch("[0-9a-f]+|[0-9A-F]+", text):
        return len(text) > 3 and not ordinary(text) and (alone or (len(text) not in (7, 40) and not text.isdigit()))
    if random_looking(text) or text.endswith("="):
        return True
    words = parts(text)
    if re.search(r"\.[a-z]{1,4}\Z", text) or any(len(word) > 2 and ordinary(word) for word in words):
        return False
    if TECHNICAL.fullmatch(text) and len(words) < 3:
        return False
    joints = len(words) - len(re.findall("[A-Za-z0-9]+", text))
    unsayable = any(map(gibberish, words))
    if len(text) > 12:
        return joints >= len(text) / 5 or (joints >= 2 and unsayable)
    if joints >= 2 or (unsayable and text.isupper()) or re.search(r"\d[A-Z][a-z]|[a-z]\d[A-Za-z]", text):
        return True
    return alone and (unsayable or (joints > 0 and not re.search("[A-Z]?[a-z]{4}", text)))


_KEY_RULES = (*keys.RULES, *fields.RULES, *prose.RULES)
_KEY_CHARACTERS = string.ascii_letters + string.digits + "_+/.-"
_LATER_PIECE = re.compile(r"""["'] ?[+.] ?["']\Z""")


def _joined(view: str, start: int, end: int) -> Iterator[Span]:
    """A first piece that is too short to be known is judged with the others put back in their place."""
    joint = _LAST_JOINT.search(view, max(start, end - 140), end)
    if not joint:
        return
    cut = joint.start()
    line = view[max(0, cut - 120) : cut].rpartition("\0")[2]
    lead = line.rstrip(_KEY_CHARACTERS)
    head = line[len(lead) :]
    if _LATER_PIECE.search(lead, len(lead) - 12):
        return
    if not (joint["literals"] or keys.PREFIX.match(head) or _keyish(head, alone=True)):
        return
    if not (pieces := list(islice(_pieces_after(view, cut), 8))):
        return
    whole = line + "".join(view[first:last][:200] for first, last in pieces) + view[pieces[-1][1] : pieces[-1][1] + 1]
    rules = (*_KEY_RULES, keys.LAST_RESORT) if joint["literals"] else _KEY_RULES
    for span in rejudged(whole, rules):
        if span.start < len(line) < span.end:
            yield span._replace(start=cut - len(line) + span.start, end=cut, spreads=False)
            yield from (Span(*piece, span.kind) for piece in pieces)
            return


_LAST_JOINT = re.compile(rf"(?<=[\w+/.-])(?:{_JOINT.pattern})[\w+/-]{{4}}\Z")
_MARKS = rf"(?i:key|token|secret|bearer|salt)|\b(?:{keys.PREFIXES}|AKIA|eyJ)"
RULES = (
    Rule(r"""[\w-]\\?["'`](?:[\s\\]+|[\s\\]*(?:[+.&]|\.\.|\|\|)(?: _)?[\s\\]*)[bfr]?\\?["'`][\w+/-]{4}""", _joined),
    Rule(rf"(?:{_MARKS})(?:[^\n\x0b\x00]*[\w+/.-])?[\\`]?{_BREAK}(?:[ \t>#]|// )*[\w+/-]{{4}}", _joined),
)
