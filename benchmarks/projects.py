"""How many unfiled chats reach their project, and how long git reading takes.

python benchmarks/projects.py assign DATA [SEED]
python benchmarks/projects.py git [COMMITS]

docs/measurements.md says what the folder DATA holds.
"""

import csv
import json
import lzma
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from onrecord.knowledge.conversation import COMMIT, UNASSIGNED, Activity, Conversation, Turn
from onrecord.knowledge.home import Home
from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.pipelines import stages
from onrecord.pipelines.session import Session, open_session
from onrecord.sources import intake
from onrecord.sources.git import commits as git


@dataclass(frozen=True)
class Item:
    project: str | None  # None: unrelated to every project
    conversation: Conversation
    filed: bool = False


def chat(id: str, turns: Sequence[Sequence[str]], title: str = "") -> Conversation:
    said = (Turn(str(n), "assistant" if role == "assistant" else "user", text) for n, (role, text) in enumerate(turns))
    return Conversation(id, "chat", title, tuple(said))


def lines(file: Path) -> list[Any]:
    with lzma.open(file, "rt", encoding="utf-8") as opened:
        return [json.loads(line) for line in opened]


def real_chats(data: Path) -> Iterator[Item]:
    for n, row in enumerate(lines(data / "archive.jsonl.xz")):
        yield Item(row["project"], chat(f"archive-{n}", row["messages"], row["title"]))
    for row in lines(data / "unlabelled.jsonl.xz"):
        yield Item(row["repo"].split("/")[1], chat(row["conversation_id"], row["turns"]))
    for row in lines(data / "ami" / "meetings.jsonl.xz")[:40]:
        yield Item("handset-design", chat(row["meeting"], [("user", said["text"]) for said in row["utterances"]]))


def histories(data: Path, chance: random.Random) -> Iterator[Item]:
    """Projects known only by their commits. Each of their unfiled chats is four commit messages that were left out."""
    for folder in sorted((data / "histories").iterdir()):
        commits = [commit for commit in lines(folder / "commits.jsonl.xz") if not commit["bot"]]
        long = [commit for commit in commits if len(commit["message"]) > 150]
        groups = [long[n : n + 4] for n in chance.sample(range(0, len(long) - 4, 4), 20)]
        for group in groups:
            yield Item(folder.name, chat(group[0]["sha"], [("user", commit["message"]) for commit in group]))
        left_out = {commit["sha"] for group in groups for commit in group}
        for commit in commits:
            if commit["sha"] not in left_out:
                files = tuple(Activity(path, "edit", path) for path in commit["files"][:40])
                one = chat(commit["sha"], [("user", commit["message"])])
                yield Item(folder.name, replace(one, source=COMMIT, activities=files), filed=True)


def unrelated(data: Path) -> Iterator[Item]:
    for sample in json.loads((data / "locomo" / "locomo5.json").read_text(encoding="utf-8")):
        sessions = [turns for turns in sample["conversation"].values() if isinstance(turns, list)]
        for n, turns in enumerate(sessions[:12]):
            yield Item(None, chat(f"{sample['sample_id']}-{n}", [("user", turn["text"]) for turn in turns]))
    with next((data / "condec").glob("*.csv")).open(encoding="utf-8", errors="replace", newline="") as file:
        sentences = [("user", row["sentence"]) for row in csv.DictReader(file)]
    for n, start in enumerate(range(0, len(sentences), 40)):
        yield Item(None, chat(f"condec-{n}", sentences[start : start + (3, 10, 40)[n % 3]]))
    # Exported chats, less those held in the projects above.
    paths = [path for path in sorted((data / "exports").glob("*/*")) if not path.name.startswith(("entire", "specst"))]
    inputs = [found for found in intake.discover(paths) if isinstance(found, intake.Input)]
    read = [found for source in inputs for found in intake.read(source) if isinstance(found, Conversation)]
    for n, found in enumerate(read):
        yield Item(None, chat(f"export-{n}", [(turn.role, turn.text) for turn in found.turns], found.title))


