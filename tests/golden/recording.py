"""What is recorded of a stage, and when a difference from the record is allowed."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from onrecord.knowledge.hashing import digest

RENEW = "renew it with `pytest tests/golden --renew`"


@dataclass(frozen=True)
class Stage:
    name: str
    constant: str | None  # `module:attribute` of its version; None if its output must never change
    cases: Callable[[], dict[str, Any]]  # inputs by name
    run: Callable[[Any], Any]
    decimals: int = 2  # fewer where numbers come from vectors, whose last bits depend on the processor

    def version(self):
        if self.constant is None:
            return None
        module, _, attribute = self.constant.partition(":")
        return str(reduce(getattr, attribute.split("."), import_module(f"onrecord.{module}")))

    def observe(self):
        """Each case as the digests of its input and its output. The first tells an edited case from changed code."""
        cases = {name: f"{self._digest(case)} {self._digest(self.run(case))}" for name, case in self.cases().items()}
        return {"version": self.version(), "cases": cases}

    def _digest(self, value):
        return digest(json.dumps(plain(value, self.decimals), sort_keys=True), length=10)


def plain(value, decimals=2):
    """JSON that is the same on any machine. Empty fields are left out, so that adding one changes nothing."""
    if is_dataclass(value) or isinstance(value, BaseModel):
        own = [(f.name, getattr(value, f.name)) for f in fields(value)] if is_dataclass(value) else value
        return {name: plain(part, decimals) for name, part in own if part not in (None, "", ())}
    match value:
        case dict():
            return {str(key): plain(part, decimals) for key, part in value.items()}
        case set() | frozenset():
            return sorted(plain(part, decimals) for part in value)
        case list() | tuple():
            return [plain(part, decimals) for part in value]
        case float():
            return round(value, decimals)
        case bytes():
            return value.hex()
        case str():
            return value.replace(str(Path.cwd()), "").replace(Path.cwd().as_posix(), "")
    return value


def forbidden_change(stage, recorded, observed):
    """Says which outputs changed for the same input and the same version, if any did."""
    before = recorded["cases"] if recorded and recorded["version"] == observed["version"] else {}
    changed = [
        name
        for name, digests in observed["cases"].items()
        if name in before and before[name] != digests and before[name].split()[0] == digests.split()[0]
    ]
    if not changed:
        return None
    remedy = f"If that is meant, raise {stage.constant} and {RENEW}." if stage.constant else "It must never change."
    return f"The output of {stage.name} changed for: {', '.join(changed)}. {remedy}"


def check(stage, file, renew=False):
    """Returns what is wrong, or None. With `renew`, an allowed difference is written to the file."""
    record = json.loads(file.read_text(encoding="utf-8"))
    observed = stage.observe()
    if fault := forbidden_change(stage, record.get(stage.name), observed):
        return fault
    if record.get(stage.name) == observed:
        return None
    if not renew:
        return f"{file.name} has another version or other cases for {stage.name}: {RENEW}."
    text = json.dumps(dict(sorted((record | {stage.name: observed}).items())), indent=1, ensure_ascii=False)
    file.write_bytes(f"{text}\n".encode())
    return None
