"""The decision of an architecture decision record: Nygard's template, MADR, Y-statements and free form."""

import re
from collections.abc import Iterator, Sequence

from ....knowledge.conversation import Conversation
from ....knowledge.records import STATUSES, Candidate, Status
from ....text.terms import topic_words
from ..written import ACTION, Sentence, candidate, cues, given_up, labelled, plain, split_reason, unmarked
from ..written.labels import REASON_LABELS, is_nothing, status_in
from ..written.reasons import best_reason
from .outline import Node
from .wording import deciding_sentence, title_of, under_title, worded_decision

# Sections that hold the decision, the surest name first.
_DECISION_SECTIONS = tuple(
    re.compile(names)
    for names in (
        r"(?:the |our |final )?(?:decisions?(?: outcome| made| and \w+)?|chosen (?:option|solution|approach)|outcome)",
        r"resolution|conclusion|proposal|proposed \w+|(?:the )?solution|recommendation|suggested changes",
        r"summary|tl;dr|abstract",
    )
)
_CONTEXT = re.compile(r"context.*|problem.*|background|introduction|(?:decision )?drivers")
_OTHER_OPTIONS = re.compile(
    r".*\b(?:options?|alternatives?|pros and cons|consequences|existing|future|links|references)\b"
)
_CHOSEN = re.compile(r"[*_]*Chosen (?:option|solution|alternative)[*_]*(?::| is)[*_]*\s*", re.IGNORECASE)
_Y_CHOICE = re.compile(
    r"\bwe\s+decided\s+(?:for|on|(?=to\b))\W*(?P<choice>.+?)\W*?\s[*_]*(?:and\s+(?:neglected|against|not)\b.+?\s[*_]*)?"
    r"(?P<aim>to\s+achieve\b.+?)(?=[,\s*_]+accepting\b|$)",
    re.IGNORECASE | re.DOTALL,
)
_OPTION_NUMBER = re.compile(r"(?:option|alternative) (\d{1,2}|[a-z])\b[\s:.)—–-]*", re.IGNORECASE)
_OVERTAKEN = cues(
    r"(?:super[sc]edes|replaces) this (?:one|decision|adr|record|document)"
    r"|this (?:decision|adr|record|document) (?:is|was|has been) (?:now )?(?:super[sc]eded|replaced|deprecated"
    r"|obsolete)"
    r"|^\W*(?:note\W+|warning\W+)?(?:super[sc]eded|deprecated|replaced by)"
)
_SUPERSEDES = re.compile(
    r"(?<!partly )(?<!partially )\b(?:super[sc]edes|replaces|obsoletes)\b(?! this| parts? of)(.+)", re.I | re.S
)
_REFERENCE = re.compile(
    r"\bADR[\s#-]*(\d{1,4})\b|[(/\[]\s*(?:adr-?)?(\d{1,4})(?:-[a-z]|\. |\])|^\W*(\d{1,4})\b(?![-.]\d)", re.I
)
_SHORT_RECORD = 40  # sentences
_REFUSAL = cues(r"not|won't|rejected|against|no")
_TITLE_TAG = re.compile(r"\s*[\[(]([A-Za-z]+)(?: by [^\])]+)?[\])]\s*")


def decision_of(conversation: Conversation, top: Sequence[Node]) -> Candidate | None:
    nodes = [node for root in top for node in (root, *root.below())]
    heading = _title_node(nodes)
    title = _title(heading) if heading else ""
    if title and is_nothing(title):
        return None
    status, verdict = _status(nodes, heading)
    section = _decision_section(nodes, heading)
    found = _y_statement(nodes, title) or _chosen_option(nodes, title)
    confidence = 0.9 if verdict else 0.75
    if not found and (sentence := _sentence(nodes, section, title)):
        found = worded_decision(title, sentence, section)
        confidence = confidence if section else 0.6
    # `We will not adopt X`, marked rejected, would read as the opposite. The title names what was turned down.
    if heading and title and (not found or (status == "rejected" and _REFUSAL.search(found[0]))):
        if not ACTION.match(title) and status != "rejected":
            confidence = 0.5 if len(nodes) > _SHORT_RECORD or (verdict and section) else 0.4
        found = (title, [heading.own[0], *(found[1] if found else ())], found[2] if found else None)
    if not found:
        return None
    statement, quotes, reason = found
    if heading and statement.startswith(title):
        quotes = [*quotes, heading.own[0]]
    in_force = status in ("accepted", "superseded")
    replaces = (*_superseded_records(nodes), *(given_up(statement) or given_up(title))) if in_force else ()
    reason = reason or _reason(nodes, section, statement, quotes)
    return candidate(
        conversation,
        "decision",
        statement,
        quotes,
        confidence,
        status=status,
        reason=reason,
        verdict=verdict,
        replaces=replaces,
    )


