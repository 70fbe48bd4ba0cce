"""What a reply says to an offer: yes or no to the whole, or to each of the things that it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....text.terms import chat_terms
from .acts import LIKELIER_THAN_NOT, SHORT_TURN, Reply, Response, reply_act, replying, responds
from .dialogue import Sentence

_CLAUSE = re.compile(r"(?:[^,;:!?.—–]|[.,:](?=\S))+?(?:[,;:!?.—–]+(?:\s|$)|[—–]| - |$|(?= but ))")
# Particles that may be a "yes", or only the start of something else.
_PARTICLES = re.compile(r"(?:(?:ok(?:ay)?|k|alright|right|fine|good|great|cool|then|so|well|ah|oh|hm+)\b\W*)+", re.I)
_LABEL = re.compile(
    r"(?:(?i:option|approach|number|plan) |#)(?P<named>[A-Fa-f1-9])\b"
    r"|(?<![\w'./-])\(?(?P<bare>[A-Fb-f1-9]|a(?=\W*$))\)?(?![\w'/-]|\.\w)"
    r"|(?i:(?:the )?\b(?P<ordinal>first|second|third|fourth|last|former|latter|middle)"
    r"(?: (?:one|option|approach|idea)\b|(?=\W*$| please)))"
)
_ORDINALS = {"first": 0, "former": 0, "second": 1, "middle": 1, "third": 2, "fourth": 3, "last": -1, "latter": -1}
_WITHHOLDING = ("declines", "undoes", "defers", "waives", "jokes", "reports")
_BEHAVIOUR: tuple[tuple[Reply, Response], ...] = (("declines", "leaves"), ("accepts", "did"))
_CLAUSES_READ = 5
_PLAINLY = 0.75  # what words must reach that do not open the reply
_WITH_SUPPORT = 0.15  # and what is enough if the assistant then behaves accordingly


@dataclass(frozen=True, slots=True)
class Clause:
    sentence: Sentence
    text: str
    end: int  # in the sentence's text

    @property
    def rest(self) -> str:
        return self.sentence.text[self.end :].strip()

    @property
    def act(self) -> str:
        return "asks" if self.text.endswith("?") else reply_act(self.text)


@dataclass(frozen=True, slots=True)
class Verdict:
    act: str
    clause: Clause  # the last that gives it
    faint: bool = False  # a mere "ok"


def clauses(some: Sequence[Sentence]) -> list[Clause]:
    found = ((s, match) for s in some for match in _CLAUSE.finditer(s.text))
    return [Clause(s, text, match.end()) for s, match in found if (text := match[0].strip(" ,;:.!—–-"))]


def verdict(reply: Sequence[Sentence], then: Sequence[Sentence]) -> Verdict | None:
    """Reads the reply's opening clauses, else its last, and leans on `then`, the assistant's answer to it."""
    if not (said := clauses(reply[:3])[:_CLAUSES_READ]):
        return None
    if (whole := reply_act(reply[0].text)) in ("waives", "jokes", "reports"):
        return Verdict(whole, said[0])
    opening: list[Clause] = []
    for clause in said:
        if clause.act not in ("accepts", "chats", *_WITHHOLDING) and not _PARTICLES.fullmatch(clause.text):
            break
        overrules = clause.act in _WITHHOLDING and all(c.act == "chats" for c in opening)
        if opening and not overrules and (clause.text.startswith("but ") or len(chat_terms(clause.text)) > 2):
            break
        opening.append(clause)
    if against := [clause for clause in opening if clause.act in _WITHHOLDING]:
        act = "defers" if any(clause.act == "defers" for clause in against) else against[0].act
        return Verdict(act, against[-1])
    if agreeing := [c for c in opening if c.act == "accepts" and not _PARTICLES.fullmatch(c.text)]:
        return Verdict("accepts", agreeing[-1])
    bare = (c for c in said if c.sentence is reply[0] and not chat_terms(c.text) and not c.rest)
    if refusal := next((clause for clause in bare if replying(clause.text, "declines") > _PLAINLY), None):
        return Verdict("declines", refusal)
    last = clauses(reply)[-1]
    if len(reply) <= 3 and not any(clause.act == "asks" for clause in said):
        for act, response in _BEHAVIOUR:
            plainly = len(chat_terms(last.text)) <= 1 and not _PARTICLES.fullmatch(last.text)
            if plainly and replying(last.text, act) > _PLAINLY:
                return Verdict(act, last)
            backed = not opening and len(reply) + len(then) <= SHORT_TURN and responds(then, response) > _PLAINLY
            if backed and replying(said[0].text, act) > _WITH_SUPPORT:
                return Verdict(act, said[0])
    return Verdict("accepts", opening[0], faint=True) if opening and opening[0].act == "accepts" else None


def verdicts_on(choices: Sequence[tuple[str, str]], reply: Sequence[Sentence]) -> Iterator[tuple[int, bool, Clause]]:
    """Yields each of the (label, text) choices that a clause names and judges: its place, and whether it is wanted."""
    for clause in clauses(reply[:3])[:_CLAUSES_READ]:
        for part in re.split(r" and (?=(?:yes|no|not)\b)", clause.text.removeprefix("but ")):
            labelled = _by_label(choices, part)
            if not part.endswith("?") and (found := labelled or _by_name(choices, part)):
                place, (start, end) = found
                # The classifier knows every option by one letter.
                wording = f"{part[:start]}B{part[end:]}"
                wanted, unwanted = replying(wording, "accepts"), replying(wording, "declines")
                besides = 3 if labelled else len(chat_terms(part[start:end]))  # a word may match by chance
                if max(wanted, unwanted) > LIKELIER_THAN_NOT and len(chat_terms(wording)) <= besides:
                    yield place, wanted > unwanted, clause


def _by_label(choices: Sequence[tuple[str, str]], text: str) -> tuple[int, tuple[int, int]] | None:
    labels = [label.lower() for label, _ in choices]
    found = []
    for match in _LABEL.finditer(text):
        label = (match["named"] or match["bare"] or "").lower()
        if match["ordinal"] and (place := _ORDINALS[match["ordinal"].lower()]) < len(choices):
            found.append((place % len(choices), match.span()))
        elif label and label in labels:
            found.append((labels.index(label), match.span()))
    return found[0] if len(found) == 1 else None


def _by_name(choices: Sequence[tuple[str, str]], text: str) -> tuple[int, tuple[int, int]] | None:
    own = [chat_terms(wording) for _, wording in choices]
    telling = [terms.difference(*own[:n], *own[n + 1 :]) for n, terms in enumerate(own)]
    named = [n for n, terms in enumerate(telling) if terms & chat_terms(text)]
    if len(named) != 1:
        return None
    words = re.finditer(r"(?:\bthe )?([\w-]+)(?: (?:one|option|idea|route|approach)\b)?", text, re.IGNORECASE)
    spans = [word.span() for word in words if chat_terms(word[1]) & own[named[0]]]
    return (named[0], (spans[0][0], spans[-1][1])) if spans else None
