"""Times `onrecord run` on any input: a first run, a rerun, and a run with one more chat.

python benchmarks/run.py PATH [PATH...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = [sys.executable, "-c", "import sys; from onrecord.interfaces.cli import main; sys.exit(main())"]
ONE_MORE = {
    "uuid": "one-more",
    "name": "Sessions",
    "chat_messages": [{"uuid": "m0", "sender": "human", "text": "We'll use Redis for the session store."}],
}


def timed(label: str, *arguments: object) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)  # POSIX only, for the peak memory
    if status:
        sys.exit(f"{label} failed")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:<14} {wall:6.1f} s wall {cpu:6.1f} s CPU {usage.ru_maxrss / 1024:6.0f} MB", flush=True)


def main(paths: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home, more = ("--home", folder / "home"), folder / "more.json"
        more.write_text(json.dumps([ONE_MORE]), encoding="utf-8")
        for label, extra in (("first run", ()), ("rerun", ()), ("one more chat", (more,))):
            timed(label, "run", *paths, *extra, "--out", folder / "pages", *home)
        timed("verify", "verify", *home)
        timed("--help", "--help")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
