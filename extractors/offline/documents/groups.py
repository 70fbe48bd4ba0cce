"""What a heading says of the entries under it: `Blockers`, `Resolved`, `How to use this file`."""

import re
from dataclasses import dataclass, replace

from ....knowledge.records import Kind, Status


@dataclass(frozen=True, slots=True)
class Group:
    kind: Kind | None = None  # None where only a labelled or clearly worded line is a record
    status: Status | None = None
    named: bool = False  # the nearest heading names the kind, so that even a bare paragraph under it is an entry
    lead: str = ""  # without which an entry would say the opposite: "Out of scope: "
    topic: str = ""
    finished: bool = False  # a list of work done, which is no record but may close one
    ignored: bool = False


_OF_COLLECTION: dict[str, Kind] = {"decisions": "decision", "questions": "open_question", "requirements": "requirement"}
_KINDS: dict[Kind, str] = {
    "open_question": r"(?:(?:open|pending|outstanding) (?:decisions?|issues|items|points)"
    r"|decisions? (?:needed|pending|to make)"
    r"|questions?(?: (?:for|to) .+)?|unknowns|undecided|to (?:be )?decided?|needs? (?:a )?decision"
    r"|what(?:'s| is) open)",
    "decision": r"decisions?(?: (?:made|taken|log|so far|in force|records?))?|decided|(?:tech )?stack|what holds",
    "blocker": r"blockers?|blocked(?: on| by)?|blocking|waiting(?: on| for)?|impediments",
    "promise": r"next(?: steps?| up| actions?| session| time)?|up next|what(?:'s| is) next|to[ -]?dos?|follow[ -]?ups?"
    r"|action items|actions|in progress|tomorrow|remaining(?: work)?|promises|commitments",
    "requirement": r"requirements?|constraints?|rules|invariants|must[ -]haves?|musts?|non-negotiables|guardrails",
    "preference": r"preferences?|conventions?|style",
    "learning": r"learn(?:ings?|ed|t)|lessons?(?: learn(?:ed|t))?|gotchas?|findings|pitfalls"
    r"|what (?:we|i) learn(?:ed|t)|til",
    "outcome": r"outcomes|results|measurements",
    "data_source": r"data sources?",
    "legacy_fact": r"legacy(?: systems?| facts)?|(?:old|existing) systems?|hosts|servers",
}
_ADJECTIVES = (
    r"(?:(?:key|open|current|active|known|main|major|important|recent|new|technical|architectur(?:e|al)|design|product"
    r"|project|hard|(?:non-?)?functional|immediate|outstanding|unresolved|locked|settled|accepted|user|coding|business"
    r"|resolved|answered|closed|superseded|rejected|proposed|deprecated|past|old|previous|cleared) )*"
)
_KIND_NAMES: dict[Kind, re.Pattern[str]] = {
    kind: re.compile(rf"{_ADJECTIVES}(?:{names})") for kind, names in _KINDS.items()
}
_ENDED = re.compile(
    r"(?:recently )?(?:resolved|answered|closed|super[sc]eded|deprecated|reversed|replaced|obsolete|retired|removed"
    r"|archived?|cleared|no longer \w+)\b(?: ?[/&,] ?\w+| (?:and|or) \w+"
    r"| (?:questions|decisions|items|blockers|requirements))*$"
)
_REJECTED = re.compile(
    r"(?:rejected|declined|discarded|ruled out|decided against|considered (?:and|but) rejected)(?: \w+)?$"
)
_PROPOSED = re.compile(
    r"(?:proposed|proposals|pending|drafts?|under (?:discussion|consideration)|ideas)(?: decisions)?$"
)
_IN_FORCE = re.compile(r"open|still open|active|current|accepted|in force|unresolved|(?:high|medium|low)(?: priority)?")
_FINISHED = re.compile(
    r"(?:recently )?(?:done|completed?|finished|shipped|accomplished|what (?:was done|(?:i|we) did))(?: \w+){0,2}"
)
_EXCLUDED = re.compile(
    r"out of scope|non-?goals?|not doing|won't (?:do|have)|do not(?: do| touch)?|don'ts?|never|avoid"
)
_IGNORED = re.compile(
    r"(?:entry |decision |question )?(?:template|format)(?: for .+)?|examples?|how to .+|about(?: this .+)?"
    r"|legend|usage"
    r"|(?:table of )?contents|index|purpose|references|links|see also|glossary|change ?log|revision history"
    r"|instructions"
    r"|(?:alternatives?|options?)(?: considered)?|nice[ -]to[ -]haves?|files (?:changed|touched|modified)"
)
_NO_ENTRIES = re.compile(r"overview|introduction|background|summary|notes?|context|scope|stakeholders|status|goals?")


def group_of_collection(collection: str | None, title: str) -> Group:
    return Group("blocker" if title.lower() == "blockers" else _OF_COLLECTION.get(collection or ""))


def group_under(title: str, outer: Group) -> Group | None:
    """None if the title names no group, and so is a topic or an entry."""
    name = re.sub(r"\s*\([^)]*\)|[^\w)]+$", "", title.lower().replace("’", "'"))
    if _IGNORED.fullmatch(name):
        return Group(ignored=True)
    if _NO_ENTRIES.fullmatch(name):
        return Group(topic=outer.topic)
    if _EXCLUDED.fullmatch(name):
        return Group("requirement", named=True, lead=f"{name.capitalize()}: ")
    first = re.split(r" ?[/&] ?| and ", name)[0]
    kind: Kind | None = next((kind for kind, names in _KIND_NAMES.items() if names.fullmatch(first)), None)
    if outer.kind == "open_question" and name in ("decided", "settled"):
        return replace(outer, status="closed", named=True)
    if _ENDED.match(name):
        return replace(outer, kind=kind or outer.kind, status="superseded", named=True)
    if kind != "open_question" and outer.kind != "open_question":
        if _REJECTED.match(name):
            return Group("decision", "rejected", named=True)
        if _PROPOSED.match(name) and (kind or outer.kind) in ("decision", "requirement"):
            return Group("decision", "proposed", named=True)
    if _FINISHED.fullmatch(name):
        waits = outer.kind in ("open_question", "promise", "blocker")
        return replace(outer, status="closed", named=True) if waits else Group(finished=True)
    if kind:
        # In a list of questions, `Blocking` sorts them and does not make them blockers.
        return Group(outer.kind if name == "blocking" and outer.kind else kind, named=True, topic=outer.topic)
    return replace(outer, status=None, named=bool(outer.kind)) if _IN_FORCE.fullmatch(name) else None
