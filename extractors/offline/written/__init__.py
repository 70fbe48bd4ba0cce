"""Reading text that was written to be kept, as commit messages and documents are: sentences, wording and reasons."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....knowledge.conversation import Conversation
from ....knowledge.records import STATUSES, Candidate, Kind, Purpose, Status
from ....text.passages import Passage, split
from ....text.patterns import caseless
from ...citing import cite
from ...entities import entities_in

LONGEST_STATEMENT = 280
LONGEST_QUOTE = 450


def cues(pattern: str) -> re.Pattern[str]:
    """Matches any of the alternatives as whole words, whatever their case, line breaks and apostrophes."""
    return caseless(r"\b(?:" + pattern.replace(" ", r"\s+").replace("'", "['’]") + r")(?!\w)")


ACTION = cues(
    "add|adopt|allow|always|avoid|ban|block|build|bump|cache|cap|centrali[sz]e|change|clean|combine|configure"
    "|consolidate|convert|create|decrease|default|defer|delete|deploy|deprecate|disable|do not|document|don't|downgrade"
    "|drop|enable|encrypt|enforce|ensure|exclude|extend|extract|fix|force|generate|handle|host|ignore|implement|improve"
    "|include|increase|introduce|keep|limit|lower|make|merge|migrate|move|never|only|pass|pin|prefer|prevent|raise"
    "|record|reduce|refactor|reinstate|reject|remove|rename|replace|require|restrict|retain|retire|retry|return|revert"
    "|rewrite|run|send|serve|set|ship|simplify|skip|split|standardi[sz]e|stay|stop|store|support|swap|switch|treat|turn"
    "|update|upgrade|use|validate|wrap|write"
)
STATED_REASON = cues(
    r"because|the (?:main )?(?:reason|motivation|rationale)|otherwise|due to|so that|in order to|so as (?:not )?to"
    r"|to (?:avoid|prevent|reduce|ensure|guard|protect|save|stop|keep|minimi[sz]e|mitigate|comply)|without this"
    r"|(?:since|as) (?:we|it|they|there|these|this|that|I|you|our|some|none|nothing|no)|(?<=,\s)(?:since|so)|therefore"
    r"|(?<!such\s)(?<!well\s)(?:since|as) (?!well|long|soon|part|an?\s)(?:[^\s,]+ ){1,4}(?:is|are|has|have"
    r"|does|can|will|was|were)(?:n?'t|not)?|given that|which is why"
    r"|so (?:we|it|they|there|I|you|the|this|a|users)|hence"
)
BENEFIT = cues(
    r"(?:this|which|^that|it|doing so) (?:will |should |would |also )*(?:means?|allows?|ensures?|enables?|avoids?"
    r"|prevents?|lets?|gives?|saves?|reduces?|keeps?|helps?|makes? it)"
    r"|we (?:want|need(?! to (?:decide|choose))|don't want|do not want)"
    r"|to (?:allow|make it)|avoids|prevents"
)
TROUBLE = cues(
    r"problems?|caus(?:e[sd]?|ing)|(?:led|leads?|leading) to|result(?:ed|s|ing) in|fail(?:s|ed|ing)"
    r"|br(?:eaks?|oke|oken)"
    r"|can't|cannot|couldn't|(?:not |im)possible|unable|too (?:\w+)|(?:doesn't|does not|don't|do not|didn't) (?:support"
    r"|work|allow|scale|handle|have|use|need)|prone|slow(?:s|er|ly|ed)?|unreliable|flaky|expensive|no longer|crash\w*"
    r"|turn(?:s|ed) out|issues?|deprecated|unmaintained|incompatible|risks?|hangs?|lock(?:s|ed|ing)|errors|redundant"
    r"|tim(?:es|ed|ing) out"
)
# A sentence that opens so leans on the one before it.
LEANS_BACK = re.compile(
    r"(?:(?:This|That|These|Those|It|They|Both|Such|However|But|So|Therefore|Thus|Hence|Instead|Otherwise|Also"
    r"|And|Which"
    r"|As (?:a result|such)|Because of (?:this|that)|In (?:light of this|this case)|For (?:this|that) reason"
    r"|Doing so)\b)"
)
LABEL = re.compile(
    r"[*_]{0,2}([A-Za-z][A-Za-z' /-]{0,28}?)(?: ?\([^)\n]{1,30}\))?(?:[*_]{0,2}:[*_]{0,2}|\?\*\*)(?:\s+|$)"
)
BULLET = re.compile(r"(?:>\s*)*(?:(?:[-*+•]|\d{1,3}[.)]|[a-z]\))\s+)?(?:\[([ xX-])\]\s+)?")

_OWN_LINE = re.compile(r"\s*\n\s*(?=\*\*[^*\n]{1,30}(?::\*\*|\*\*:)|[A-Z][\w-]*(?: [\w-]+)?: |\[[^\]\n]+\]:|[a-z-]+: )")
_FINISHED = re.compile(r"[.!?:][\"”’)*_`]*$")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINK = re.compile(r"!?\[([^\[\]]{1,200})\](?:\([^()\s]*(?: \"[^\"]*\")?\)|\[[^\[\]]{0,80}\])")
_FOOTNOTE = re.compile(r" \[\^?\d{1,2}\]|\[\^\w+\]")
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*|~~|(?<![\w*])([*_])(?=\w)([^*_]{1,200}?)(?<=\w)\2(?![\w*])")
_DECORATION = re.compile(r"^(?:#+ |=+ |:[a-z_]+: |[\s←-⯿️\U0001f000-\U0001faff])+")
_REASON_CLAUSE = re.compile(r"[,;]?\s+(?:[—–-]\s+)?((?:because|so that|due to)\s(?!of (?:this|that)).{6,})", re.DOTALL)

_PURPOSE_OF_VERDICT: dict[Status, Purpose] = {
    "accepted": "accepts",
    "proposed": "proposes",
    "rejected": "rejects",
    "superseded": "supersedes",
    "open": "states",
    "closed": "closes",
}

_NAME = r"(?:the |an? |using |our )?((?:[^\s,;()]+ ){0,4}?[^\s,;()]+?)"
_GIVEN_UP = re.compile(
    rf"\b(?:(?:instead of|rather than|in place of|stop using|no longer use|away from|, not) {_NAME}"
    r"(?=[,;)]|\.?$|\. | \(| (?:for|in|to|when|because|since|as|so|and|on)\b)"
    rf"|replac(?:e[sd]?|ing) {_NAME} (?:with|by)\b|(?:drop|remove|retire)\w* {_NAME},? in favou?r of"
    rf"|(?:switch|migrat|mov|port)\w* (?:\S+ ){{0,4}}from {_NAME}(?: to\b|\.?$))",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Sentence(Passage):
    """A passage that knows its turn, and whose ends can be moved."""

    turn: int = 0
    source: str = field(default="", repr=False, compare=False)  # the turn's whole text

    def between(self, start: int, end: int) -> "Sentence":
        """Another stretch of the turn, under the same passage number."""
        marker = self.marker if start == self.start else ""
        text = self.source[start:end]
        return Sentence(self.index, start, end, self.kind, text, self.line, marker, self.turn, self.source)

    def after(self, offset: int) -> "Sentence":
        return self.between(self.start + offset, self.end) if offset else self

    def gap_to(self, later: "Sentence") -> str:
        return self.source[self.end : later.start] if later.turn == self.turn else "\n\n"

    def holds(self, other: "Sentence") -> bool:
        return self.turn == other.turn and self.start <= other.start and other.end <= self.end


def sentences(text: str, turn: int = 0) -> list[Sentence]:
    """The passages of a text, mended where lines were wrapped narrowly, and cut where a line opens with a label."""
    hidden = [comment.span() for comment in _COMMENT.finditer(text)]
    found: list[Sentence] = []
    for p in split(text):
        if p.kind == "echo" or any(start <= p.start < end for start, end in hidden):
            continue
        sentence = Sentence(p.index, p.start, p.end, p.kind, p.text, p.line, p.marker, turn, text)
        if found and _runs_on(found[-1], sentence):
            found[-1] = found[-1].between(found[-1].start, sentence.end)
        else:
            found += _labelled_lines(sentence)
    return found


def _runs_on(before: Sentence, after: Sentence) -> bool:
    return (
        before.kind == after.kind == "prose"
        and after.text[0].islower()
        and not after.marker
        and before.gap_to(after).count("\n") == 1
        and not before.gap_to(after).strip()
        and after.end - before.start <= LONGEST_QUOTE
        and not _FINISHED.search(before.text[-5:])
        and not LABEL.match(after.text)
    )


def _labelled_lines(sentence: Sentence) -> Iterator[Sentence]:
    start = sentence.start
    if sentence.kind == "prose" and "\n" in sentence.text:
        for gap in _OWN_LINE.finditer(sentence.source, sentence.start, sentence.end):
            yield sentence.between(start, gap.start())
            start = gap.end()
    yield sentence.after(start - sentence.start)


def unmarked(sentence: Sentence) -> Sentence:
    """Without its bullet, number or check box."""
    bullet = BULLET.match(sentence.text)
    return sentence.after(bullet.end() if bullet else 0)


def labelled(sentence: Sentence) -> tuple[str, Sentence]:
    """Splits `**Why:** it locks` into `why` and the rest. The label is empty if there is none."""
    sentence = unmarked(sentence)
    label = LABEL.match(sentence.text)
    return (label[1].lower(), sentence.after(label.end())) if label else ("", sentence)


def plain(text: str) -> str:
    """On one line, without Markdown other than code spans."""
    text = " ".join(text.split())
    if "[" in text:
        text = _FOOTNOTE.sub("", _LINK.sub(r"\1", text))
    if "*" in text or "_" in text or "~~" in text:
        text = _EMPHASIS.sub(lambda mark: mark[1] or mark[3] or "", text.replace("\\_", "_"))
    decoration = _DECORATION.match(text)
    return text[decoration.end() if decoration else 0 :].strip()


def as_statement(text: str) -> str:
    text = plain(text).rstrip(" :;,—–-").removesuffix(".")
    if len(text) > LONGEST_STATEMENT:
        text = text[:LONGEST_STATEMENT].rsplit(" ", 1)[0].rstrip(",;:") + " …"
    first = text.split(" ", 1)[0].rstrip(",:")
    return text[0].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text


def split_reason(sentence: Sentence) -> tuple[str, Sentence | None]:
    """Parts `Use X because Y` into the claim and its reason."""
    clause = _REASON_CLAUSE.search(sentence.text)
    claim = sentence.text[: clause.start()] if clause else ""
    # In `Mark mails that failed due to a timeout as lost`, the cause is part of the claim.
    restricts = (
        clause and clause[1].startswith(("because of", "due to")) and re.search(r"\b(?:that|which|when)\b", claim)
    )
    if not clause or restricts or not claim.strip() or claim.count("(") > claim.count(")"):
        return sentence.text, None
    return claim, sentence.after(clause.start(1))


def given_up(statement: str) -> tuple[str, ...]:
    """The option that a statement says it leaves behind, if it has a name: `instead of the address` could be any."""
    found = _GIVEN_UP.search(plain(statement))
    option = found[found.lastindex or 0] if found else ""
    return (option.replace("`", ""),) if any(entities_in(option)) else ()


def reason_strength(text: str) -> int:
    return 3 * bool(STATED_REASON.search(text)) + 2 * bool(BENEFIT.search(text)) + 2 * bool(TROUBLE.search(text))


def joined(first: Sentence, second: Sentence) -> Sentence | None:
    """Two sentences as one quote, if they are neighbours in a paragraph and not too long."""
    gap = first.gap_to(second)
    if gap.strip() or gap.count("\n") > 1 or second.marker or second.end - first.start > LONGEST_QUOTE:
        return None
    return first.between(first.start, second.end)


def with_antecedent(body: Sequence[Sentence], n: int) -> Sentence:
    """Sentence `n`, and the one before it if it cannot be understood alone."""
    return (joined(body[n - 1], body[n]) if n and LEANS_BACK.match(body[n].text) else None) or body[n]


def candidate(
    conversation: Conversation,
    kind: Kind,
    statement: str,
    quotes: Sequence[Sentence],
    confidence: float,
    *,
    status: Status | None = None,
    reason: Sentence | None = None,
    verdict: Sentence | None = None,
    **fields: Any,
) -> Candidate:
    """`reason` becomes the rationale word for word. `verdict` is the sentence that shows the status."""
    status = status or STATUSES[kind][0]
    wanted: list[tuple[Sentence | None, Purpose]] = [(quote, "states") for quote in quotes]
    wanted.extend(((reason, "explains"), (verdict, _PURPOSE_OF_VERDICT[status])))
    cited: dict[Sentence, Purpose] = {}
    for sentence, purpose in wanted:
        if sentence and sentence.text.strip() and not any(other.holds(sentence) for other in cited):
            cited[sentence] = purpose
    return Candidate(
        kind=kind,
        status=status,
        statement=as_statement(statement),
        rationale=(unmarked(reason).text or None) if reason else None,
        extractor="offline",
        confidence=round(confidence, 2),
        evidence=tuple(cite(conversation, quote.turn, quote, purpose) for quote, purpose in cited.items()),
        **{"by": conversation.turns[quotes[0].turn].role, **fields},
    )
