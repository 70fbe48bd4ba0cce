"""Which of a project's scripts make its library."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log2

from ....knowledge.store.scripts import Script

MOST = 50
_LEAST_WORTH = 1.0
_SAMENESS = 0.5  # what each further use of one program loses, so that twenty probes do not bury one deploy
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
        ranked.append((best.worth + _OUTCOME_WORTH[best.outcome] + min(1.5, log2(chats) / 2), best))
    uses: Counter[str] = Counter()
    kept = []
    for worth, script in sorted(ranked, key=lambda pair: -pair[0]):
        kept.append((worth - _SAMENESS * uses[script.program], script))
        uses[script.program] += 1
    return [script for worth, script in sorted(kept, key=lambda pair: -pair[0])[:MOST] if worth >= _LEAST_WORTH]
