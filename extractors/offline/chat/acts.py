"""What a sentence does in the dialogue, whatever its wording: one classifier for each speaker."""

from collections.abc import Mapping, Sequence
from typing import Literal

from .classifier import load, reply_phrases
from .dialogue import Sentence

Reply = Literal[
    "accepts",  # agrees, or picks an option
    "declines",
    "defers",  # leaves it open
    "waives",  # waves it aside
    "undoes",  # takes back what was said or done
    "amends",  # changes what was settled
    "asks",
    "jokes",  # mocks or daydreams
    "reports",  # another's view
    "chats",  # thanks, and talk of daily life
    "finishes",  # tells of a task done or an answer received
    "other",
]
Response = Literal[
    "recommends",
    "offers",
    "checks",  # asks for a go-ahead
    "chose",  # tells of a choice of its own
    "did",
    "undid",
    "leaves",  # will change nothing
    "notes",  # acknowledges
    "other",
]

# The classifiers have seen short turns only. In a longer one, the sentences are those of a specification or a report.
SHORT_TURN = 8
LIKELIER_THAN_NOT = 0.5

_MOST_KNOWN = 20_000
_known: dict[tuple[str, str], Mapping[str, float]] = {}  # by classifier and text


def replying(text: str, *acts: Reply) -> float:
    """Returns the chance that these words of the user's do one of `acts`."""
    return sum(_chances("replies", text)[act] for act in acts)


def reply_act(text: str) -> str:
    """Returns `other` if no act is likelier than not."""
    chances = _chances("replies", text)
    return next((act for act, chance in chances.items() if chance > LIKELIER_THAN_NOT), "other")


def responding(text: str, *acts: Response) -> float:
    """Returns the chance that these words of the assistant's do one of `acts`."""
    return sum(_chances("responses", text)[act] for act in acts)


def responds(turn: Sequence[Sentence], *acts: Response) -> float:
    """Returns the chance that the assistant opens a turn with one of `acts`."""
    return max((responding(s.text, *acts) for s in turn[:2] if not s.user), default=0)


def foresee(chapter: Sequence[Sentence]) -> None:
    """Classifies together the sentences that will be asked about, which is much quicker than one by one."""
    short = [sentence for sentence in chapter if sentence.siblings <= SHORT_TURN]
    _classify("replies", [sentence.text for sentence in short if sentence.user])
    _classify("responses", [s.text for s in short if s.last_word and s.passage.kind == "prose"])


def _chances(name: str, text: str) -> Mapping[str, float]:
    return _known.get((name, text)) or _classify(name, [text])[name, text]


def _classify(name: str, texts: Sequence[str]) -> dict[tuple[str, str], Mapping[str, float]]:
    if not texts:
        return {}
    classifier, distinct = load(name, reply_phrases), list(dict.fromkeys(texts))
    rows = (dict(zip(classifier.labels, row, strict=True)) for row in classifier.chances(distinct).tolist())
    found: dict[tuple[str, str], Mapping[str, float]] = {(name, t): row for t, row in zip(distinct, rows, strict=True)}
    if len(_known) > _MOST_KNOWN:
        _known.clear()
    _known.update(found)
    return found
