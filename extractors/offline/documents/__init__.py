"""Records from the files that people and agents keep by hand: decision records, lists and work logs.

In a list of decisions, questions or requirements, every entry counts. In a status page or a work log, only what stands
under a telling heading, carries a label, or is clearly worded as a record.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....knowledge.conversation import Conversation
from ....knowledge.records import Candidate, Kind
from ..written import ACTION, BULLET, Sentence, candidate, cues, labelled, plain
from ..written.labels import KIND_OF_LABEL, is_nothing
from ..written.remarks import remarks
from . import adrs
from .entries import ROLE_OF_LABEL, Entry, candidates_of
from .groups import Group, group_of_collection, group_under
from .outline import Node, outline
from .wording import COMMITS, SETTLES, number_of, title_of

_CHANGED_COURSE = cues(
    r"^(?:we )?(?:switched|migrated) (?:\S+ ){0,5}to|^(?:we )?(?:picked|kept|dropped) .+ (?:over|in favou?r of)"
)
_ABOUT_THE_FILE = cues(
    r"this (?:file|document|page|log|list)|(?:newest|latest|most recent) (?:first|at the)|last updated|append-only"
    r"|(?:add|append|record) (?:new|each|an?) (?:entr\w+|decisions?|questions?)|(?:each|one) entry"
)
_NO_TOPIC = re.compile(r"(?:session|day|week|entry|update|morning|afternoon|today|misc|general|other)\b|.{50}", re.I)
_LINK_ONLY = re.compile(r"\[[^\]]+\]\([^)]+\.(?:md|rst|adoc)\)")
_MAIN_COLUMNS = ("title", "summary", "description", "item", "task", "action", "topic", "area", "subject", "name")


def from_document(conversation: Conversation) -> list[Candidate]:
    top = outline(conversation)
    if conversation.collection != "adr":
        group = group_of_collection(conversation.collection, conversation.title)
        return _with_named_predecessors(list(_walk(conversation, top, group)))
    decision = adrs.decision_of(conversation, top)
    found = [decision] if decision else []
    if decision and decision.status in ("accepted", "proposed"):
        for node in (node for root in top for node in (root, *root.below()) if node.shape == "heading"):
            group = group_under(title_of(node.head.text), Group())
            if group and group.kind == "open_question":
                found += _walk(conversation, node.children, group)
    return found


def _with_named_predecessors(found: list[Candidate]) -> list[Candidate]:
    """`Supersedes: D-002` supersedes the entry of that number, even if nobody went back to mark it."""
    successors = {number_of(name): later for later in found for name in later.replaces if number_of(name)}

    def overtaken(earlier: Candidate) -> Candidate:
        numbers = (number_of(citation.quote.lstrip("#-*| ")) for citation in earlier.evidence)
        later = next((successors[number] for number in numbers if number in successors), None)
        if not later or later is earlier or (earlier.kind, earlier.status) != ("decision", "accepted"):
            return earlier
        shown = tuple(c.model_copy(update={"purpose": "supersedes"}) for c in later.evidence if c.purpose == "accepts")
        return earlier.model_copy(update={"status": "superseded", "evidence": (*earlier.evidence, *shown)})

    return [overtaken(candidate) for candidate in found] if successors else found


def _walk(conversation: Conversation, nodes: Sequence[Node], group: Group) -> Iterator[Candidate]:
    for found in _entries(conversation, nodes, group):
        yield from candidates_of(conversation, found) if isinstance(found, Entry) else [found]


def _entries(conversation: Conversation, nodes: Sequence[Node], group: Group) -> list[Entry | Candidate]:
    found: list[Entry | Candidate] = []
    last: Entry | None = None
    for node in nodes:
        if last and node.shape != "heading" and _belongs(node, last):
            last.take(node)
        elif inner := _group_at(node, group):
            last = None
            found += [] if inner.ignored else _entries(conversation, node.children, inner)
        elif last := _entry(node, group):
            found.append(last)
            found += _entries(conversation, [child for child in node.children if _stands_apart(child)], group)
        elif node.shape != "row":
            found += _loose(conversation, node, group)
            topic = title_of(node.head.text) if node.shape == "heading" and node.depth > 1 else group.topic
            inner = replace(group, topic="" if _NO_TOPIC.match(topic) else topic, named=False)
            found += _entries(conversation, node.children, inner)
    return found


def _belongs(node: Node, entry: Entry) -> bool:
    """A `Why:` line that follows an entry at its own level, or the bullets after a question that is a paragraph."""
    role = ROLE_OF_LABEL.get(node.label)
    if role in ("decision", "question"):
        return role == "decision" and "?" in entry.head.text and node.shape == "paragraph"
    return bool(role) or (entry.node.shape == "paragraph" and node.shape == "item" and "?" in entry.head.text)


def _group_at(node: Node, outer: Group) -> Group | None:
    if node.shape == "row" or not node.children or len(node.own) > 1:
        return None
    title = title_of(node.head.text)
    if node.shape == "heading" and node.depth == 1:
        group = group_under(title, outer)  # the file's title, under which the first paragraph is an introduction
        return replace(group, named=False) if group and group.kind else None
    return group_under(title, outer)


def _entry(node: Node, group: Group) -> Entry | None:
    if node.shape == "row":
        return _row(node, group)
    text = plain(node.head.text)
    if _LINK_ONLY.fullmatch(node.head.text) or _ABOUT_THE_FILE.search(text):
        return None
    head = _past_date(node)
    label = labelled(head)[0]
    if label not in KIND_OF_LABEL and label != "q":
        if not group.kind and node.shape != "heading":
            group = replace(group, kind=_kind_by_wording(node, title_of(text)), named=True)
        if not group.kind or not _is_entry(node, title_of(text), group):
            return None
    entry = Entry(node, head, group)
    entry.read(node.own[1:])
    for child in node.children:
        if not _stands_apart(child):
            entry.take(child)
    return entry


def _stands_apart(node: Node) -> bool:
    """A heading that is an entry of its own, though it was put one level below another."""
    is_field = node.label in ROLE_OF_LABEL
    return node.shape == "heading" and not is_field and bool(number_of(node.head.text) or "?" in node.head.text)


def _past_date(node: Node) -> Sentence:
    """The head from its label on, in `2026-03-02: Decision: …`."""
    stamp = re.match(r"[\[*]*\d[\d:/ -]{3,18}[\]*]*\s*[:—–-]?\s+(?=\W*[A-Za-z -]+\W*:)", node.head.text)
    return node.head.after(stamp.end() if stamp else 0)


def _kind_by_wording(node: Node, text: str) -> Kind | None:
    box = BULLET.match(node.own[0].text)
    if box and box[1] == " ":
        return "open_question" if text.endswith("?") else "promise"
    settled = SETTLES.match(text) or _CHANGED_COURSE.match(text)
    return "decision" if settled and len(text.split()) > 3 else None


def _is_entry(node: Node, title: str, group: Group) -> bool:
    if not title or (node.shape != "heading" and node.label in ROLE_OF_LABEL):
        return False
    roles = [ROLE_OF_LABEL.get(child.label) for child in node.children]
    has_fields = any(role and role != "other" for role in roles) and roles.count("decision") < 2
    listing = any(child.shape != "paragraph" or child.children for child in node.children)
    numbered = bool(number_of(node.head.text))
    if node.shape == "heading":
        if node.depth == 1 and not numbered:
            return False
        subheadings = any(child.shape == "heading" and child.depth < 7 for child in node.children)
        commands = ACTION.match(title) and len(title.split()) > 2 and not subheadings
        prose = not listing and (node.children or len(title.split()) > 3)
        return bool(has_fields or numbered or "?" in title or commands or prose)
    if node.shape == "item":
        return has_fields or not listing or "?" in title or (len(title.split()) > 3 and not title.endswith(":"))
    if title.endswith(":"):
        return False
    if group.kind == "open_question":
        return any(plain(sentence.text).endswith("?") for sentence in node.own) or group.named
    dated = title != plain(node.head.text)
    return bool(
        group.named or numbered or dated or SETTLES.search(title) or COMMITS.search(title) or ACTION.match(title)
    )


def _row(node: Node, group: Group) -> Entry | None:
    if node.names_columns:
        return None
    cells = {column: cell for column, cell in node.cells.items() if not is_nothing(cell.text)}
    named = [column for column in cells if column in KIND_OF_LABEL]
    own = [column for column in named if KIND_OF_LABEL[column] == group.kind]
    titles = [column for column in _MAIN_COLUMNS if column in cells]
    free = [column for column, cell in cells.items() if column not in ROLE_OF_LABEL and title_of(cell.text)]
    if not named and not group.kind:
        return None
    main = next(iter(own + named + titles + free), None)
    if main is None or _LINK_ONLY.search(node.own[0].text[: cells[main].end - node.own[0].start]):
        return None  # an index of decision records, which are read themselves
    topic = next((plain(cells[column].text) for column in titles + free[:1] if column != main), group.topic)
    entry = Entry(node, cells[main], replace(group, kind=KIND_OF_LABEL.get(main, group.kind), topic=topic))
    for column, cell in cells.items():
        if column != main and column in ROLE_OF_LABEL:
            entry.add(ROLE_OF_LABEL[column], [cell])
    if not named and not titles and len(free) > 1:  # `| Orders | the billing database |`
        entry.head = cells[main].between(cells[main].start, cells[free[1]].end)
        entry.group = replace(entry.group, topic="")
    return entry


def _loose(conversation: Conversation, node: Node, group: Group) -> Iterator[Candidate]:
    """Text that is no entry may still hold a remark, or report work that closes a promise."""
    if node.shape == "heading":
        return
    box = BULLET.match(node.own[0].text)
    title = title_of(node.head.text)
    if (group.finished or (box and box[1] in ("x", "X"))) and not is_nothing(title):
        yield candidate(conversation, "outcome", title, node.own[:1], 0.5, signal=True)
    yield from remarks(conversation, group.topic, node.own)
