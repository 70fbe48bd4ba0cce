"""Two claims that may bear on each other, and a model's word on how they do."""

from typing import Literal, NamedTuple, get_args

from ...knowledge.records import Candidate, Value

Relation = Literal[
    "same",  # both name the same choice, rule, fact or question, whatever their statuses
    "supersedes",  # the later one replaces or withdraws the earlier one, and its quote shows it
    "refines",  # the later one adds detail, and both hold
    "conflicts",  # they cannot both hold, but no quote shows that the earlier one was given up
    "closes",  # the later one answers the question, delivers the promise or lifts the blocker
    "unrelated",
]
RELATIONS: tuple[Relation, ...] = get_args(Relation)


class Pair(Value):
    key: str  # hangs on the anchors of both claims, never on their wording or project
    project: str
    earlier: Candidate
    later: Candidate


class Verdict(Value):
    """It overrides the offline judgement of the pair, but not who may overrule whom."""

    key: str
    relation: Relation
    judge: str = ""  # the model that gave it


class Judgement(NamedTuple):
    relation: Relation
    score: float = 1.0  # ranks the judgements of one claim, and the pairs that a model is asked about
    sure: bool = True  # an unsure one stands only if nothing competes with it, and a model is asked about it


def doubt(score: float) -> Judgement:
    """No link, but worth a model's look."""
    return Judgement("unrelated", score, sure=False)


def pair_key(earlier: str, later: str) -> str:
    """From the ids of two mentions."""
    return f"{earlier}_{later}"


def ids_in(key: str) -> tuple[str, str]:
    earlier, _, later = key.partition("_")
    return earlier, later
