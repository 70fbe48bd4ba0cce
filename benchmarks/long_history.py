"""Makes a repository of 10,000 commits from the messages and file names of others, for benchmarks/run.py.

python benchmarks/long_history.py FOLDER REPOSITORY [REPOSITORY...]
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import count, islice

COMMITS = 10_000


def commits_of(repository: str) -> Iterator[tuple[str, list[str]]]:
    command = ["git", "-C", repository, "log", "--reverse", "--name-only", "--format=%x01%B%x02"]
    log = subprocess.run(command, check=True, capture_output=True, encoding="utf-8", errors="replace").stdout
    for entry in log.split("\x01")[1:]:
        message, _, files = entry.partition("\x02")
        yield message, [name for name in files.splitlines() if name]


def block(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def main(folder: str, *repositories: str) -> None:
    commits = [commit for repository in repositories for commit in commits_of(repository)]
    # Each further round changes the long words, so that its records do not simply merge with the first round's.
    rounds = ((re.sub(r"\b[a-z]{8,}\b", rf"\g<0>{'x' * n}", text), files) for n in count() for text, files in commits)
    stream = "".join(
        f"commit refs/heads/main\ncommitter Dev <dev@example.com> {1_500_000_000 + 20_000 * n} +0000\n{block(message)}"
        + "".join(f"M 100644 inline {name}\n{block(str(n))}" for name in files)
        for n, (message, files) in enumerate(islice(rounds, COMMITS))
    )
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream.encode(), check=True)
    subprocess.run(["git", "-C", folder, "reset", "-q", "--hard"], check=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
