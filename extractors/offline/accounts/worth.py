"""Signs of whether a change is a choice that a teammate would look up, or only a description of work."""

import re

from ...entities.technologies import is_technology
from ..written import BENEFIT, STATED_REASON, TROUBLE, cues
from ..written.reasons import CONSTRAINT, HOUSEKEEPING, STAKES, weight_as_reason
from .message import Change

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
SIDE_FILE = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|docs?|e2e)/|[._](?:test|spec)\.|\.(?:md|rst|txt)$", re.I)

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
_PICKING = cues(
    r"(?:us|replac|migrat|mov|rewrit|stor|choos)(?:e[sd]?|ing)|(?:adopt|switch|port|prefer|stay|host)(?:e?d|e?s)?"
)
_OBJECT = re.compile(
    r"(?=(?:^\w+|\b(?:to|with|in|on)) (?:the |an? )?(\S+(?: \S+)??)(?: v?\d[\w.]*)?"
    r"(?:$|[,;.] | (?:for|instead|rather|over|as|in|to|from|and|on|with)\b))"
)

_CUES = (_CONTRAST, _POLICY, _UPKEEP, _ONE_OFF, STATED_REASON, BENEFIT, TROUBLE, STAKES, CONSTRAINT, HOUSEKEEPING)


def is_routine(subject: str) -> bool:
    """Version bumps, releases, typos and lint: never a record, whatever the body says."""
    return bool(_ROUTINE.match(subject))


def is_chore(subject: str) -> bool:
    return is_routine(subject) or bool(_ONE_OFF.search(subject) or _UPKEEP.search(subject))


def cues_in(text: str) -> list[bool]:
    """Returns which families of words it has. The grader's weights were fitted on these, so they cannot change."""
    return [bool(family.search(text)) for family in _CUES]


def is_plain_choice(change: Change, reason: str | None) -> bool:
    """Says whether it breaks an interface, picks a technology, or says why it drops a rival or sets a policy."""
    subject = change.subject
    if change.breaking or (not change.listed and _picks_technology(subject)):
        return True
    weighty = change.reason or (reason and STATED_REASON.search(reason) and weight_as_reason(reason) > 0)
    return bool((reason and _CONTRAST.search(subject)) or (weighty and _POLICY.match(subject))) and not is_chore(
        subject
    )


def _picks_technology(subject: str) -> bool:
    """True of `Use Redis for sessions`, and not of `Use the Redis URL from the environment`."""
    return bool(_PICKING.match(subject)) and any(is_technology(name) for name in _OBJECT.findall(subject))
