"""A sentence as a statement: the same words, less the throat-clearing, with the reason set apart."""

import math
import re
from functools import lru_cache

from ....text.terms import chat_terms
from ..written import LEANS_BACK, TROUBLE, plain
from .dialogue import Sentence, phrase

_MARKER = re.compile(
    r"(?:[-*+•] +(?:\[[ xX-]\] +)?|#+ +|[✅❌⚠️❓]+ *)*(?:\*\*)?"
    r"(?:(?i:option|approach|fix|step|issue) +#?\w{1,2}\b[ :.)—–-]*|\(?(?:\d{1,2}|[A-Za-z])[.)] +|\(\d+\) +)?"
)
_FILLER = re.compile(
    r"(?:(?:ok(?:ay)?|ye(?:s|ah?|p)|yup|sure|right|alright|fine|cool|great|perfect|good(?: call| point| catch)?"
    r"|thanks|hm+|ah|oh|uh+|um+|well|so|and|but|also|anyway|actually|btw|fyi|honestly|then|please|done|agreed|got it"
    r"|understood|you're right|nope|nah|on second thoughts?|change of plans?|by the way|certainly|absolutely"
    r"|of course|on another note|for the record|one more thing|in short|basically|now(?=,)"
    r"|\w{4,}ly(?=,? (?:I|we|let)\b))(?:[\s,.!:;—–]"
    r"|- )+|sounds good\W+|no[,.!:;—–]+\s*)+",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:(?:the |my |final |key )?(?:decision|decided|fix|result|solution|recommend(?:ation|ed)(?: fix)?|summary|note"
    r"|change|rule|requirement|update|answer|net effect|bottom line|open question|question|blocker"
    r"|lesson(?: learn(?:ed|t))?|gotcha|root cause|todo)s?(?: from now on)? ?[:—–] *)",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"(?:#\d{1,3}|option \w) ?[—–:-] +", re.IGNORECASE)
_LETS_NOT = re.compile(r"let'?s (?:just )?not ", re.IGNORECASE)
# Without any of these, what is left is an imperative or a noun phrase that says the same.
_FRAME = re.compile(
    r"(?:let'?s|let us|(?:now )?let me|(?:can|could|would) you(?! like)(?: please)?) (?:just |also |now )?(?!not\b)"
    r"|I(?:'d| would)? (?:strongly |also )?(?:suggest|recommend|propose)(?: that)?(?: (?:we|you))? (?!against|not\b)"
    r"|(?:it (?:might|may|would) be worth|you (?:might|may) want to|have you considered) "
    r"|one option is(?: to)? |my (?:recommendation|suggestion|proposal) (?:is|would be)(?: to| that we)?:? "
    r"|(?:(?:shall|should) (?:I|we)|(?:do you )?want me to|would you like me to) (?:also )?|how about (?:we )?"
    r"|(?:I|we)(?:'ve| have)? (?:decided|agreed) (?:to |that (?=we)|(?=we))"
    r"|(?:I think )?(?:we|you) (?:should|could) (?!not\b|never\b|have\b)"
    r"|I(?:'d| would) (?=go with|use|keep|move|store|switch|put|set up|add|split|replace|host|build)"
    r"|the (?:right |clean(?:e[rs]t?)? |simple(?:r|st) |safe(?:r|st) |better |best |proper )?"
    r"(?:fix|solution|approach|design|way) is to ",
    re.IGNORECASE,
)
# An agent announces its work in the first person, which a heading does not need.
_ANNOUNCES = re.compile(
    r"(?:(?:now|next|first|so|then),? )?(?:if you(?:'d)? (?:want|like),? )?"
    r"I(?:'ll| will|'m going to| am going to| can| could|'m(?= \w+ing)|(?:'ve| have)?(?= \w+ed\b))"
    r"(?: also| just| now)? (?!not\b|never\b|need\b)",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"(?:[,;]|\s[—–-])?\s+((?:because|so that|(?<=, )since"
    r"|since(?= (?:we|it|they|the|there|that|this|I|you)\b))\s(?!of (?:this|that)).{8,})",
    re.DOTALL,
)
_GIVES_A_REASON = re.compile(
    r"(?:because|that way|otherwise|the reason|reason:|this way|(?:this|that) (?:avoids|prevents|keeps))\b",
    re.IGNORECASE,
)
_COMPLAINT = phrase(r"keeps? \w+ing|too \w+|can't|cannot|(?:doesn't|don't|won't) (?:scale|work|support|fit)")
_POINTING = phrase(
    r"^(?:\w+ ){0,2}(?:it|that|this|them|those|these|both|the same)(?= (?:to|in|on|as|is|was|for|and|but|then|now"
    r"|again|out|up|way|one)\b|\W*$)|#\d{1,2}|option \w|above|below"
)
_NARRATES = re.compile(r"(?:now,? )?(?:let me|I'll|I will|I'm|I am|I need to|next,? I)\b", re.IGNORECASE)
_LINKED_FILE = re.compile(r"\[([^\[\]]+\.\w+(?::\d+)?)\]")
_FILE_LIST = re.compile(r"`?[\w./-]+\.\w{1,5}(?::[\d-]+)?`?(?: ?\([^)]*\))? *(?:[-—–:]|$)")


@lru_cache(maxsize=5_000)
def bare(text: str) -> str:
    """Without list marker, Markdown, fillers and labels such as "Decision:"."""
    if text.startswith("|"):
        text = ": ".join(cell for cell in map(str.strip, text.split("|")) if re.search(r"[^\W\d]{2}", cell))
    marker = _MARKER.match(text)
    text = text[marker.end() if marker else 0 :]
    text = plain((_LINKED_FILE.sub(r"`\1`", text) if "[" in text else text).replace("``", "`"))
    for prefix in (_FILLER, _LABEL, _FILLER, _REFERENCE):
        if (found := prefix.match(text)) and found.end() < len(text):
            text = text[found.end() :]
    return text


def unframed(text: str) -> str:
    """ "I suggest we move X" and "Shall I move X?" both become "move X"."""
    if found := _LETS_NOT.match(text):
        return f"do not {text[found.end() :]}"
    found = _FRAME.match(text)
    return text[found.end() :].rstrip("?") if found else text


def claim_and_reason(sentence: Sentence, text: str | None = None) -> tuple[str, str | None]:
    """The reason is a slice of the sentence as it was said."""
    claim = unframed(text or bare(sentence.text))
    if not sentence.user and (announcement := _ANNOUNCES.match(claim)):
        claim = claim[announcement.end() :]
    said, kept = _REASON.search(sentence.passage.text), _REASON.search(claim)
    if (
        not said
        or not kept
        or kept.start() < 12
        or claim.count("(", 0, kept.start()) > claim.count(")", 0, kept.start())
    ):
        return claim, None
    return claim[: kept.start()], said[1]


def reason_beside(sentence: Sentence, before: Sentence | None, after: Sentence | None) -> Sentence | None:
    """The next sentence if it is worded as a reason; or, in a short prompt, a complaint just before about the same."""
    if (
        after
        and after.turn == sentence.turn
        and after.passage.line == sentence.passage.line
        and _GIVES_A_REASON.match(after.text)
    ):
        return after
    if (
        before
        and before.turn == sentence.turn
        and sentence.user
        and sentence.siblings <= 3
        and not before.text.endswith("?")
    ):
        return (
            before
            if _COMPLAINT.search(before.text) and TROUBLE.search(before.text) and len(chat_terms(before.text)) >= 3
            else None
        )
    return None


def standing(sentence: Sentence) -> float:
    """From 0 to 1: how well a sentence would be understood with nothing around it, by its form."""
    return math.prod(factor for present, factor in faults(sentence) if present)


def faults(sentence: Sentence) -> tuple[tuple[bool, float], ...]:
    text = bare(sentence.text)
    words = len(text.split())
    return (
        (len(chat_terms(text)) < 2, 0.05),
        (len(chat_terms(text)) < 4, 0.5),
        (words < 6, 0.5),
        (words > 40, 0.6),
        (bool(LEANS_BACK.match(text[:1].upper() + text[1:])), 0.3),
        (bool(_POINTING.search(unframed(text))), 0.4),
        (text.endswith(":"), 0.4),
        (unframed(text).endswith("?"), 0.15),
        (bool(_NARRATES.match(text)), 0.5),
        (bool(_FILE_LIST.match(text)), 0.5),
        (sentence.passage.kind != "prose", 0.35),
        (not sentence.opens_line and sentence.listed, 0.7),
        (text.endswith("..."), 0.6),
    )
