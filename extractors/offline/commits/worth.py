"""Weighs whether a change is a choice that a teammate would look up, or only a description of work.

Each sign adds to a score or takes from it. The weights were set on one history and are checked on another by
`benchmarks/commit_records.py`.
"""

import math
import re
from collections.abc import Sequence

from ...entities.technologies import is_technology, technologies_in
from ..written import BENEFIT, STATED_REASON, TROUBLE, cues
from ..written.reasons import CONSTRAINT, HOUSEKEEPING, STAKES
from .message import Change

_BAR = 3.75  # the score of a change that is just worth a record

_ROUTINE = re.compile(
    r"(?:bump|release|prepare (?:for )?release|v?\d+\.\d+|wip\b|fixup!|squash!|amend!|initial commit"
    r"|merge (?:main|master))"
    r"|(?:\w+ )?(?:update|upgrade)[sd]? .*\b(?:to|from) (?:version )?v?\d+\.\d"
    r"|(?:update|upgrade)[sd]? (?:\w+ )?(?:dep(?:endencie)?s|gems|packages|lock ?file|version|changelog|submodule)"
    r"|.*\b(?:typos?|spelling|whitespace|indentation|lint(?:ing|er)? (?:errors?|warnings?|issues|fix\w*|violations?)"
    r"|fix\w* (?:\w+ )?(?:lint\w*|rubocop|format\w*|violations)|(?:go|terraform |cargo )fmt"
    r"|review (?:comments|feedback))\b",
    re.IGNORECASE,
)
_ONE_OFF = cues(
    r"temp|temporary (?:\w+ )?(?:task|script|debug\w*)|one-off|DNM|debug(?:ging)?|(?:rake )?tasks?|scripts? to|reports?"
    r"|migrations? (?:to|for)|experiment"
)
_UPKEEP = cues(
    r"tests?|specs?|testing|stubs?|mocks?|fixtures?|factor(?:y|ies)|docs?|documentation|readme|comments?|diagrams?"
    r"|refactor\w*|renam\w+|tidy|clean ?-?up|dry|simplif\w+|re-?order|re-?organi[sz]e|reword|wording|inline|extract"
    r"|unused|redundant|unnecessary|dead code|methods?|helpers?|variables?|vars?|outputs?|descriptions?|missing"
)
_UPKEEP_TYPES = frozenset({"doc", "docs", "style", "test", "tests", "release"})
_SIDE_FILE = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|docs?|e2e)/|[._](?:test|spec)\.|\.(?:md|rst|txt)$", re.I)

_CONTRAST = cues(
    r"instead of|rather than|in favou?r of|in place of|(?<=,\s)not|replac(?:e[sd]?|ing) .{1,60} (?:with|by)"
    r"|(?:switch|swap|migrat|mov|port|convert)\w* (?:.{1,40} )?from .{1,40} to|switch\w* (?:.{1,40} )?to"
    r"|(?:prefer|choose) .+ over"
)
_POLICY = cues(
    r"stop|don't|do not|never|only|always|no longer|disable|prevent|require|enforce|limit|cap|restrict|pin|downgrade"
    r"|ignore|deprecate|retire|use|adopt|prefer|keep|store|avoid|block|reject|default to|drop support|turn off|treat"
    r"|force|encrypt|exclude|skip|standardi[sz]e|disallow|forbid|deny"
)
_TUNING = cues(r"increase|decrease|reduce|raise|lower|extend|shorten|double|halve|scale")
_REMOVAL = cues(r"remove[sd]?|drop|delete")
_REPAIR = cues(r"fix\w*|correct\w*|resolve[sd]?|repair")
_DELIBERATION = cues(
    r"(?:we|I)(?:'ve| have)? (?:decided|chose|chosen|opted|agreed|considered|settled|went (?:with|for)"
    r"|gone (?:with|for))"
    r"|(?:was|been) (?:decided|agreed|chosen)|decision|alternatives?|trade-?offs?|deliberately|intentionally|on purpose"
    r"|(?:although|while) we could|we could (?:have|just|also)|downsides?|drawbacks?|ADR|RFC|rejected:"
)
_INSTEAD = cues(r"instead|rather than|in favou?r of|as opposed to|(?:this|the|our|different|new) approach")
_OUTRIGHT = re.compile(r"^\W*(?:why|reason|rationale|motivation)\W*(?::|$)|\bbecause\b|\bthe reason\b", re.I | re.M)
_PICKING = cues(
    r"(?:us|replac|migrat|mov|rewrit|stor|choos)(?:e[sd]?|ing)|(?:adopt|switch|port|prefer|stay|host)(?:e?d|e?s)?"
)
_OBJECT = re.compile(
    r"(?=(?:^\w+|\b(?:to|with|in|on)) (?:the |an? )?(\S+(?: \S+)??)(?: v?\d[\w.]*)?"
    r"(?:$|[,;.] | (?:for|instead|rather|over|as|in|to|from|and|on|with)\b))"
)

