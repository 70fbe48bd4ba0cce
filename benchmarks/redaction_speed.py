"""Speed of the redactor against Presidio's default recognizers, what it masks, and its time on hostile lines.

    python benchmarks/redaction_speed.py EXPORTS [--sample N]

EXPORTS is anything that `onrecord run` reads. `--sample` prints masked values with their surroundings, unredacted.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from onrecord.knowledge.conversation import Conversation, Turn
from onrecord.redaction import Redactor
from onrecord.redaction.view import TAG
from onrecord.sources import intake

HOSTILE = [
    "a", "a.b-", "1", "1 ", "1.", "+1 ", "a@", "a@b.", "aB3", "::1", "a:", "://a:", '"', "\\", "é", "[", "password ",
    "password=", 'password="', "password is x1 ", "token: (", "key ", "login a ", "--token ", "mysql -", "phone 1",
    "4111 ", "DE12", "eyJ", "sk-", "|password|\n", "cookie: a=", "-----BEGIN " + "PRIVATE KEY-----", "insert into a(",
    "seed phrase ", "seed phrase: apple ", "backup codes ", "backup codes: 7a1b2c3d ", "kind: Secret\ndata:\n",
    "kind: Secret data: {", "://api.a/v1/a1b2c3d4e5f6a1b2c3d4e5f6/", 'a1B2" + "', "key a1B2c3\n", "4111\n", "pass: ",
    "password: ab cd ", "fix/9876543211", "HDFC0001234/", "a@b.co:", "connect(a, '", "电话1",
]  # fmt: skip


def presidio() -> Any:
    """With no language model, which only flatters it."""
    # Imported after onrecord, whose switches stop Presidio's email check from downloading a list of domains.
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NoOpNlpEngine

    engine = NoOpNlpEngine(models=[{"lang_code": "en", "model_name": "no_op"}])
    engine.load()
    return AnalyzerEngine(nlp_engine=engine)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(redactor: Redactor, chats: list[Conversation], share: float) -> list[Conversation]:
    texts = [turn.text for chat in chats for turn in chat.turns]
    clean: list[Conversation] = []
    ours = sum(map(len, texts)) / 1e6 / seconds(lambda: clean.extend(map(redactor.conversation, chats)))
    # Presidio refuses a text of a million characters.
    sample = [text[:900_000] for text in random.Random(0).sample(texts, max(1, int(len(texts) * share)))]
    engine = presidio()
    engine.analyze("warm up: a@example.org, 212-555-0123", "en")
    theirs = sum(map(len, sample)) / 1e6 / seconds(lambda: [engine.analyze(text, "en") for text in sample])
    print(f"{sum(map(len, texts)) / 1e6:.1f} million characters in {len(texts):,} turns")
    print(
        f"onrecord {ours:.2f} MB/s; Presidio {theirs:.3f} MB/s on {share:.0%} of the turns; {ours / theirs:.0f} times"
    )
    return clean


def report_masking(chats: list[Conversation], clean: list[Conversation], sample: int) -> None:
    pairs = [
        (a.text, b.text)
        for old, new in zip(chats, clean, strict=True)
        for a, b in zip(old.turns, new.turns, strict=True)
    ]
    changed = [(old, new) for old, new in pairs if old != new]
    tags = [tag for _, new in changed for tag in TAG.findall(new)]
    masked = sum(len(old) - len(TAG.sub("", new)) for old, new in changed)
    print(f"masked {masked / sum(len(old) for old, _ in pairs):.2%} of the characters, in {len(changed):,} turns")
    print(f"{len(tags):,} tags for {len(set(tags))} values:", dict(Counter(tag[1:-8] for tag in set(tags))))
    shown = {}
    for old, new in changed:
        for tag in TAG.finditer(new):
            lead = new[max(0, tag.start() - 40) : tag.start()].rpartition("]")[2]
            if len(lead) > 5 and (at := old.find(lead)) >= 0:
                shown.setdefault(tag[0], old[at : at + len(lead) + 50])
    for tag, text in sorted(random.Random(0).sample(sorted(shown.items()), min(sample, len(shown)))):
        print(tag, repr(text))


def hostile(redactor: Redactor) -> None:
    def cost(unit: str, size: int) -> float:
        line = unit * (size // len(unit))
        return seconds(lambda: redactor.text(line))

    costs = {unit: (cost(unit, 50_000), cost(unit, 200_000)) for unit in HOSTILE}
    slowest = max(costs, key=lambda unit: costs[unit][1])
    growth = max(large / small for small, large in costs.values() if large > 0.05)
    print(f"hostile lines: {costs[slowest][1]:.2f} s at worst for 200 kB ({slowest!r}); ", end="")
    print(f"four times the length costs at most {growth:.1f} times as much")


def tiny(redactor: Redactor) -> None:
    commits = [
        Conversation(f"{n:040x}", "git", f"Fix job {n}", (Turn(f"{n:040x}", "user", f"Fix job {n}\n\nIt ran twice."),))
        for n in range(10_000)
    ]
    print(f"10,000 small commits: {seconds(lambda: list(map(redactor.conversation, commits))):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", type=Path)
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--share", type=float, default=0.05, help="of the turns that Presidio is timed on")
    options = parser.parse_args()
    inputs = [found for found in intake.discover([options.exports]) if isinstance(found, intake.Input)]
    chats = [item for found in inputs for item in intake.read(found, ()) if isinstance(item, Conversation)]
    redactor = Redactor(bytes(32))
    report_masking(chats, compare(redactor, chats, options.share), options.sample)
    tiny(redactor)
    hostile(redactor)


if __name__ == "__main__":
    main()
