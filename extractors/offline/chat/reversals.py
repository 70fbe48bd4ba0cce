"""Ends what a later turn of the chat takes back or changes, also where that turn only points back at it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ....knowledge.records import SURE
from ....text.terms import chat_terms, stems
from ....text.wordlists import NEGATIONS
from .acts import LIKELIER_THAN_NOT, SHORT_TURN, replying, responds
from .dialogue import Sentence, phrase
from .finding import DOUBTFUL, Finding, quoting
from .verdicts import Clause, clauses

_PLAINLY = 0.7
_WITH_SUPPORT = 0.3  # enough, if the assistant then says that it has undone something
_DENIES = phrase(rf"{NEGATIONS}|\w+n't|without|instead|rather")
_REACH = 12  # exchanges, within which a few shared words still name an earlier choice
# What any report of an undoing says, whatever was undone.
_UNDOING = chat_terms("""
    revert undo undone roll restore remove drop scrap cancel change switch put take taken again previous original old
    earlier last version sorry understood fine right""") | stems("ok")
_ALL_OF_IT = chat_terms("everything whole work edits plan commit")
_ASIDE = re.compile(r"[,;:] | [-—–] ")


def with_reversals(
    findings: Sequence[Finding], chapter: Sequence[Sentence], foreign: set[tuple[int, int]]
) -> list[Finding]:
    kept = list(findings)
    for exchange, members in groupby(chapter, key=lambda sentence: sentence.exchange):
        said = list(members)
        prompt = [s for s in said if s.user and s.key not in foreign and s.act != "answer"]
        answer = [s for s in said if not s.user]
        if not 0 < len(prompt) <= SHORT_TURN:
            continue
        standing = list(filter(_stands, kept))
        if not (earlier := [f for f in standing if 0 < exchange - _settled_in(f) <= _REACH]):
            continue
        fresh = [f for f in standing if f.quotes[0][0] in prompt]
        if any(purpose in ("accepts", "rejects") and s in prompt for f in kept for s, purpose in f.quotes):
            continue  # it answers an offer
        if called_off := _called_off(earlier, prompt, answer):
            kept[kept.index(called_off)] = _ended(called_off, prompt[0], answer[0])
            continue
        if not (turning := _turning(prompt, answer, bool(fresh))):
            continue
        successor = fresh[0] if len(fresh) == 1 and not _only_undoes(fresh[0]) else None
        meant = _meant(earlier, turning, prompt, answer, successor)
        for old in meant:
            ended = _ended(old, turning.sentence, *([successor.quotes[0][0]] if successor else []))
            # If it may mean any of several, none is shown as holding, nor as ended.
            kept[kept.index(old)] = ended if len(meant) == 1 else replace(old, confidence=DOUBTFUL)
        kept = [f for f in kept if not (meant and f in fresh and _only_undoes(f))]
    return kept


def rolled_back(prompt: Sequence[Sentence]) -> bool:
    """Says whether a prompt opens by undoing the agent's work at large, and not one thing that it names."""
    opening = _ASIDE.split(prompt[0].text)[0] if prompt else ""
    return (
        not chat_terms(opening) - _UNDOING - _ALL_OF_IT
        and bool(chat_terms(opening))
        and replying(opening, "undoes") > _PLAINLY
    )


def _ended(finding: Finding, *by: Sentence) -> Finding:
    return replace(finding, status="superseded", quotes=(*finding.quotes, *quoting("supersedes", *by)))


def _called_off(earlier: Sequence[Finding], prompt: Sequence[Sentence], answer: Sequence[Sentence]) -> Finding | None:
    """The user backs away in a few words, and the assistant spells it out, with a "no" before the thing's name."""
    denied = re.search(r"\b(?:no|without) ([\w -]+)", answer[0].text, re.IGNORECASE) if len(answer) == 1 else None
    if not denied or len(prompt) > 2 or not (named := chat_terms(denied[1])):
        return None
    backs_away = any(replying(c.text, "undoes", "declines", "waives") > _PLAINLY for c in clauses(prompt))
    meant = [f for f in earlier if named <= chat_terms(f.statement) and not _DENIES.search(f.statement)]
    return meant[0] if backs_away and len(meant) == 1 else None


def _stands(finding: Finding) -> bool:
    return finding.settles and finding.confidence >= SURE


def _settled_in(finding: Finding) -> int:
    return max(sentence.exchange for sentence, _ in finding.quotes)


def _only_undoes(finding: Finding) -> bool:
    return len(chat_terms(finding.statement) - _UNDOING) < 2 and replying(finding.statement, "undoes") > _PLAINLY


def _turning(prompt: Sequence[Sentence], answer: Sequence[Sentence], chooses: bool) -> Clause | None:
    """Returns the clause that goes back on something. A mere change of course needs a new choice beside it."""
    undid = len(answer) <= SHORT_TURN and responds(answer, "undid") > LIKELIER_THAN_NOT
    said = [clause for clause in clauses(prompt[:4]) if undid or not clause.sentence.text.endswith("?")]

    def chance(clause: Clause) -> float:
        if undid:
            return replying(clause.text, "undoes", "declines", "amends")
        alone = replying(clause.text, "undoes", "amends") if chooses else replying(clause.text, "undoes")
        return min(alone, replying(clause.sentence.text, "undoes", "amends") * _PLAINLY / _WITH_SUPPORT)

    best = max(said, key=chance, default=None)
    return best if best and chance(best) > (_WITH_SUPPORT if undid else _PLAINLY) else None


def _meant(
    earlier: Sequence[Finding],
    turning: Clause,
    prompt: Sequence[Sentence],
    answer: Sequence[Sentence],
    successor: Finding | None,
) -> list[Finding]:
    """Returns what is named, or else what was settled just before, unless the talk is plainly of something else."""
    exchange = turning.sentence.exchange
    ends = dict.fromkeys([*answer[:2], *[s for s in answer if s.last_word][:2]])
    report = [s for s in ends if len(answer) == 1 or responds([s], "undid") > LIKELIER_THAN_NOT]
    named = chat_terms(" ".join(s.text for s in (*prompt[:3], *report))) - _UNDOING
    new = chat_terms(successor.statement) if successor else frozenset()
    undoes = replying(turning.text, "undoes") > _WITH_SUPPORT or responds(report, "undid") > LIKELIER_THAN_NOT
    if successor and not undoes:
        # Consolidation tells a change to a rule from a choice on another subject, unless the assistant names the old.
        told = chat_terms(" ".join(s.text for s in answer[:2])) - new - _UNDOING if len(answer) <= 3 else frozenset()
        last = [f for f in earlier if exchange - _settled_in(f) == 1 and not chat_terms(f.statement) & new]
        return [f for f in last if len(chat_terms(f.statement) & told) >= 2]

    def overlap(finding: Finding) -> float:
        own = chat_terms(finding.statement) - _UNDOING
        shared = len(own & named)
        enough = shared >= 2 or exchange - _settled_in(finding) == 1 or (len(own) <= 4 and own & named - new)
        return shared / len(own) if shared and enough and not own <= new else 0

    best = max(reversed(earlier), key=overlap)
    if overlap(best) >= (0.2 if len(answer) <= SHORT_TURN else 0.5):
        return [best]
    elsewhere = chat_terms(" ".join([turning.text, *(s.text for s in report)])) - _UNDOING - new
    if len(elsewhere) > 2 or not (report or len(answer) <= 3):
        return []
    return [f for f in earlier if exchange - _settled_in(f) == 1]
