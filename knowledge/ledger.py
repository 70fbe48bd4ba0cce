"""What models have cost: `spending.jsonl` in the home, one line for each attempt that may have been billed.

It is a file, not a table, so that `status` is right during a run and after one that was killed. It holds no text.
"""

import json
import os
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

from .home import Home


@dataclass(frozen=True, slots=True)
class Charge:
    at: str
    extractor: str
    model: str
    request: str
    outcome: str
    input_tokens: int
    output_tokens: int
    thinking_tokens: int
    usd: float
    estimated: bool = False  # the server gave no count, so the most that it could have cost stands here


def record(home: Home, charge: Charge) -> None:
    with _file(home).open("a+b") as file:
        # A crash may have left half a line, which must not take this one with it.
        file.seek(max(file.tell() - 1, 0))
        torn = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * torn + json.dumps(asdict(charge)).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def charges(home: Home) -> list[Charge]:
    try:
        lines = _file(home).read_bytes().splitlines()
    except FileNotFoundError:
        return []
    return [charge for line in lines if (charge := _parsed(line))]


def total(home: Home) -> float:
    return sum(charge.usd for charge in charges(home))


def spending_lines(home: Home) -> list[str]:
    """For `status`: the total, then a line for each model. Nothing when no model was ever used."""
    spent = sorted(charges(home), key=_model)
    if not spent:
        return []
    limit = home.settings.llm.total_budget
    of = "" if limit is None else f" of {dollars(limit)}"
    lines = [f"Spent on models: {dollars(sum(c.usd for c in spent))}{of}, last on {max(c.at for c in spent)[:10]}."]
    for model, group in groupby(spent, _model):
        its = list(group)
        guessed = sum(c.usd for c in its if c.estimated)
        lines.append(
            f"  {model}: {dollars(sum(c.usd for c in its))} for {len(its):,} request{'s' * (len(its) != 1)}, "
            f"{sum(c.input_tokens for c in its):,} tokens in, {sum(c.output_tokens for c in its):,} out, "
            f"{sum(c.thinking_tokens for c in its):,} thinking"
            + (f" ({dollars(guessed)} of it is an upper estimate, where no count came back)" if guessed else "")
        )
    return lines


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def _file(home: Home) -> Path:
    return home.path / "spending.jsonl"


def _model(charge: Charge) -> str:
    return f"{charge.model} ({charge.extractor})"


def _parsed(line: bytes) -> Charge | None:
    try:
        return Charge(**json.loads(line))
    except (ValueError, TypeError):
        return None
