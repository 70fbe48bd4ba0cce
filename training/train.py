"""Trains the offline extractor's model and writes its weights into the package.

    python training/train.py CORPUS_FOLDER          train on all labels
    python training/train.py CORPUS_FOLDER --check  score each project with a model trained on the other three

docs/extraction.md describes the corpus and the labels.
"""

import argparse
from pathlib import Path

import corpus
import fit
import score

from onrecord.extractors.offline.chat.extraction import from_chat
from onrecord.extractors.offline.chat.model import WEIGHTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder with unlabelled.jsonl.xz and archive.jsonl.xz")
    parser.add_argument("--check", action="store_true", help="write nothing; report scores on unseen projects")
    arguments = parser.parse_args()
    chats = corpus.load(arguments.corpus)
    examples = fit.examples_of(chats)
    if not arguments.check:
        fit.fit(examples).save(WEIGHTS)
        print(f"Wrote {WEIGHTS.name}. Raise VERSION in its package.")
        return
    results = []
    for team in sorted({chat.team for chat in chats}):
        model = fit.fit([example for example in examples if example.chat.team != team])
        own = [(chat, from_chat(chat.conversation, model)) for chat in chats if chat.team == team]
        print(team, *score.report(own), sep="\n  ", flush=True)
        results += own
    print("all", *score.report(results), sep="\n  ")


if __name__ == "__main__":
    main()
