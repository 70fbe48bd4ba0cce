"""People's names, found by a spaCy pipeline when the user asks for it."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..knowledge.errors import OnrecordError
from .rules.words import ordinary
from .spans import Span

# The model is slow and was trained on prose, so it sees only lines that have a capitalised word and are not code.
_LINE = re.compile(r"[^\n\0]{1,2000}")
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][^\W\d_A-Z]+\b")
_CODE = re.compile(r"[{}]|\w\(|=>|[;(\[]\s*\Z| :?= ")
_NAME = re.compile(r"[^\W\d_a-z][^\W\d_]*(?:(?:[ '’-]|\. ?)[^\W\d_]+){0,4}")
_TOOLS = {"claude", "claude code", "gemini", "codex", "cursor", "copilot", "jenkins", "django", "kafka", "redis"}
_TOOLS |= {"docker", "jira", "java", "ruby", "jest", "vercel", "supabase", "markdown", "postgres", "linux", "slack"}


def require(model: str) -> None:
    if not (Path(model, "config.cfg").is_file() or (model.isidentifier() and find_spec(model))):
        raise OnrecordError(
            f"Names cannot be redacted without the spaCy pipeline {model}. "
            f"Install it with `python -m spacy download {model}`, or set `names = false` under [redaction]."
        )


@cache
def _load(model: str) -> Any:
    require(model)
    import spacy

    pipeline = spacy.load(model)
    pipeline.select_pipes(
        enable=[name for name in pipeline.pipe_names if name in {"ner", "entity_ruler", "transformer"}]
    )
    return pipeline


def find(model: str, text: str) -> Iterator[Span]:
    lines: dict[str, list[int]] = {}
    for line in _LINE.finditer(text):
        if not _CODE.search(line[0]) and not all(map(_everyday, _CAPITALISED.findall(line[0]))):
            lines.setdefault(line[0], []).append(line.start())
    for starts, document in zip(lines.values(), _load(model).pipe(lines), strict=True):
        for entity in document.ents:
            name = _NAME.match(re.sub("['’]s$", "", entity.text))
            if entity.label_ in {"PERSON", "PER"} and name and not all(map(_everyday, name[0].split())):
                for start in starts:
                    first = start + entity.start_char
                    yield Span(first, first + name.end(), "NAME", spreads=" " in name[0])


def _everyday(word: str) -> bool:
    return word.lower() in _TOOLS or ordinary(word)
