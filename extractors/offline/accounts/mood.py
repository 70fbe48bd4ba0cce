"""Tells by its grammar whether a sentence prescribes or reports a change, or only describes how things are."""

import re

from ....text.wordlists import GOAL_VERBS, VERB_FORMS, VERBS
from ..written import cues

_OBLIGES = cues(r"must|should|shall|(?:I|we|user) (?:wants?|needs?)")
_CHANGED = cues(r"now|no longer|instead|rather than|by default|never|always")
# A label or a condition may come before the verb, and so may a subject that stands for the work or its author.
_CLAUSE = re.compile(r"^|(?<=[:,;—] )|(?<= - )")
_BEFORE_THE_VERB = re.compile(
    r"(?:(?:this|the) (?:change|commit|feature|fix|patch|plan|PR)|we|I)(?:'ve|'ll| have| will)? "
    r"|(?:also|just|please|then|only|always|never|do not|don't|\w+ly) ",
    re.IGNORECASE,
)
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("d", ""), ("ed", ""), ("ied", "y"))


def opening_verb(text: str, *, inflected: bool = False) -> str | None:
    """Returns the verb that a clause opens with: an imperative or, if `inflected`, also "Adds" or "Added"."""
    while before := _BEFORE_THE_VERB.match(text):
        text, inflected = text[before.end() :], inflected or before[0].lower().startswith("th")
    word, _, rest = text.lower().partition(" ")
    forms = [word]
    if inflected:
        stems = [word.removesuffix(end) + added for end, added in _ENDINGS if word.endswith(end)]
        forms += [*stems, *(stem[:-1] for stem in stems if stem[-2:-1] == stem[-1:]), VERB_FORMS.get(word, "")]
    noun = rest.startswith(("is ", "are ", "was ", "were ", "has ", "of "))
    return None if noun else next((form for form in forms if form in VERBS), None)


def names_a_goal(title: str) -> bool:
    """Says whether a title is a bug, a noun phrase or an aim such as "Improve search", and so states no choice."""
    verb = opening_verb(title, inflected=True)
    return verb is None or verb in GOAL_VERBS


def settles(text: str, *, done: bool) -> bool:
    """`done`: it was written after the work. In a plan, "now" and the present tense are about the old state."""
    text = text.removeprefix("This ") if done else text
    clauses = [text[start.end() :] for start in _CLAUSE.finditer(text)][:2]
    if any(opening_verb(clause, inflected=done and not n) for n, clause in enumerate(clauses)):
        return True
    return bool(_OBLIGES.search(text) or (done and _CHANGED.search(text)))