def halved(items: Sequence[Item], chance: random.Random, most: int | None = None) -> list[Item]:
    result = []
    for project in sorted({item.project or "" for item in items}):
        own = [item for item in items if item.project == project]
        own = chance.sample(own, min(most or len(own), len(own)))
        result += [replace(item, filed=n < len(own) // 2) for n, item in enumerate(own)]
    return result


def store(run: Session, items: Sequence[Item]) -> float:
    """Stores the items and assigns them. Returns the CPU seconds that assignment took."""
    provenance = {item.conversation.id: Provenance(folder=item.project if item.filed else None) for item in items}
    save_conversations(run.store, [item.conversation for item in items], provenance)
    start = time.process_time()
    stages.PROJECTS.perform(run, stages.Options())
    return time.process_time() - start


def score(label: str, items: Sequence[Item]) -> None:
    with tempfile.TemporaryDirectory() as folder, open_session(Home(Path(folder))) as run:
        seconds = [store(run, items[:-1]), store(run, items[-1:]), store(run, [])]
        given = run.store.mapping("SELECT conversation_id, project FROM assignments")
    known = {item.project for item in items if item.filed}
    tally: Counter[str] = Counter()
    for item in items:
        if not item.filed:
            group = "own" if item.project in known else "unknown" if item.project else "unrelated"
            project = given[item.conversation.id]
            tally[group] += 1
            tally[f"{group} right" if project == item.project else f"{group} wrong"] += project != UNASSIGNED
    print(
        f"{label}: of {tally['own']} unfiled, {tally['own right']} right ({tally['own right'] / tally['own']:.0%}) and "
        f"{tally['own wrong']} wrong; placed {tally['unrelated wrong']} of {tally['unrelated']} unrelated and "
        f"{tally['unknown wrong']} of {tally['unknown']} from an unknown project; "
        "CPU seconds {:.2f} at first, {:.2f} for one more chat, {:.3f} for none".format(*seconds)
    )


def assign(data: Path, seed: int = 1) -> None:
    chance = random.Random(seed)
    chats, commits, strangers = list(real_chats(data)), list(histories(data, chance)), list(unrelated(data))
    score("seven projects", [*halved(chats, chance), *commits, *strangers])
    score("three filed chats a project", [*halved(chats, chance, 6), *strangers])
    score("repositories only", [*commits, *strangers, *(replace(i, filed=False) for i in halved(chats, chance, 10))])
    for project in sorted({item.project or "" for item in chats}):
        some = halved(chats, chance, 26)
        score(f"only {project}", [*(item for item in some if item.project == project), *strangers])
        score(f"{project} unknown", [*(replace(i, filed=i.filed and i.project != project) for i in some), *strangers])


def time_git(commits: int = 10_000) -> None:
    def block(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    stream = "".join(
        f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1_700_000_000 + 60 * n} +0000\n"
        + block(f"Change part {n}\n\n" + "A sentence that says why it had to change. " * 5)
        + "".join(f"M 100644 inline src/{n % 50}/{(n + k) % 40}.py\n{block(str(n))}" for k in range(3))
        for n in range(commits)
    )
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
        subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream.encode(), check=True)
        known: set[str] = set()
        for label in ("all commits", "nothing new"):
            start = sum(os.times()[:4])
            known |= {found.id for found in git.read(Path(folder), known) if isinstance(found, Conversation)}
            print(f"{label}: {sum(os.times()[:4]) - start:.2f} CPU seconds, git's included; {len(known):,} known")
        start = time.process_time()
        git.stamp(Path(folder))
        print(f"stamp: {time.process_time() - start:.4f} CPU seconds")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["assign", data, *seed]:
            assign(Path(data), *map(int, seed))
        case ["git", *commits]:
            time_git(*map(int, commits))
        case _:
            sys.exit(__doc__)
