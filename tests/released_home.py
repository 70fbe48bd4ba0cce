"""A small home as a released commit wrote it. To add one, install that commit and run, from the repository's root:

python tests/released_home.py COMMIT PATH_OF_ITS_ONRECORD
"""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from model_server import serving
from support import conversation, write_export

HOMES = Path(__file__).resolve().with_name("released")
KEY = hashlib.sha256(b"a home for tests").hexdigest()
FORGOTTEN = "Marigold"
_HERE = b"<here>"


def write_inputs():
    write_export(
        "in/shop",
        conversation(
            "Decision: store the orders in Postgres.",
            "Proposal: send receipts through a queue.",
            "yes",
            f"Noted. The {FORGOTTEN} warehouse ships on Mondays, says orders@example.com.",
            id="orders",
            title="Orders",
        ),
        conversation("Decision: price everything in euros.", "Noted.", id="prices", title="Prices", day="2026-03-09"),
    )
    write_export("in/blog", conversation("We decided to use Hugo for the blog.", "Good.", id="engine", title="Engine"))


def unpack(commit):
    """Lays out `home` and `pages` in the working folder, and returns what the release printed for each command."""
    here = json.dumps(str(Path.cwd()))[1:-1].encode()
    with tarfile.open(HOMES / f"{commit}.tar.xz") as archive:
        for member in archive:
            data = archive.extractfile(member).read()
            Path(member.name).parent.mkdir(parents=True, exist_ok=True)
            Path(member.name).write_bytes(data.replace(_HERE, here) if member.name.endswith(".json") else data)
    Path("home/key").write_text(KEY, encoding="ascii")
    return json.loads(Path("printed.json").read_text(encoding="utf-8"))


def _make(commit, program):
    def call(*arguments):
        return subprocess.run([program, *arguments, "--home", "home"], check=True, capture_output=True).stdout

    def rows(command):
        return [json.loads(line) for line in call(*command.split()).splitlines()]

    Path("home").mkdir()
    Path("home/key").write_text(KEY, encoding="ascii")
    # The pattern keeps the maker's own folder out of the stored paths.
    settings = ("[llm]", 'exclude = ["blog"]', "[redaction.patterns]", r"folder = '/\S+/in\b'")
    Path("home/onrecord.toml").write_text("\n".join(settings), encoding="utf-8")
    write_inputs()
    call("run", "in", "--out", "pages")
    ids = {}
    for step in ("read", "judge"):
        with serving() as server:
            os.environ["OPENAI_BASE_URL"] = f"{server.url}/v1"
            call("run", "in", "--out", "pages", "--extractor", "openai")
        if step == "read":
            ids = {record["statement"]: record["id"] for record in rows("export records")}
            call("review", "reword", next(id for text, id in ids.items() if "euros" in text), "All prices are in euros")
            call("review", "reject", next(id for text, id in ids.items() if "queue" in text))
            call("forget", "--value", FORGOTTEN, "--yes")
    commands = ("export turns", "export records", "review log --json")
    Path("printed.json").write_text(json.dumps({command: rows(command) for command in commands}), encoding="utf-8")
    files = [path for name in ("home", "pages") for path in Path(name).rglob("*") if path.is_file()]
    with tarfile.open(HOMES / f"{commit}.tar.xz", "w:xz") as archive:
        for path in sorted([*files, Path("printed.json")]):
            if path.name != "key" and path.suffix != ".lock":
                data = path.read_bytes()
                data = data.replace(bytes(Path.cwd()), _HERE) if path.suffix == ".json" else data
                member = tarfile.TarInfo(path.as_posix())
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        _make(*sys.argv[1:])
