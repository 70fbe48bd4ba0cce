"""Fits the three classifiers of what one sentence does, and writes their weights into the package.

python training/fit_intents.py CORPUS_FOLDER          train on all sentences
python training/fit_intents.py CORPUS_FOLDER --check  score the two of dialogue acts on held-out fifths
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from corpus import Chat, load
from fit import sparse
from scipy.sparse import hstack
from sklearn.linear_model import LogisticRegression

from onrecord.extractors.consolidation.judges.rules.gist import gist_of
from onrecord.extractors.offline.chat.classifier import (
    Classifier,
    Features,
    dense_features,
    reply_phrases,
    statement_phrases,
)
from onrecord.extractors.offline.chat.dialogue import sentences
from onrecord.extractors.offline.chat.intents import KINDS

Example = tuple[str, str]  # label, text

_REAL_PROMPTS = 1200
_STATEMENTS = 1000
_FILLINGS = 6
_REAL_REPORTS = 400
_FOLDS = 5
_FILLERS = (
    "ok ", "ok, ", "hmm, ", "hm ", "well, ", "oh ", "ah, ", "right, ", "so ", "honestly ", "look, ", "um ", "and ",
    "also ", "btw ", "meanwhile ", "oh and ", "ok so ",
)  # fmt: skip
_SLOT = re.compile(r"\{([a-z]+)\}")
_TAKING_SIDES = ("accepts", "declines", "defers", "waives", "undoes", "amends")


def invented(name: str) -> list[Example]:
    lines = Path(__file__).with_name(f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [(label, text) for label, text in (line.split("\t") for line in lines)]


def filled(examples: Sequence[Example]) -> Iterator[Example]:
    """A frame, such as `use {tool} for {things}`, several times, so that its wording is learnt and not its nouns."""
    choose, slots = random.Random(0).choice, defaultdict(list)
    for slot, words in invented("slots"):
        slots[slot].append(words)
    for label, text in examples:
        for _ in range(_FILLINGS if "{" in text else 1):
            yield label, _SLOT.sub(lambda slot: choose(slots[slot[1]]), text)


def casual(examples: Sequence[Example]) -> Iterator[Example]:
    """Every other sentence also after a filler, which would otherwise mark it as a real prompt, and so as nothing."""
    choose = random.Random(0).choice
    yield from examples
    yield from ((label, choose(_FILLERS) + text[0].lower() + text[1:]) for label, text in examples[::2])


def everyday(chats: Sequence[Chat]) -> list[Example]:
    """Sentences of short prompts in which nothing was labelled."""
    found = set()
    for chat in chats:
        cited = {turn for label in chat.labels for turn, _, _ in label.evidence}
        found |= {
            s.text for s in sentences(chat.conversation.turns) if s.user and s.siblings <= 5 and s.turn not in cited
        }
    return [("none", text) for text in random.Random(0).sample(sorted(found), _REAL_PROMPTS)]


def real_replies(chats: Sequence[Chat]) -> Iterator[Example]:
    turns = {chat.conversation.id: chat.conversation.turns for chat in chats}
    for row in map(json.loads, Path(__file__).with_name("replies.jsonl").read_text(encoding="utf-8").splitlines()):
        turn, start, end = row["at"]
        yield row["act"], " ".join(turns[row["chat"]][turn].text[start:end].split())


def real_reports(chats: Sequence[Chat]) -> list[Example]:
    """Sentences from the middle of long answers, with no pronoun of a speaker: nearly all of them only explain."""
    said = (s for chat in chats[::8] for s in sentences(chat.conversation.turns) if not s.user and s.position > 3)
    found = {s.text for s in said if s.passage.kind == "prose" and not {"I", "we", "you"} & set(s.text.split())}
    return [("other", text) for text in random.Random(0).sample(sorted(found), _REAL_REPORTS)]


def statements() -> list[str]:
    """Choices, rules and facts that answer nothing and change nothing."""
    plain = [text for kind, text in invented("sentences") if kind not in ("none", "open_question", "outcome")]
    return [text for text in plain if not gist_of(text).changes and "{" not in text]


def varied(examples: Sequence[Example]) -> Iterator[Example]:
    """Each reply also after a filler and before a remark, and each frame with statements in place of its `…`."""
    chance, plain = random.Random(0), statements()
    choose, texts = chance.choice, defaultdict(list)
    short = [text[0].lower() + text[1:].rstrip(".") for text in plain if len(text.split()) <= 10]
    for label, text in examples:
        texts[label] += [text] * ("…" not in text)
    openings = [text for text in texts["accepts"] if len(text.split()) <= 2]
    yield from (("other", text) for text in chance.sample(plain, _STATEMENTS))
    for words in map(str.split, chance.sample(plain, _STATEMENTS)):  # or any few words would pass for a "yes"
        yield "other", " ".join(words[-chance.randint(2, 5) :]).rstrip(".")
    for label, text in examples:
        if "…" in text:
            yield from ((label, text.replace("…", choose(short))) for _ in range(_FILLINGS))
            continue
        yield label, text
        yield label, choose(_FILLERS) + text
        if label in _TAKING_SIDES:
            yield label, f"{text}, {choose(short)}"
            yield label, f"{text}, {choose(texts[label])}"
        if label in ("declines", "defers", "waives") and len(text) % 3 == 0:
            yield label, f"{choose(openings)}{choose((' but ', ', but '))}{text}"


def fit(examples: Sequence[Example], phrases_of: Features, labels: Sequence[str] = (), rarest: int = 2) -> Classifier:
    labels = labels or sorted({label for label, _ in examples})
    texts = [text for _, text in examples]
    own = [phrases_of(text) for text in texts]
    counts = Counter(phrase for phrases in own for phrase in phrases)
    numbers = {phrase: n for n, phrase in enumerate(sorted(phrase for phrase in counts if counts[phrase] >= rarest))}
    rows = [sorted(numbers[phrase] for phrase in phrases if phrase in numbers) for phrases in own]
    x = hstack([sparse(rows, len(numbers)), dense_features(texts)], format="csr")
    learner = LogisticRegression(C=25, max_iter=500).fit(x, [labels.index(label) for label, _ in examples])
    return Classifier(labels, numbers, np.vstack([learner.coef_.T, learner.intercept_]).astype(np.float32), phrases_of)


def fit_acts(name: str, examples: Sequence[Example]) -> Classifier:
    examples = list(filled(examples))
    return fit(list(varied(examples)), reply_phrases, rarest=3) if name == "replies" else fit(examples, reply_phrases)


def check(name: str, examples: Sequence[Example]) -> None:
    right = tried = 0
    for fold in range(_FOLDS):
        model = fit_acts(name, [example for n, example in enumerate(examples) if n % _FOLDS != fold])
        labels, texts = zip(*(e for e in examples[fold::_FOLDS] if not re.search("[{…]", e[1])), strict=True)
        tried += len(texts)
        right += sum(model.labels[n] == label for n, label in zip(model.chances(texts).argmax(1), labels, strict=True))
    print(f"{name}: {right} of {tried} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder with unlabelled.jsonl.xz and archive.jsonl.xz")
    parser.add_argument("--check", action="store_true", help="write nothing; report scores on unseen sentences")
    arguments = parser.parse_args()
    chats = load(arguments.corpus)
    acts = {
        "replies": [*invented("replies"), *real_replies(chats)],
        "responses": [*invented("responses"), *real_reports(chats)],
    }
    for name, examples in acts.items():
        if arguments.check:
            check(name, examples)
        else:
            fit_acts(name, examples).save(name)
    if not arguments.check:
        kinds = [*casual(list(filled(invented("sentences")))), *everyday(chats)]
        fit(kinds, statement_phrases, (*KINDS, "none"), rarest=3).save("intents")
        print("Raise VERSION in extractors/offline/chat.")


if __name__ == "__main__":
    main()
