"""From graded lines to choices: for each its best line, its reason, and a statement that stands alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....knowledge.records import SURE
from ....text.terms import chat_terms, share
from ..chat.phrasing import unframed
from ..written import LEANS_BACK, Sentence, cues, plain, split_reason, unmarked, with_antecedent
from .grader import Grader, Grades, load
from .mood import names_a_goal, opening_verb, settles
from .reading import Account, Line

WORTH_A_REVIEW = 0.35
# The chance of being worth keeping at which an account's first choice makes a record, and at which a further one does.
# A plan's is low because the chances of its many lines say little, while most plans do settle something.
_BARS = {"subject": (0.52, 1), "commit": (0.38, 0.38), "plan": (0.22, 0.45), "exchange": (0.36, 0.6)}
_MOST = 4
_WHY = {"commit": 0.12, "plan": 0.1, "exchange": 0.25}
_SAME, _SAYS, _CLEAR, _DETAIL = 0.6, 0.4, 0.7, 0.3  # chances
_SELF_CONTAINED = 6  # terms
_COVERS = 0.7  # of a title's terms
_LONG = 170  # characters
_PLAN_LABEL = re.compile(
    r"^(?:(?:implementation |revised |updated )?plan(?: for | to | ?:| [—–-])\s*|[A-Z]{2,10}-\d+\W+)+"
    r"|\W+(?:implementation )?plan$",
    re.IGNORECASE,
)
_REPAIR = re.compile(r"\W*(?:bug ?|hot)?fix(?:\([^)]*\))?!?:", re.IGNORECASE)
_AIM = re.compile(r"^(?:the )?goal(?::| is to) ", re.IGNORECASE)
_DECISIONS = cues("decisions?|decided")
_FILE_LABEL = re.compile(
    r"^[A-Z]\d{1,2}(?:\.| [-—–]) +|^`?[\w./-]+\.\w{1,6}(?::[\d,-]+)?`?(?: ?\([^)]*\))? *(?::| [-—–]) +(?=\S+ \S+ \S)"
)


@dataclass(frozen=True)
class Choice:
    lines: tuple[Line, ...]  # that state it: the best first, then those that the statement draws on
    statement: str
    confidence: float
    why: Line | None  # cut to the reason, or widened to what it refers to


def choices_in(account: Account, grader: Grader | None = None) -> Iterator[Choice]:
    """Yields the surest first. Lines about a choice that is taken already are passed over."""
    if not account.lines:
        return
    lines, grades = list(account.lines), (grader or load()).grade(account)
    placed, same = grades.placed, np.maximum(grades.same, np.eye(len(lines)))
    states, heads, says = placed["states"], placed["heads"], placed["choice"] + placed["part"]
    form = [(0.3 if line.text.endswith(":") else 1) * min(1, _LONG / len(line.text or " ")) ** 2 for line in lines]
    fit = form * np.sqrt(heads * states) * (placed["choice"] + placed["part"] / 3)
    told = np.array([_settles(account, line) for line in lines])
    ordered = np.array([opening_verb(line.text, inflected=True) is not None for line in lines])
    explains = placed["why"] * (placed["problem"] + placed["reason"] >= _SAYS) * ~ordered
    explains *= [not line.text.endswith(":") and line.sentence.kind != "heading" for line in lines]  # they only lead in
    # A line that may be the bug, a step or a question heads nothing.
    free, explaining = told & (says >= _SAYS), set[int]()
    free[0] |= told[0] and lines[0].title
    bars = _BARS[account.form if len(lines) > 1 else "subject"]
    taken = np.zeros(len(lines), bool)
    for nth in range(_MOST):
        # Only one line heads a choice, so the chances of the lines that are about it add up.
        chance = np.sqrt(states * np.minimum(same @ (heads * ~taken), 1)) * free
        seed = int(chance.argmax())
        confidence = float(np.interp(chance[seed], (0, bars[nth > 0], 1), (0, SURE, 0.95)))
        if not nth and confidence < SURE and account.form == "plan" and lines[0].title and free[0]:
            seed, confidence = 0, SURE  # a plan that is named for a change is about that change
        if confidence < WORTH_A_REVIEW:
            return
        about = free & (same[seed] >= _SAME)
        ranked = [int(n) for n in np.argsort(-fit * same[seed], kind="stable") if about[n]]
        taken |= np.maximum(same[seed], same[ranked[0]]) >= _SAME
        free &= ~taken
        # A plan opens with the reason for its first choice. Any other choice needs a reason that is about it.
        about_it = same[ranked[0]]
        reasons = explains * (about_it**0.25 if account.form == "plan" and not nth else about_it * (about_it >= _SAME))
        reasons[[ranked[0], *explaining]] = 0
        why = int(reasons.argmax()) if reasons.max() >= _WHY[account.form] else None
        explaining.add(ranked[0] if why is None else why)
        stating = [n for n in ranked if n == ranked[0] or (n != why and states[n] >= _DETAIL / 2)]
        yield _choice(account, grades, stating, why, confidence)


def _choice(account: Account, grades: Grades, stating: list[int], why: int | None, confidence: float) -> Choice:
    """A title says what a sentence is about, and a sentence what a title comes to. Either may need the other."""
    lines, head = account.lines, stating[0]
    claim, reason = _claim(lines[head])
    explains = Line(reason, reason.text) if reason else None
    if why is not None and not reason:
        widened = with_antecedent([line.sentence for line in lines], why) if why - 1 != head else lines[why].sentence
        clause = _claim(lines[why])[1]
        explains = Line(clause if clause and len(chat_terms(clause.text)) > 1 else unmarked(widened), lines[why].text)
    clear = grades.placed["choice"]
    bare = len(chat_terms(claim)) < _SELF_CONTAINED or clear[head] < _CLEAR
    # In a squash, each commit's subject stands alone, and the title may be about another.
    unclear = clear[head] < _CLEAR and not lines[head].subject
    if lines[head].title and bare:
        details = (n for n in stating[1:] if min(grades.placed["states"][n], clear[n]) >= _DETAIL)
        detail = next((n for n in details if lines[n].text[-1] != ":" and len(lines[n].text) <= _LONG), None)
        if detail and (whole := _titled(claim, _claim(lines[detail])[0])):
            claim, stating = whole, [detail, head, *stating]
    elif lines[0].title and head and (unclear or account.form == "plan" or _leans(claim)):
        claim, stating = _titled(_title(lines[0]), claim) or claim, [head, 0, *stating]
    return Choice(tuple(lines[n] for n in dict.fromkeys(stating)), claim, confidence, explains)


def _settles(account: Account, line: Line) -> bool:
    if line.text.endswith("?"):
        return False
    if line.title and (account.form == "plan" or account.type == "fix"):
        return not names_a_goal(_claim(line)[0])
    declared = _DECISIONS.search(line.under) and line.sentence.marker
    return bool(line.title or declared) or settles(_claim(line)[0], done=account.form != "plan" and not line.user)


def _title(line: Line) -> str:
    """Without its label, "Fix: uploads hang" would pass for a choice."""
    title = _claim(line)[0]
    repair = _REPAIR.match(_PLAN_LABEL.sub("", plain(line.sentence.text))) and not _REPAIR.match(title)
    return f"Fix: {title}" if repair and not opening_verb(title) else title


def _titled(title: str, sentence: str) -> str | None:
    """Returns both as one statement that opens with the choice, or the sentence if it says all, or None if nothing."""
    named, said = chat_terms(title), chat_terms(sentence)
    if len(said - named) < 2:
        return None
    if _leans(sentence) or (not names_a_goal(title) and share(named, said) < _COVERS):
        return f"{title.rstrip('.:')} — {sentence}"
    return sentence if share(named, said) >= _COVERS else f"{sentence.rstrip('.:')} ({title.rstrip('.:')})"


def _leans(sentence: str) -> bool:
    return bool(LEANS_BACK.match(sentence)) and not sentence.startswith(("Instead of", "This feature", "This change"))


def unlabelled(text: str) -> str:
    """Returns a line without the file, the finding's number or the word "goal" that it is filed under."""
    return _AIM.sub("", _FILE_LABEL.sub("", text.lstrip(": ")))


def _claim(line: Line) -> tuple[str, Sentence | None]:
    """Returns a line's words without any reason, and that reason."""
    _, reason = split_reason(line.sentence)
    text = _PLAN_LABEL.sub("", line.text) if line.title else unframed(unlabelled(line.text))
    claim = text.partition(plain(reason.text)[:24])[0].rstrip(" ,;—–-") if reason else text
    return (claim, reason) if len(claim.split()) >= 4 else (text or line.text, None)