def _title_node(nodes: Sequence[Node]) -> Node | None:
    for node in nodes:
        if node.shape == "heading":
            is_section = node.label == "status" or _CONTEXT.fullmatch(node.label) or node.label == "decision"
            if not is_section:
                return node
            break
    return next((node for node in nodes[:12] if node.label == "title" and node.content()), None)


def _title(node: Node) -> str:
    text = node.content()[0].text.strip("\"'") if node.label == "title" and node.content() else node.head.text
    return _TITLE_TAG.sub(lambda tag: " " if status_in(tag[1]) else tag[0], title_of(text)).strip()


def _opening(nodes: Sequence[Node]) -> Iterator[Sentence]:
    """What stands before the first section."""
    for n, node in enumerate(nodes):
        if node.shape == "heading" and node.depth < 7 and any(earlier.shape == "heading" for earlier in nodes[:n]):
            return
        yield from node.own


def _status_lines(nodes: Sequence[Node]) -> Iterator[tuple[str, Sentence]]:
    """Each with the sentence to quote for it."""
    for node in nodes:
        cells = list(node.cells.values())
        if len(cells) > 1 and plain(cells[0].text).lower().rstrip(":") == "status":
            yield cells[1].text, node.own[0]
        elif "status" in node.cells and not node.names_columns:
            yield node.cells["status"].text, node.own[0]
        elif node.label in ("status", "state"):
            for sentence in node.content():
                yield sentence.text, node.own[0] if node.own[0].holds(sentence) else sentence
        elif node.shape != "heading" and (
            inline := re.search(r"(?:^:|[|·•,] *\W*)Status\W*:(.+)", node.own[0].text, re.I)
        ):
            yield inline[1], node.own[0]


def _status(nodes: Sequence[Node], heading: Node | None) -> tuple[Status, Sentence | None]:
    """A record that gives no status is taken to hold. A note that it was overtaken beats a status left as it was."""
    lines = list(_status_lines(nodes))
    for sentence in (*_opening(nodes), *(quote for _, quote in lines)):
        label, rest = labelled(sentence)
        empty_field = label and (is_nothing(rest.text) or rest.text in ("null", "false"))
        if _OVERTAKEN.search(plain(sentence.text)) and sentence.kind != "table" and not empty_field:
            return "superseded", sentence
    if heading and (tag := _TITLE_TAG.search(heading.head.text)):
        lines.append((tag[1], heading.own[0]))
    for text, quote in lines:
        status = status_in(plain(re.sub(r"~~.*?~~", "", text)))
        if status and status in STATUSES["decision"]:
            return status, quote
        if status:
            return "accepted" if status == "closed" else "proposed", quote
    return "accepted", None


def _superseded_records(nodes: Sequence[Node]) -> list[str]:
    stated = [sentence.text for sentence in _opening(nodes)] + [text for text, _ in _status_lines(nodes)]
    stated += [f"supersedes {s.text}" for node in nodes if node.label == "supersedes" for s in node.content()]
    stated += [
        s.text for node in nodes for s in node.own if re.match(r"\W*(?:This\b.{0,20})?super[sc]edes", s.text, re.I)
    ]
    numbers = (
        int(reference[reference.lastindex or 0])
        for text in stated
        if (said := _SUPERSEDES.search(text))
        for piece in re.split(r",|\band\b", re.split(r";|\b(?:see|by|amends|but)\b", said[1])[0])
        for reference in _REFERENCE.finditer(piece)
    )
    return [f"adr:{number}" for number in dict.fromkeys(numbers)]


