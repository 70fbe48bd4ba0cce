"""The choices in a plan, with the status that its verdict, or else what followed it, gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ....knowledge.conversation import Conversation
from ....knowledge.records import SURE
from ....text.terms import chat_terms
from ..accounts.reading import PLAN_ACTS, edited, of_plan
from .dialogue import Sentence, phrase
from .finding import DOUBTFUL, Finding
from .graded import findings_in
from .reversals import rolled_back

_NO = phrase(r"no|not|don't|never")


def with_plans(chat: Conversation, findings: Sequence[Finding], everything: Sequence[Sentence]) -> Iterator[Finding]:
    """What the assistant did by an approved plan is the user's decision, and so are the plan's own choices."""
    approved = [(s, chat_terms(s.text)) for s in everything if s.act == "approved_plan"]
    for finding in findings:
        if finding.settles and finding.by == "assistant" and (line := _foreseen(finding, approved)):
            finding = replace(finding, by="user", quotes=(*finding.quotes, (line, "proposes")))
        yield finding
    plans = [n for n, turn in enumerate(chat.turns) if turn.act in PLAN_ACTS]
    for turn, following in zip(plans, [*plans[1:], None], strict=False):
        own = list(findings_in(of_plan(chat, turn), everything))
        if _rolled_back(chat, turn, following, everything):  # any part may have been done again, so none is ended
            own = [replace(finding, confidence=min(finding.confidence, DOUBTFUL)) for finding in own]
        if chat.turns[turn].act == "approved_plan":
            yield from own
        elif chat.turns[turn].act == "plan" and _carried_out(chat, turn, following):
            yield from (replace(finding, by="assistant") for finding in own)
        elif own and own[0].confidence >= SURE and following is None and not _carried_out(chat, turn, None):
            # A plan that another follows was only sent back for revision.
            yield _undecided(own[0], [s for s in everything if s.turn == turn + 1 and s.act == "rejection"])


def _rolled_back(chat: Conversation, turn: int, following: int | None, everything: Sequence[Sentence]) -> bool:
    """Says whether the user's first word after the plan's edits undoes them."""
    prompts = (n for n in range(turn + 1, following or len(chat.turns)) if chat.turns[n].role == "user")
    first = next((n for n in prompts if edited(chat, turn, n)), None)
    return rolled_back([sentence for sentence in everything if sentence.turn == first])


def _undecided(choice: Finding, feedback: Sequence[Sentence]) -> Finding:
    """Feedback that asks a question, or for a change, does not turn a plan down."""
    offer = ((choice.quotes[0][0], "proposes"), *choice.quotes[1:])
    if feedback and _NO.match(feedback[0].text) and not feedback[0].text.endswith("?"):
        return replace(choice, status="rejected", quotes=(offer[0], (feedback[0], "rejects"), *offer[1:]))
    return replace(choice, status="proposed", by="assistant", quotes=offer)


def _carried_out(chat: Conversation, turn: int, following: int | None) -> bool:
    """Says whether most of the files that were changed next are ones that the plan names."""
    prompts = [n for n, later in enumerate(chat.turns) if n > turn and later.role == "user"]
    stop = min([*prompts[1:2], following or len(chat.turns)])
    names = [PurePosixPath(path.replace("\\", "/")).name for path in edited(chat, turn, stop)]
    return 2 * sum(name in chat.turns[turn].text for name in names) > len(names)


def _foreseen(finding: Finding, approved: Sequence[tuple[Sentence, frozenset[str]]]) -> Sentence | None:
    own, turn = chat_terms(finding.statement), max(sentence.turn for sentence, _ in finding.quotes)
    shared = [(len(own & theirs), line) for line, theirs in approved if line.turn < turn]
    count, line = max(shared, key=lambda pair: pair[0], default=(0, None))
    return line if count >= max(3, len(own) / 2) else None
