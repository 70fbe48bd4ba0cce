"""Which of a project's scripts make its library."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log2

from ....knowledge.store.scripts import Script

MOST = 50
_LEAST_WORTH = 1.0
_SAMENESS = 0.5  # what each further use of one program loses, so that twenty probes do not bury one deploy
_MOST_VARIANTS = 2  # of a command that no second chat needed
_NO_PROBE = 4  # the worth from which each variant counts, as with deploys
# Failures and refusals are kept only for commands that matter enough to warn the next person about.
_OUTCOME_WORTH = {"ok": 0.5, "ran": 0, "proposed": 0, "error": -1.5, "rejected": -2.5}


def choose(scripts: Sequence[Script]) -> list[Script]:
    """`scripts` are oldest first. The first that succeeded stands for its repeats, so a new repeat moves no id."""
    repeats: dict[str, list[Script]] = defaultdict(list)
    for script in scripts:
        repeats[script.fold].append(script)
    preference = ["ok", "ran", "error", "rejected", "proposed"]
    ranked = []
    for same in repeats.values():
        best = min(same, key=lambda script: preference.index(script.outcome))
        chats = len({script.conversation_id for script in same})
        ranked.append((best.worth + _OUTCOME_WORTH[best.outcome] + min(1.5, log2(chats) / 2), chats, best))
    uses: Counter[str] = Counter()
    variants: Counter[tuple[str, ...]] = Counter()
    kept = []
    for worth, chats, script in sorted(ranked, key=lambda entry: -entry[0]):
        if chats == 1 and script.worth < _NO_PROBE:
            variants[family := _family(script)] += 1
            if variants[family] > _MOST_VARIANTS:
                continue
        kept.append((worth - _SAMENESS * uses[script.program], script))
        uses[script.program] += 1
    return [script for worth, script in sorted(kept, key=lambda pair: -pair[0])[:MOST] if worth >= _LEAST_WORTH]


def _family(script: Script) -> tuple[str, ...]:
    """The same for the probes of one investigation, and for suggestions that differ only in their arguments."""
    if script.outcome == "proposed":
        words = script.steps[0].command.split()
        return (*script.hosts, *(words if script.steps[0].language == "sql" else words[:3]))
    return script.conversation_id, script.program, *script.hosts