def _decision_section(nodes: Sequence[Node], heading: Node | None) -> Node | None:
    for names in _DECISION_SECTIONS:
        for node in nodes:
            if node is not heading and names.fullmatch(node.label) and node.content():
                return node
    return None


def _sentence(nodes: Sequence[Node], section: Node | None, title: str) -> Sentence | None:
    if section:
        return deciding_sentence(section.content(), title)
    aside = {s for node in nodes[1:] if _OTHER_OPTIONS.match(node.label) for s in node.content()}
    prose = [s for node in nodes if node.shape == "paragraph" and not node.label for s in node.own if s not in aside]
    # With no section to go by, a long record's details would outweigh its point.
    return deciding_sentence(prose if len(prose) <= _SHORT_RECORD else prose[:6], title, least=2)


def _y_statement(nodes: Sequence[Node], title: str) -> tuple[str, list[Sentence], Sentence | None] | None:
    for node in nodes:
        opening = node.own[0]
        if re.match(r"\W*In the context of\b", opening.text):
            # Its clauses may stand on lines or bullets of their own.
            whole = opening.between(opening.start, min(len(opening.source), opening.start + 1500))
            whole = whole.between(whole.start, whole.start + len(re.split(r"\.(?:\s|$)|\n#", whole.text)[0]))
            if found := _Y_CHOICE.search(whole.text):
                choice, aim = (
                    whole.between(*(whole.start + at for at in found.span(name))) for name in ("choice", "aim")
                )
                said = whole.between(whole.start + found.start(), aim.end)
                return _titled(title, plain(choice.text).removeprefix("to ")), [said], aim
    return None


def _chosen_option(nodes: Sequence[Node], title: str) -> tuple[str, list[Sentence], Sentence | None] | None:
    for sentence in (sentence for node in nodes if node.shape != "heading" for sentence in node.own):
        words = unmarked(sentence)
        if lead := _CHOSEN.match(words.text):
            claim, reason = split_reason(words.after(lead.end()))
            option, quotes = re.sub(r",? because:?$", "", plain(claim)).strip("\"“”'.,: "), [sentence]
            if number := _OPTION_NUMBER.match(option):
                described = _described(nodes, number[1]) if number.end() == len(option) else None
                quotes += [described.own[0]] if described else []
                named = plain(described.head.text) if described else option
                option = _OPTION_NUMBER.sub("", named, count=1).strip("\"“”'.() ") or option
            if not is_nothing(option):
                return _titled(title, option), quotes, reason
    return None


def _described(nodes: Sequence[Node], number: str) -> Node | None:
    """Where `Option 2` is spelled out."""
    for node in nodes:
        named = _OPTION_NUMBER.match(plain(node.head.text))
        if named and named[1].lower() == number.lower():
            return node
    listed = (item for node in nodes if "option" in node.label for item in node.children)
    return next((item for item in listed if item.own[0].marker.lower() == number.lower()), None)


def _titled(title: str, choice: str) -> str:
    if ACTION.match(title) and topic_words(choice) and topic_words(choice) <= topic_words(title):
        return title
    return under_title(title, choice)


def _reason(nodes: Sequence[Node], section: Node | None, statement: str, quotes: Sequence[Sentence]) -> Sentence | None:
    """From a section that gives the reasons, else from beside the decision, else from the context."""
    for node in nodes:
        if node.label in REASON_LABELS and node.content():
            return best_reason(statement, node.content()) or node.content()[0]
    following = [s for s in section.content() if s.start >= quotes[0].end and s not in quotes] if section else []
    context = next((node.content() for node in nodes if _CONTEXT.fullmatch(node.label)), [])
    return best_reason(statement, following[:5], least=2) or best_reason(statement, context[:15], least=3)
