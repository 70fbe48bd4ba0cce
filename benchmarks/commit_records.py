"""How well and how fast the offline extractor picks the commits that are worth a record.

    python benchmarks/commit_records.py COMMITS.jsonl[.xz]...

Each line of a file is a commit: `sha`, `message`, `bot` and `files`. Those in `commit_labels.json` are scored.
"""

import json
import lzma
import sys
import time
from pathlib import Path

from onrecord.extractors.offline.commits import from_commit
from onrecord.knowledge.conversation import COMMIT, Activity, Conversation, Turn
from onrecord.knowledge.records import SURE


def load(path: Path) -> list[Conversation]:
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return [
        Conversation(
            commit["sha"],
            COMMIT,
            commit["message"].partition("\n")[0],
            (Turn(commit["sha"], "user", commit["message"].strip(), act="automated" if commit["bot"] else "speech"),),
            tuple(Activity(file, "edit", file) for file in commit["files"]),
        )
        for commit in map(json.loads, data.splitlines())
    ]


def labels() -> dict[str, bool]:
    histories = json.loads(Path(__file__).with_name("commit_labels.json").read_text(encoding="utf-8"))
    del histories["about"]
    return {
        sha: name == "wanted" for lists in histories.values() for name, shas in lists.items() for sha in shas.split()
    }


def main(paths: list[str]) -> None:
    wanted = labels()
    for path in paths:
        commits = load(Path(path))
        started = time.process_time()
        found = {commit.id[:10]: [c for c in from_commit(commit) if not c.signal] for commit in commits}
        seconds = time.process_time() - started
        print(f"{path}: {len(commits)} commits, {seconds / len(commits) * 10_000:.1f} CPU seconds for 10,000")
        positives = sum(wanted.get(sha, False) for sha in found)
        for name, bar in (("records", SURE), ("with those held for review", 0)):
            count = sum(c.confidence >= bar for candidates in found.values() for c in candidates)
            picked = [
                wanted[sha] for sha, cs in found.items() if sha in wanted and any(c.confidence >= bar for c in cs)
            ]
            score = f"; precision {sum(picked)}/{len(picked)}, recall {sum(picked)}/{positives}" if positives else ""
            print(f"  {name}: {count}{score}")


if __name__ == "__main__":
    main(sys.argv[1:])
