"""Choosing a model: what is on offer, in words, and the choice saved in onrecord.toml."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...knowledge.ledger import dollars
from ...knowledge.programs import is_installed
from ...pipelines.extract.model.offers import Choice
from ...pipelines.extract.model.plan import Load
from ...renderers.page import count
from ..agents.table import AGENTS
from .files import TextFile

_SAVED = re.compile(r"""^(?:# *)?extractor *= *(?:"[^"\n]*"|'[^'\n]*')""", re.MULTILINE)


def offer_lines(choices: Sequence[Choice], load: Load | None, command: str) -> Iterator[str]:
    """`load` is what is unread, if that is known. `command` is how this home is reached."""
    yield "A capable model finds more decisions than the offline extractor, and makes fewer mistakes."
    size = f" ({count(load.requests, 'request')}, about {load.input_tokens:,} tokens)" if load else ""
    yield f"It is sent your chats and commits, redacted{size}. Nothing is sent until you choose:"
    agents = ", ".join(agent.title for agent in AGENTS.values() if is_installed(agent.program))
    yield f"  Your coding agent{f' ({agents})' if agents else ''}: no key, on its plan. In your repository, run"
    yield f'      {command} agents install --skills   # then tell it: "read the onrecord backlog"'
    for choice in choices:
        if choice.offer.available:
            yield f"  {choice.name}: {terms(choice, load)}."
            yield f"      {command} run --extractor {choice.name} --save"
    if others := [choice.name for choice in choices if not choice.offer.available]:
        yield f"  Not set up here: {', '.join(others)}. `{command} doctor` says what each needs."


def terms(choice: Choice, load: Load | None = None) -> str:
    """Names the model of an available provider, and how it is paid for."""
    price = choice.price
    if not price:
        return choice.offer.missing
    if choice.offer.payment == "plan":
        cost = "no key, on your plan"
    elif choice.offer.payment == "free":
        cost = "free"
    elif load:
        cost = f"about {dollars(price.cost(load.usage) + price.cost(load.to_follow))}"
    else:
        cost = f"${price.input:.2f} in and ${price.output:.2f} out for a million tokens"
    return ", ".join(filter(None, (price.model, cost)))


def save_choice(home: Home, extractor: str) -> str:
    """Sets `extractor` and leaves every other byte of the file as it is. Returns what to tell the user."""
    home.settings  # noqa: B018 - a file with a fault is not touched
    home.create()
    file = TextFile.read(home.settings_file)
    line = f"extractor = {json.dumps(extractor)}"
    before = tomllib.loads(file.text)
    # The first such line may belong to a table. A key that is to belong to none must come before them all.
    for text in (_SAVED.sub(lambda _: line, file.text, count=1), file.lines(f"{line}\n") + file.text):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(text) == before | {"extractor": extractor}:
                file.write(text)
                return f"Saved in {file.path}: a plain `onrecord run` now uses {extractor}. Hooks stay offline."
    raise OnrecordError(f"{file.path} was left alone. Put {line} at its top by hand.")
