"""The names by which a chat may speak of a project, and how much a mention of each is worth."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from ...knowledge.settings import Settings
from ...text.terms import is_common
from .model import folded, words_of
from .terms import how_telling

_RARE = 10
_MARKS = ("project", "repo", "repository", "app", "codebase")


@dataclass(frozen=True, slots=True)
class Name:
    project: str
    text: str
    # term: listed in onrecord.toml. distinct: unlikely to mean anything else. ordinary: also an everyday word.
    kind: Literal["term", "distinct", "ordinary"]

    @property
    def pattern(self) -> str:
        """For lower-case text, in the syntax that Python and DuckDB share."""
        return r"[\s._-]?".join(map(re.escape, words_of(self.text)))


def known_names(aliases: Iterable[tuple[str, str]], settings: Settings) -> dict[str, Name]:
    """By folded name, from (project, name) pairs. A name that two projects share tells nothing, and is left out."""
    pairs = sorted({(project, name) for project, name in aliases if len(folded(name)) > 1 and words_of(name)})
    telling = how_telling(sorted({name.lower() for _, name in pairs}))
    claims: dict[str, list[Name]] = defaultdict(list)
    for project, text in pairs:
        for name in _names(project, text, telling):
            claims[folded(name.text)].append(name)
    terms: dict[str, list[Name]] = defaultdict(list)
    for project, table in settings.projects.items():
        for term in filter(words_of, table.terms):
            terms[folded(term)].append(Name(project, term, "term"))
    return {key: names[0] for key, names in (claims | terms).items() if len({name.project for name in names}) == 1}


def _names(project: str, text: str, telling: Mapping[str, float]) -> list[Name]:
    words = words_of(text)
    common = all(map(is_common, words))
    coined = not re.search("[aeiouy]", words[0]) or re.search(r"\d", text) or telling[text.lower()] >= _RARE
    if not common and (words[1:] or coined):
        return [Name(project, text, "distinct")]
    # "the atlas project" is about the project, whereas "the atlas" may not be.
    marked = [Name(project, phrase, "distinct") for phrase in (f"project {text}", *(f"{text} {m}" for m in _MARKS))]
    if common:
        return [Name(project, text, "ordinary")] if words[1:] else []
    return [Name(project, text, "ordinary"), *marked]
