"""How well the offline comparison tells missing and contradicted decisions from covered ones.

    python benchmarks/gaps.py benchmarks/gaps_sets/held_out.toml [--show] [--among REPOSITORY]

`--among` adds the docs of another repository to each project's own, to show what a large manual does to the figures.
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

from onrecord.extractors.gaps.comparing import compare
from onrecord.extractors.gaps.retrieval import Library
from onrecord.extractors.gaps.sentences import sentences_of
from onrecord.knowledge.records import Record
from onrecord.sources.documents import manuals

STATES = ("covered", "missing", "contradicted")


def decision(statement: str) -> Record:
    fields = {"kind": "decision", "status": "accepted", "by": "user", "extractor": "offline", "confidence": 1}
    return Record.model_validate({"id": statement, "project": "", "statement": statement, "evidence": (), **fields})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--show", action="store_true", help="print every decision with its score")
    parser.add_argument("--among", type=Path)
    arguments = parser.parse_args()
    others = {f"other/{d.path}": d.text or "" for d in manuals.read(arguments.among)} if arguments.among else {}
    tally: Counter[tuple[str, str]] = Counter()
    for project in tomllib.loads(arguments.set.read_text(encoding="utf-8")).values():
        library = Library([s for path, text in (project["docs"] | others).items() for s in sentences_of(path, text)])
        for label in STATES:
            for finding in compare([decision(statement) for statement in project[label]], library):
                tally[label, finding.state] += 1
                if arguments.show:
                    nearest = (*finding.sentences, *finding.candidates)[0].text[:70]
                    said = finding.record.statement
                    mark = " " if label == finding.state else "x"
                    print(f"{mark} {label[:7]:7} {finding.state[:7]:7} {finding.score:.2f} {said} | {nearest}")
    print(f"{'labelled':14}" + "".join(f"{state:>14}" for state in STATES))
    for label in STATES:
        print(f"{label:14}" + "".join(f"{tally[label, state]:14}" for state in STATES))


if __name__ == "__main__":
    main()
