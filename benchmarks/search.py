"""Search through a real MCP client: start-up time, latency, and how often an answer is rightly given or withheld.

    onrecord run ARCHIVE --home HOME
    python benchmarks/search.py HOME [--questions FILE] [--rounds N] [--misses]

The questions are a JSON object with the lists `present` and `absent`. Times are wall-clock, so run it on a quiet
machine. With the bundled questions, the shares of answers mean something only on the archive that they name.
"""

import argparse
import asyncio
import json
import os
import statistics
import sys
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

TOOLS = ("memory_search", "search_conversations")
COMMAND = ["-c", "import sys; from onrecord.interfaces.cli import main; sys.exit(main())", "mcp", "--home"]
STARTS = 5


def server(home: Path) -> StdioServerParameters:
    return StdioServerParameters(command=sys.executable, args=[*COMMAND, str(home)], env=dict(os.environ))


async def ask(client: Client, tool: str, query: str) -> tuple[bool, float]:
    """Whether there were results, and the seconds that it took."""
    start = time.perf_counter()
    reply = await client.call_tool(tool, {"query": query, "project": "all"})
    seconds = time.perf_counter() - start
    answer = reply.structured_content
    if reply.is_error or not answer or not (answer["results"] or answer["reason"]):
        sys.exit(f"{tool} failed on {query!r}: {reply.content}")
    return bool(answer["results"]), seconds


async def first_answer(home: Path, tool: str, query: str) -> float:
    start = time.perf_counter()
    async with Client(server(home)) as client:
        await ask(client, tool, query)
        return time.perf_counter() - start


async def measure(home: Path, questions: dict[str, list[str]], rounds: int, misses: bool) -> None:
    queries = questions["present"] + questions["absent"]
    for tool in TOOLS:
        starts = [await first_answer(home, tool, queries[0]) for _ in range(STARTS)]
        async with Client(server(home)) as client:
            await ask(client, tool, queries[0])
            calls = [await ask(client, tool, query) for _ in range(rounds) for query in queries]
        cuts = statistics.quantiles([1000 * seconds for _, seconds in calls], n=20)
        print(f"{tool}: p50 {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms over {len(calls)} calls")
        print(f"  first answer {statistics.median(starts):.2f} s after starting (median of {STARTS})")
        answered = {query: found for query, (found, _) in zip(queries, calls, strict=False)}
        for side, wanted, outcome in (("present", True, "answered"), ("absent", False, "empty")):
            halves = [[answered[query] == wanted for query in questions[side][start::2]] for start in (0, 1)]
            tuning, held_out = (f"{sum(half)} of {len(half)}" for half in halves)
            print(f"  {side} subjects {outcome}: {held_out} held out, {tuning} in the tuning half")
            for query in questions[side]:
                if misses and answered[query] != wanted:
                    print(f"    {query}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--questions", type=Path, default=Path(__file__).with_name("search_questions.json"))
    parser.add_argument("--rounds", type=int, default=1, help="later rounds meet warm caches")
    parser.add_argument("--misses", action="store_true", help="list the questions that came out wrong")
    options = parser.parse_args()
    questions = json.loads(options.questions.read_text(encoding="utf-8"))
    asyncio.run(measure(options.home.resolve(), questions, options.rounds, options.misses))
    if hasattr(os, "getloadavg"):
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
