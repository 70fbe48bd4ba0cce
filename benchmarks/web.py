"""Times `onrecord web` on a home: its start, each kind of page, and a correction, which is taken back.

python benchmarks/web.py HOME
"""

import html
import json
import random
import re
import signal
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import httpx2
import psutil

from onrecord.interfaces.cli import PYTHON_ARGUMENTS

EACH = 40  # addresses of each view


def timed(client: httpx2.Client, address: str, form: dict[str, str] | None = None) -> tuple[float, httpx2.Response]:
    began = time.perf_counter()
    response = client.post(address, data=form) if form else client.get(address)
    return 1000 * (time.perf_counter() - began), response.raise_for_status()


def crawl(client: httpx2.Client, times: dict[str, list[float]]) -> None:
    """Follows links at random, and asks for no address twice."""
    chance = random.Random(0)
    sets = json.loads(Path(__file__).with_name("search_questions.json").read_text(encoding="utf-8"))
    questions = sets["present"] + sets["absent"]
    waiting = ["/", *(str(httpx2.URL("/search", params={"q": q})) for q in chance.sample(questions, EACH))]
    seen = set(waiting)
    while waiting:
        address = waiting.pop(chance.randrange(len(waiting)))
        if len(times[view := address.partition("?")[0]]) < EACH:
            took, response = timed(client, address)
            times[view].append(took)
            links = set(map(html.unescape, re.findall(r'href="(/(?!static|search)[^"]*)"', response.text))) - seen
            seen |= links
            waiting += sorted(links)


def correct(client: httpx2.Client, times: dict[str, list[float]]) -> None:
    """Each time is that of the form and of the page that follows it."""
    for _ in range(10):
        page = client.get("/review", params={"only": "unconfirmed"}).text
        key, id = (re.findall(f'name="{name}" value="(.*?)"', page)[0] for name in ("key", "id"))
        took, response = timed(client, "/correct", {"key": key, "action": "accept", "id": id, "next": "/review"})
        times["correct"].append(took)
        times["undo"].append(
            timed(client, "/undo", {"key": key, "id": response.url.params["done"], "next": "/review"})[0]
        )


def main(home: str) -> None:
    began = time.perf_counter()
    command = [sys.executable, *PYTHON_ARGUMENTS, "--home", home, "web", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip() if server.stdout else ""
            print(f"address after {time.perf_counter() - began:.2f} s")
            client = httpx2.Client(base_url=address.partition("/?")[0], timeout=120, follow_redirects=True)
            timed(client, address)
            print(f"first page after {time.perf_counter() - began:.2f} s")
            process = psutil.Process(server.pid)
            while process.cpu_percent(0.5) > 5:
                pass
            print(f"idle after {time.perf_counter() - began:.1f} s")
            times: dict[str, list[float]] = defaultdict(list)
            crawl(client, times)
            correct(client, times)
            for view, own in sorted(times.items()):
                print(f"{view:<14} {len(own):>3} requests, median {median(own):4.0f} ms, slowest {max(own):4.0f} ms")
            print(f"{process.memory_info().rss / 1e6:.0f} MB")
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main(*sys.argv[1:])
