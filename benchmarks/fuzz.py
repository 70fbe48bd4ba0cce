"""Runs the parsers' property tests on fresh random inputs, for a bounded time. CI runs them only on a few seeded ones.

    python benchmarks/fuzz.py [--seconds 300] [--seed N] [WORD...]

A WORD picks the properties that have it in their names, such as json, diff, shell or transcript. A failure prints the
smallest input that shows it. An input that takes longer than --slow seconds fails too.
"""

import argparse
import random
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hypothesis import HealthCheck, given, seed, settings

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from properties import PROPERTIES  # pyright: ignore[reportMissingImports]

_ROUND = 300  # inputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time, looked at between rounds")
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 32))
    parser.add_argument("--slow", type=float, default=2)
    options = parser.parse_args()
    going = [p for p in PROPERTIES if not options.words or any(word in p[0].__name__ for word in options.words)]
    if not going:
        parser.error(f"no property has such a name; they are {', '.join(check.__name__ for check, _ in PROPERTIES)}")
    chance, tried, failed = random.Random(options.seed), Counter[str](), []
    print(f"seed {options.seed}")
    while going and time.process_time() < options.seconds:
        check, inputs = going.pop(0)
        try:
            _round(check, inputs, chance.getrandbits(64), options.slow, tried)
            going.append((check, inputs))
        except Exception:
            failed.append(check.__name__)
            traceback.print_exc(limit=-2)
    for name, count in tried.items():
        print(f"{'FAILED' if name in failed else 'passed'} {count:8,} inputs  {name}")
    sys.exit(bool(failed))


def _round(check: Callable[..., None], inputs: Any, number: int, slow: float, tried: Counter[str]) -> None:
    @seed(number)
    @settings(max_examples=_ROUND, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(inputs)
    def run(arguments: tuple[object, ...]) -> None:
        tried[check.__name__] += 1
        started = time.process_time()
        check(*arguments)
        if time.process_time() - started > slow:
            raise TimeoutError(f"it took more than {slow} seconds")

    run()


if __name__ == "__main__":
    main()
