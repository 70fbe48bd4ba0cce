"""How well saved files are told from lost ones: `python benchmarks/lost_files.py EXPORTS [OTHER_FILES]`.

The files made in the chats under EXPORTS are each saved to a new repository in one way, or withheld. OTHER_FILES is a
folder of unrelated files that is committed beside them.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from onrecord.knowledge.home import Home
from onrecord.knowledge.store.artefacts import distinct, load_files
from onrecord.pipelines import stages
from onrecord.pipelines.recover.request import Request, recover
from onrecord.pipelines.session import open_session

WAYS: dict[str, Callable[[str], str] | None] = {
    "renamed, CRLF": lambda text: text.replace("\n", "\r\n"),
    "renamed, reformatted": lambda text: re.sub(r"(?m)^[ \t]+", "\t", text).replace("'", '"') + "\n\n ",
    "renamed, every tenth line rewritten": lambda text: "\n".join(
        f"changed = line({n})" if n % 10 == 9 else line for n, line in enumerate(text.split("\n"))
    ),
    "withheld": None,
}


def commit(repository: Path) -> None:
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--allow-empty", "-m", "Save"]):
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        subprocess.run(["git", "-C", repository, *identity, *arguments], check=True)


def timed(label: str, home: Path) -> None:
    with open_session(Home(home)) as run:
        run.redactor.label("loaded before the clock starts")
        start = sum(os.times()[:4])
        stages.FILE_STATES.perform(run, stages.Options())
        read = run.counts["repository files read"]
        print(f"{label}: {sum(os.times()[:4]) - start:.2f} CPU s with git's, {read:,} files read")


def main(work: Path, exports: Path, others: Path | None = None) -> None:
    home, repository = work / "home", work / "repository"
    repository.mkdir()
    if others:
        shutil.copytree(others, repository / "others", ignore=shutil.ignore_patterns("__pycache__", "*.so", "*.a"))
    with open_session(Home(home)) as run:
        options = stages.Options(paths=(exports,), project="all")
        stages.run_directly(run, options, (stages.TURNS, stages.PROJECTS, stages.FILE_STATES))
        made = list(recover(run.home, run.store, Request(work / "made", everything=True)))
    random.Random(0).shuffle(made)
    ways = {}
    for n, one in enumerate(made):
        way = ways[one.file.conversation_id, one.file.name] = list(WAYS)[n % len(WAYS)]
        if one.path and (change := WAYS[way]):
            text = change(one.path.read_text(encoding="utf-8"))
            (repository / f"saved{n}{one.path.suffix}").write_bytes(text.encode())
    commit(repository)
    (home / "onrecord.toml").write_text(f"[projects.all]\nrepo = '{repository}'\n", encoding="utf-8")
    print(f"{len(made)} files made in chat, {sum(1 for path in repository.glob('others/**/*.*')):,} others")
    timed("first comparison", home)
    timed("nothing changed", home)
    (repository / "new.txt").write_text("One more file.", encoding="utf-8")
    commit(repository)
    timed("after a commit", home)
    with open_session(Home(home)) as run:
        files = distinct(load_files(run.store))
    states = Counter((ways[key], file.state) for file in files if (key := (file.conversation_id, file.name)) in ways)
    for (way, state), number in sorted(states.items()):
        print(f"{way}: {number} {state}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(Path(folder), *map(Path, sys.argv[1:3]))
