"""`onrecord init`: finds what there is to read, asks, and writes onrecord.toml."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.errors import UsageError
from ...knowledge.home import Home
from ...models.provider import Offer
from ...pipelines.extract.model.offers import choices
from ..console import Terminal, say
from ..options import command_for, open_home
from ..setup import settings
from ..setup.models import offer_lines, save_choice

_HEADINGS = {"logs": "Agent logs", "export": "Exports", "repository": "Repositories"}


def init(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FOLDER]...",
            exists=True,
            file_okay=False,
            show_default=False,
            help="Where else to look for repositories, besides your user folder.",
        ),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Take every input that is found, and no model, without asking.")
    ] = False,
) -> None:
    place = open_home()
    with Terminal().task("Looking for logs, exports and repositories"):
        finds = settings.find_unconfigured(place, folders or ())
    if place.settings_file.exists():
        print(f"{place.settings_file} is already there, and was left as it is.")
        if lines := settings.source_lines(finds):
            print(f"\nYou could add these to its `sources`:\n\n{lines}", end="")
        if tables := settings.project_tables(finds, place.settings):
            print(f"\nYou could add these projects at its end:\n{tables}", end="")
        if "extractor" not in place.settings.model_fields_set:
            say("", *offer_lines(list(choices(place.settings.llm)), None, command_for(place)))
        return

    for n, find in enumerate(finds):
        if not n or find.kind != finds[n - 1].kind:
            print(_HEADINGS[find.kind])
        print(f"{n + 1:>4}  {find.label}: {find.path}")
    inside = False
    if not finds:
        print("No agent logs, exports or repositories were found.")
    elif not yes:
        finds = [finds[n] for n in _choose(len(finds))]
        if any(find.kind == "repository" for find in finds):
            inside = _ask("Write each project's pages into its repository, under docs/knowledge? [y/N]")[:1] == "y"
    settings.write_settings(place, finds, pages_in_repositories=inside)
    print(f"\nWrote {place.settings_file}.")
    offered = list(choices(place.settings.llm))
    say("", *offer_lines(offered, None, command_for(place)), "")
    if not yes:
        _choose_model(place, {choice.name: choice.offer for choice in offered if choice.offer.available})
    print("Next: `onrecord run`." if finds else "Next: list your sources in it, or use `onrecord run PATH`.")


def _choose_model(home: Home, offers: dict[str, Offer]) -> None:
    """No answer is no choice."""
    with suppress(UsageError, OSError):
        while offers and (
            name := _ask(f"Which should `onrecord run` use? {', '.join(offers)}, or none for now [none]")
        ):
            if name in ("n", "no", "none", "offline"):
                return
            if name in offers:
                notice = offers[name].notice
                if not notice or _ask(f"{notice}\nUse it? [y/N]")[:1] == "y":
                    say(save_choice(home, name))
                    return


def _choose(count: int) -> list[int]:
    while True:
        answer = _ask("\nWhich should onrecord read? Numbers such as 1 3-5, all, or none [all]")
        if answer in ("", "a", "all", "y", "yes"):
            return list(range(count))
        if answer in ("n", "no", "none"):
            return []
        parts = [re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", part) for part in answer.replace(",", " ").split()]
        spans = [(int(part[1]), int(part[2] or part[1])) if part else (0, 0) for part in parts]
        if spans and all(1 <= first <= last <= count for first, last in spans):
            return sorted({n for first, last in spans for n in range(first - 1, last)})
        print(f"Give numbers from 1 to {count}.", file=sys.stderr)


def _ask(question: str) -> str:
    sys.stdout.flush()
    print(question, end=": ", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        raise UsageError("No answer was given, so nothing was written. `onrecord init --yes` asks no questions.")
    return answer.strip().lower()
