"""Recall on labelled texts, beside that of Presidio's recognizers with no gate.

    python benchmarks/redaction_recall.py synth_dataset_v2.json [--names PIPELINE]

The file is from microsoft/presidio-research. A value counts for onrecord when none of its letters and digits is left,
and for Presidio when any result of the right type overlaps it.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from redaction_speed import presidio

from onrecord.knowledge.settings.redaction import RedactionSettings
from onrecord.redaction import Redactor
from onrecord.redaction.view import TAG

COVERED = ["CREDIT_CARD", "EMAIL_ADDRESS", "IBAN_CODE", "IP_ADDRESS", "PHONE_NUMBER", "US_SSN"]


def surviving(text: str, clean: str) -> set[int]:
    """The positions in `text` that were not masked."""
    kept, position = set(), 0
    *pieces, last = TAG.split(clean)
    for number, piece in enumerate(pieces):
        start = text.index(piece, position + bool(number))
        position = start + len(piece)
        kept.update(range(start, position))
    return kept | set(range(len(text) - len(last), len(text)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--names", help="a spaCy pipeline, to score people's names too")
    options = parser.parse_args()
    settings = RedactionSettings(names=True, names_model=options.names) if options.names else RedactionSettings()
    redactor, engine = Redactor(bytes(32), settings), presidio()
    total, ours, theirs = Counter(), Counter(), Counter()
    stray = 0
    examples = json.loads(options.file.read_bytes())
    for example in examples:
        text = example["full_text"]
        kept, found = surviving(text, redactor.text(text)), engine.analyze(text, "en", entities=COVERED)
        for span in example["spans"]:
            kind, start, end = span["entity_type"], span["start_position"], span["end_position"]
            total[kind] += 1
            ours[kind] += not any(text[at].isalnum() and at in kept for at in range(start, end))
            theirs[kind] += any(r.entity_type == kind and r.start < end and start < r.end for r in found)
            kept.update(range(start, end))
        stray += any(char.isalnum() and at not in kept for at, char in enumerate(text))
    print(f"{'type':<14} values onrecord Presidio")
    for kind in COVERED + ["PERSON"] * bool(options.names):
        print(f"{kind:<14} {total[kind]:>6} {ours[kind]:>8} {theirs[kind]:>8}")
    print(f"{stray} of {len(examples)} texts lost something that has no label")


if __name__ == "__main__":
    main()
