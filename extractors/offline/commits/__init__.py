"""Records from commit messages: the few that give a choice or a reason worth keeping, and reverts."""

import re
from collections.abc import Iterator, Sequence

from ....knowledge.conversation import Conversation
from ....knowledge.records import SURE, Candidate
from ..accounts import worth
from ..accounts.choices import choices_in
from ..accounts.message import Change, changes_in
from ..accounts.reading import of_commit
from ..written import candidate, given_up, labelled, plain, reason_strength, split_reason
from ..written.labels import KIND_OF_LABEL
from ..written.reasons import best_reason, weight_as_reason
from ..written.remarks import remarks

_PLAIN = 0.55  # the confidence in a choice that its form alone marks as one
_LONGEST_MESSAGE = 20_000  # characters that are read; what follows is a pasted log or a changelog

_REVERT = re.compile(r"(?:Revert|(?P<again>Reapply)):? [\"“'](?P<subject>.+?)[\"”'…]?(?: \([#!]\d+\))?$", re.IGNORECASE)
_REVERTED_HASH = re.compile(r"\brevert(?:s|ed|ing)?\s+(?:(?:the\s+changes\s+in\s+)?commit\s+)?([0-9a-f]{7,64})\b", re.I)
_WE_DECIDED = re.compile(r"We(?:['’]ve| have)? (?:decided|chose|chosen|agreed|opted) (?:to|that|on|for|against|not) ")
_ABOUT_THE_COMMIT = re.compile(r"\b(?:this|these|it|them|here|that way|tests?|specs?)\b", re.IGNORECASE)


def from_commit(conversation: Conversation) -> list[Candidate]:
    if not conversation.turns or conversation.turns[0].act == "automated":
        return []
    changes = changes_in(conversation.turns[0].text[:_LONGEST_MESSAGE])
    if not changes:
        return []
    whole = changes[0]
    if whole.type == "revert" or re.match(r"(?i:revert(?:s|ed|ing)?|reapply)\b", whole.subject):
        return [_revert(conversation, whole)]
    if worth.is_routine(whole.subject):
        return []
    found = [*_declared(conversation, whole)] or _chosen(conversation, changes) or _told_in_body(conversation, whole)
    others = [remark for change in changes for remark in remarks(conversation, change.subject, change.body)]
    # A sentence is one record: a rule and no decision, but a decision's reason and no lesson.
    ruled = {remark.evidence[0].start for remark in others if remark.kind != "learning" and remark.confidence >= SURE}
    found = [decision for decision in found if decision.evidence[0].start not in ruled]
    explained = [c for decision in found if decision.confidence >= SURE for c in decision.evidence]
    return found + [
        remark
        for remark in others
        if remark.kind != "learning" or not any(c.start <= remark.evidence[0].start < c.end for c in explained)
    ]


def _chosen(commit: Conversation, changes: Sequence[Change]) -> list[Candidate]:
    found = []
    for choice in choices_in(of_commit(commit, changes)):
        quotes = [line.sentence for line in choice.lines[:3]]
        fields = {"reason": choice.why and choice.why.sentence, "replaces": given_up(choice.statement)}
        found.append(candidate(commit, "decision", choice.statement, quotes, choice.confidence, **fields))
    if any(one.confidence >= SURE for one in found):
        return found
    for change in changes:
        reason = change.reason or best_reason(change.subject, change.body)
        if worth.is_plain_choice(change, reason and reason.text):
            fields = {"reason": reason, "replaces": given_up(change.subject)}
            return [candidate(commit, "decision", change.statement, [change.head], _PLAIN, **fields)]
    return found


def _declared(commit: Conversation, change: Change) -> Iterator[Candidate]:
    """A `Decision:` line says it better than the subject."""
    for n, sentence in enumerate(change.body):
        label, rest = labelled(sentence)
        if KIND_OF_LABEL.get(label) == "decision" and len(rest.text.split()) >= 2:
            claim, reason = split_reason(rest)
            reason = reason or best_reason(change.subject, change.body[n + 1 : n + 3])
            yield candidate(commit, "decision", claim, [sentence], 0.85, reason=reason, replaces=given_up(claim))


def _told_in_body(commit: Conversation, change: Change) -> list[Candidate]:
    """`We decided to …` under a subject that only describes the work."""
    for sentence in change.body:
        claim, reason = split_reason(sentence)
        if _WE_DECIDED.match(plain(claim)) and not _ABOUT_THE_COMMIT.search(claim) and not claim.endswith(":"):
            return [candidate(commit, "decision", claim, [sentence], 0.6, reason=reason, replaces=given_up(claim))]
    return []


def _revert(commit: Conversation, change: Change) -> Candidate:
    """Always a candidate, because whatever the reverted commit settled no longer holds.

    Undoing a chore is only a signal.
    """
    subject, undone = change.subject, change.type == "revert"
    while quoted := _REVERT.match(subject):
        subject, undone = quoted["subject"], undone if quoted["again"] else not undone
    named = subject != change.subject or change.type == "revert"
    if named and (inner := changes_in(subject)):
        subject = inner[0].subject
    statement = f"{'Revert' if undone else 'Restore'} “{subject}”" if named else subject
    body = [p for p in change.body if not _REVERTED_HASH.search(p.text) or reason_strength(p.text)]
    reason = change.reason if not named else None
    reason = reason or best_reason(change.subject, body, least=0.5)
    hashes = tuple(dict.fromkeys(_REVERTED_HASH.findall(commit.turns[0].text)))
    minor = worth.is_chore(subject) or subject.startswith("Merge ") or not (named or reason or hashes)
    if reason and weight_as_reason(reason.text) > 0:
        minor = False
    wordless = not reason and len(subject.split()) < 3
    return candidate(
        commit,
        "decision",
        statement,
        [change.head],
        0.8 if reason else 0.55,
        reason=reason,
        replaces=hashes,
        signal=minor or wordless,
    )
