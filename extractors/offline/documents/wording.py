"""How a decision is found and worded in running text, for decision records and lists of decisions alike."""

import re
from collections.abc import Sequence

from ....text.terms import topic_words
from ..written import (
    ACTION,
    LEANS_BACK,
    LONGEST_STATEMENT,
    Sentence,
    as_statement,
    cues,
    plain,
    split_reason,
    unmarked,
)
from ..written.labels import is_nothing
from .outline import Node

_DATE = (
    r"(?:\d{4}[-/.]\d\d[-/.]\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?"
    r"|\d\d?[ /.-](?:\d\d?|[A-Z][a-z]{2,8})[ /.-]\d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4})"
)
_ID = (
    r"(?:(?:ADR|DEC|DR|OQ|REQ|N?FR|[DQRB])[- #]?\d{1,4}(?:\.\d+)*"
    r"|(?i:decision|question|requirement) #?\d{1,4}|#\d{1,4})"
)
_SEPARATOR = r"\s*(?:[:.)|·—–-]+\s*|\s|$)"
_LEAD = re.compile(
    rf"(?:[\[(]?(?:{_DATE}|{_ID})[\])]?{_SEPARATOR}|\d{{1,4}}(?:[.:)]| [—–-])\s+|0\d+\s+"
    r"|(?i:(?:architecture )?decision record|adr)\s*[:—–-]\s*)+"
)
_TRAIL = re.compile(rf"\s*(?:[\[(](?:\w+ )?{_DATE}(?:, [\w @]{{1,20}})?[\])]|[—–-] {_DATE})(?=\W*$)")
_NUMBERED = re.compile(rf"(?:\[?{_DATE}\]?{_SEPARATOR})?\[?({_ID})\b")

SETTLES = cues(
    r"(?:we|I|team)(?:'ve| have| has)?(?: therefore| now)? (?:decided|chose|chosen|agreed|opted|settled|selected)"
    r"|(?:was|been|is) (?:decided|chosen|agreed|selected)|(?:the |our )decision (?:is|was)"
    r"|^(?:decided|chose|agreed|opted)"
    r"|(?:going|went) with"
)
COMMITS = cues(
    r"we(?:'ll| will| shall| should| propose| intend| plan| use| adopt| keep|(?:'re| are) (?:going to|\w+ing))"
    r"|(?:will|shall|must|should)(?: not| never)?|intends? to|intention to|is to|approach"
)
_ABOUT_ANOTHER_OPTION = cues(
    r"decided against|discounted|ruled out|(?:was|were) (?:rejected|considered)"
    r"|we (?:discussed|considered|have outlined)"
    r"|this (?:adr|document|record) (?:outlines|describes|records|serves|explains)|this is a summary"
    r"|must be noted|yet to be|tbc|for (?:example|instance)"
)
_CONNECTIVE = re.compile(r"(?:In light of this|Therefore|So|Thus|Hence|As a result|Given (?:this|that|the above)),? ")
_PICKS_FROM_ABOVE = cues(r"option|the chosen|the (?:former|latter)|this (?:evaluation|approach)")
_MOST_ITEMS = 4


def title_of(text: str) -> str:
    """Without its number and date."""
    text = plain(text)
    lead = _LEAD.match(text)
    return _TRAIL.sub("", text[lead.end() if lead else 0 :]).strip()


def number_of(text: str) -> str:
    """`D2` for `D-002: Use Redis`, and empty for an entry without a number."""
    found = _NUMBERED.match(plain(text))
    return re.sub(r"[-# ]|(?<!\d)0+", "", found[1]).upper() if found else ""


def deciding_sentence(body: Sequence[Sentence], title: str, least: float = 0) -> Sentence | None:
    """The sentence that says what was settled. The first does, unless a later one is clearly worded so."""
    topic = topic_words(title)
    overtaken = next((n for n, sentence in enumerate(body) if n and "superseded by" in sentence.text), len(body))

    def weight(n: int) -> float:
        text = plain(unmarked(body[n]).text)
        worded = 3 if SETTLES.search(text) else 2 if COMMITS.search(text) or ACTION.match(text) else 0
        negative = bool(re.search(r"\bwill not\b", text))
        against = 4 * bool(_ABOUT_ANOTHER_OPTION.search(text)) + negative + bool(body[n].marker and n)
        against += bool(n and LEANS_BACK.match(text) and not _CONNECTIVE.match(text)) + 3 * (n > overtaken)
        return worded + 0.4 * min(len(topic & topic_words(text)), 2) + (1.5 if n == 0 else -0.15 * min(n, 8)) - against

    usable = [
        n
        for n, sentence in enumerate(body[:60])
        if sentence.kind in ("prose", "heading", "quoted") and not sentence.text.endswith("?")
    ]
    best = max((n for n in usable if not is_nothing(body[n].text)), key=weight, default=None)
    return body[best] if best is not None and weight(best) >= least else None


def worded_decision(title: str, sentence: Sentence, under: Node | None) -> tuple[str, list[Sentence], Sentence | None]:
    """The statement, its quotes, and any reason within the sentence. The title is added where the sentence needs it."""
    claim, reason = split_reason(unmarked(sentence))
    claim, quotes = plain(claim), [sentence]
    listed = _list_at(sentence, under) if under else []
    if listed and re.search(r"\b(?:because|reasons?):$", claim):
        claim, reason = re.sub(r",? (?:because|for (?:\w+ ){1,2}reasons?):$", "", claim), listed[0]
    elif listed:
        quotes += listed
        items = [as_statement(re.sub(r" *\| *", " ", unmarked(item).text)) for item in listed]
        claim = f"{claim} {'; '.join(items)}" if claim.endswith(":") else "; ".join([claim.rstrip("."), *items])
    if len(claim) > LONGEST_STATEMENT and not listed and (aim := re.search(r"\s(?=in order to\s)", sentence.text)):
        claim, reason = (
            plain(unmarked(sentence.between(sentence.start, sentence.start + aim.start())).text),
            sentence.after(aim.end()),
        )
    if connective := _CONNECTIVE.match(claim):
        claim = claim[connective.end() :]
    topic = topic_words(title)
    leans = LEANS_BACK.match(claim) or _PICKS_FROM_ABOVE.search(claim)
    stands_alone = not topic or (2 * len(topic & topic_words(claim)) > len(topic) and not leans)
    statement = claim if stands_alone else under_title(title, claim)
    # Too long to be a statement, or it only introduces a diagram or code: the title says more than half a sentence.
    if title and (claim.endswith(":") or (len(statement) > LONGEST_STATEMENT and ACTION.match(title))):
        statement = title
    return statement, quotes, reason


def under_title(title: str, claim: str) -> str:
    if not title or title.endswith("?"):
        return f"{title} {claim}".lstrip()
    return f"{title.rstrip('.:')}: {claim}"


def _list_at(sentence: Sentence, under: Node) -> list[Sentence]:
    """The list that a sentence introduces, or the rest of the list that it opens."""
    for parent in (under, *under.below()):
        introduces = parent.shape != "heading" and parent.own[-1].holds(sentence)
        items = [
            child.own[0] for child in parent.children if child.shape in ("item", "row") and not child.names_columns
        ]
        if introduces and sentence.text.rstrip("*_").endswith(":"):
            return items[:_MOST_ITEMS]
        if items and items[0] == sentence and len(sentence.text) < 100:
            return [item for item in items[1:_MOST_ITEMS] if item.marker == "-" or item.marker.isdigit()]
    return []
