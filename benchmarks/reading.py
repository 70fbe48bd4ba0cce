"""Time and peak memory of reading, without redaction or the store.

    python benchmarks/reading.py PATH...
    python benchmarks/reading.py --grow 1000 conversations.json
    python benchmarks/reading.py --grow 400 session.jsonl

`--grow MB` first repeats a JSON array or a JSON Lines log to that size in a temporary folder, with new ids each time.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from onrecord.knowledge.conversation import Skip
from onrecord.sources import intake

_ID = re.compile(rb'("(?:uuid|parentUuid|id|tool_use_id|call_id|turn_id)": ?"[^"]+)"')


def grow(sample: Path, megabytes: int, folder: Path) -> Path:
    content = sample.read_bytes().strip()
    array = content.startswith(b"[")
    target = folder / sample.name
    with target.open("wb") as file:
        file.write(b"[" if array else b"")
        for copy in range(megabytes * 1_000_000 // len(content) + 1):
            file.write((b"," if array else b"\n") if copy else b"")
            file.write(_ID.sub(rb'\1-%d"' % copy, content[1:-1] if array else content))
        file.write(b"]" if array else b"\n")
    return target


def peak_memory() -> str:
    if sys.platform == "win32":
        return "not measured on Windows"
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak / (1e6 if sys.platform == 'darwin' else 1e6 / 1024):.0f} MB"


def measure(paths: list[Path]) -> None:
    counts: Counter[str] = Counter()
    size, started = 0, time.process_time()
    for source in intake.discover(paths):
        if isinstance(source, Skip):
            continue
        size += source.path.stat().st_size if source.kind == "file" else 0
        for found in intake.read(source):
            if not isinstance(found, Skip):
                counts.update(conversations=1, turns=len(found.turns), activities=len(found.activities))
                counts.update(artefacts=len(found.artefacts))
    seconds = time.process_time() - started
    print(
        f"{size / 1e6:.0f} MB in {seconds:.1f} s of CPU, {size / 1e6 / seconds:.0f} MB/s; peak memory {peak_memory()}"
    )
    print(", ".join(f"{count:,} {name}" for name, count in counts.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--grow", type=int, metavar="MB")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        grown = [grow(path, arguments.grow, Path(folder)) for path in arguments.paths] if arguments.grow else None
        measure(grown or arguments.paths)


if __name__ == "__main__":
    main()
