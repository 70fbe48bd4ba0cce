"""Whether `onrecord context` gives the rule that decides a task, and is silent on unrelated prompts.

    python benchmarks/context.py benchmarks/context_sets/SET.toml [--home HOME] [--misses]

A task counts if 1,500 characters hold every particular that it `needs` and nothing `stale`. The set's chats and commits
are read offline, into HOME if it is given, so that it can be kept, or first be filled with a model's answers.
"""

import argparse
import json
import subprocess
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from onrecord.interfaces.cli import main as onrecord
from onrecord.search.context.asking import context_for


def write_chats(folder: Path, chats: list[dict[str, Any]]) -> None:
    def export(number: int, chat: dict[str, Any]) -> dict[str, object]:
        messages = [
            {"uuid": f"{number}-{n}", "sender": "assistant" if n % 2 else "human", "text": text}
            | {"created_at": f"{chat['date']}T09:{n:02}:00Z"}
            for n, text in enumerate(chat["turns"])
        ]
        started = messages[0]["created_at"]
        return {"uuid": f"chat-{number}", "name": chat["title"], "created_at": started, "chat_messages": messages}

    folder.mkdir()
    (folder / "conversations.json").write_text(json.dumps([export(*one) for one in enumerate(chats)]), encoding="utf-8")


def write_commits(folder: Path, commits: list[dict[str, Any]]) -> None:
    stream = "".join(
        f"commit refs/heads/main\ncommitter Dev <dev@example.org> {commit['date']:%d %b %Y} 15:{n % 60:02}:00 +0000\n"
        f"data {len(commit['message'].encode())}\n{commit['message']}\n"
        + "".join(f"M 100644 inline {name}\ndata 4\n{n:03}\n" for name in commit["files"])
        for n, commit in enumerate(sorted(commits, key=lambda commit: commit["date"]))
    )
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(
        ["git", "-C", folder, "fast-import", "--quiet", "--date-format=rfc2822"], input=stream.encode(), check=True
    )


def score(home: Path, data: dict[str, Any], misses: bool) -> None:
    right, asked, sizes = Counter[str](), Counter[str](), []
    for task in data["tasks"]:
        said = context_for(home, task["prompt"], project=data["project"])
        plain = " ".join(said.lower().split())
        found = all(" ".join(need.lower().split()) in plain for need in task["needs"])
        passed = found and not any(stale.lower() in plain for stale in task.get("stale", ()))
        right[task["where"]] += passed
        asked[task["where"]] += 1
        sizes.append(len(said))
        if misses and not passed:
            print(f"\nMISSED {task}\n{said}")
    noisy = {
        prompt: said for prompt in data["unrelated"] if (said := context_for(home, prompt, project=data["project"]))
    }
    for prompt in noisy if misses else ():
        print(f"\nUNRELATED {prompt}\n{noisy[prompt]}")
    parts = ", ".join(f"{where} {right[where]} of {count}" for where, count in asked.items())
    print(
        f"rule given: {right.total()} of {asked.total()} ({parts}), in {sum(sizes) // len(sizes)} characters on average"
    )
    print(f"silent: {len(data['unrelated']) - len(noisy)} of {len(data['unrelated'])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--misses", action="store_true", help="print what came out wrong")
    options = parser.parse_args()
    data = tomllib.loads(options.set.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        chats, repository, pages, home = (Path(scratch, name) for name in ("chats", data["project"], "pages", "home"))
        home = options.home or home
        if not (home / "store.duckdb").exists():
            write_chats(chats, data["chats"])
            write_commits(repository, data["commits"])
            onrecord(
                [*map(str, ("run", chats, repository, "--project", data["project"], "--out", pages, "--home", home))]
            )
        score(home, data, options.misses)


if __name__ == "__main__":
    main()
