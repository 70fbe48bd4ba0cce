"""What the gate makes of a model's stored items, as they are and with a reversal planted in each statement.

    python benchmarks/wording_check.py HOME

It changes nothing. Items that the model itself marked as doubtful are left out. A planted change is mechanical, so a
few are no true reversal, or are not English.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from onrecord.extractors.llm.replay import ModelExtractor
from onrecord.knowledge.conversation import Conversation
from onrecord.knowledge.home import Home
from onrecord.knowledge.readings import Reading
from onrecord.knowledge.records import SURE
from onrecord.knowledge.store import replies
from onrecord.knowledge.store.conversations import load_conversations
from onrecord.knowledge.store.working import open_store

NEGATED = r"\b(?:not|never|no|without|cannot)\b|n't"


def dropped(text: str) -> str:
    changed = re.sub(r"\b(?:[Dd]o(?:es)? not|not|[Nn]ever|no longer|[Nn]o) ", "", text, count=1)
    return changed if changed != text else text.replace(" without ", " with ", 1)


def added(text: str) -> str:
    return text if re.search(NEGATED, text) else re.sub(r"\b(is|are|must|should|will|can) ", r"\1 not ", text, count=1)


def swapped(text: str) -> str:
    return re.sub(r"(\S+) (instead of|rather than) ([^\s,.;]+)", r"\3 \2 \1", text, count=1)


def fates(
    key: bytes, conversation: Conversation, reading: Reading, plant: Callable[[str], str] | None
) -> Iterator[str]:
    for finding in reading.findings:
        item = finding.item
        if not item or item.confidence == "low":
            continue
        asserts = item.kind != "open_question" and item.status not in ("rejected", "superseded")
        if plant:
            if not asserts or plant(item.statement) == item.statement:
                continue
            item = item.model_copy(update={"statement": plant(item.statement)})
        one = {conversation.id: [replace(reading, findings=(finding._replace(item=item),))]}
        found = next(ModelExtractor(key, lambda _, one=one: one).extract([conversation]))
        if found.candidates:
            yield "recorded" if found.candidates[0].confidence >= SURE else "to review"
        elif "negation" in found.skips[0].reason:
            yield "refused"


def main(path: str) -> None:
    home = Home.find(path)
    with open_store(home) as store:
        ids = sorted(replies.conversations_read(store))
        readings, conversations = replies.load(store, ids), load_conversations(store, ids, speech_only=True)
    for plant in (None, dropped, added, swapped):
        counts = Counter(f for c in conversations for r in readings[c.id] for f in fates(home.key, c, r, plant))
        cells = (f"{counts[fate]:4} {fate}" for fate in ("recorded", "to review", "refused"))
        print(f"{plant.__name__ if plant else 'as written':11}", *cells)


if __name__ == "__main__":
    main(sys.argv[1])