WEIGHTS = {
    "subject names the option given up": 1.25,
    "subject sets a policy": 1.75,
    "subject tunes a value": 1.0,
    "subject removes something": 0.5,
    "subject names a technology": 0.5,
    "subject picks a technology": 2.25,
    "subject is a repair": -1.25,
    "subject is upkeep": -2.0,
    "subject is a one-off": -2.0,
    "subject is too short to stand alone": -1.5,
    "only tests or docs changed": -1.5,
    "breaking change": 2.0,
    "one bullet of a list": -0.5,
    "reason stated": 1.25,
    "reason stated outright": 0.75,
    "benefit stated": 0.5,
    "trouble described": 0.5,
    "options weighed": 1.25,
    "another way mentioned": 0.5,
    "something at stake": 1.0,
    "much at stake": 0.5,
    "outside constraint": 0.75,
    "housekeeping": -0.75,
    "long explanation": 0.75,
}


def is_routine(subject: str) -> bool:
    """Version bumps, releases, typos and lint: never a record, whatever the body says."""
    return bool(_ROUTINE.match(subject))


def is_chore(subject: str) -> bool:
    return is_routine(subject) or bool(_ONE_OFF.search(subject) or _UPKEEP.search(subject))


def signs(change: Change, paths: Sequence[str]) -> list[str]:
    subject = change.subject
    verb = re.sub(r"^(?:[\w./-]+: |temporarily |explicitly |now )+", "", subject, flags=re.IGNORECASE)
    body = "\n".join(sentence.text for sentence in (change.reason, *change.body) if sentence)
    contrast = _CONTRAST.search(subject)
    technologies = technologies_in(subject)
    stakes = {word.lower()[:4] for word in STAKES.findall(f"{subject}\n{body}")}
    present = {
        "subject names the option given up": contrast,
        "subject sets a policy": _POLICY.match(verb),
        "subject tunes a value": _TUNING.match(verb),
        "subject removes something": _REMOVAL.match(verb),
        "subject names a technology": technologies,
        "subject picks a technology": technologies and _picks_technology(verb),
        "subject is a repair": _REPAIR.match(verb),
        "subject is upkeep": _UPKEEP.search(subject) or change.type in _UPKEEP_TYPES,
        "subject is a one-off": _ONE_OFF.search(subject),
        "subject is too short to stand alone": len(subject.split()) < 3 and not technologies,
        "only tests or docs changed": paths and all(_SIDE_FILE.search(path) for path in paths),
        "breaking change": change.breaking or "BREAKING CHANGE" in body,
        "one bullet of a list": change.listed,
        "reason stated": STATED_REASON.search(body) or _OUTRIGHT.search(body),
        "reason stated outright": _OUTRIGHT.search(body),
        "benefit stated": BENEFIT.search(body),
        "trouble described": TROUBLE.search(body),
        "options weighed": _DELIBERATION.search(body),
        "another way mentioned": _INSTEAD.search(body),
        "something at stake": stakes and body,
        "much at stake": len(stakes) > 1 and body,
        "outside constraint": CONSTRAINT.search(body),
        "housekeeping": HOUSEKEEPING.search(body),
        "long explanation": len(body) > 250,
    }
    return [sign for sign, found in present.items() if found]


def _picks_technology(subject: str) -> bool:
    """True of `Use Redis for sessions`, and not of `Use the Redis URL from the environment`."""
    return bool(_PICKING.match(subject)) and any(is_technology(name) for name in _OBJECT.findall(subject))


def confidence(found: Sequence[str]) -> float:
    """0.5 at the bar, and 0.35 about half a point below it."""
    return min(0.95, 1 / (1 + math.exp(1.2 * (_BAR - sum(WEIGHTS[sign] for sign in found)))))


def needs_no_reason(found: Sequence[str]) -> bool:
    return "subject picks a technology" in found or "breaking change" in found
