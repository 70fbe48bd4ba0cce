"""One command, as a text and as a chat holds it."""

import re
from dataclasses import dataclass
from functools import cached_property

from ....knowledge.hashing import digest
from ....knowledge.store.scripts import Outcome, Step
from ....text.passages import Passage
from .calls import Call, calls
from .effects import effect_of, plain_line
from .sql import is_whole, sql_effect
from .topics import Topic, host_of, topic_of

LONGEST = 6000  # beyond it, a command is a program or a file's content
# What differs between two runs of one command: times, counts, ids and temporary files.
_INCIDENTAL = re.compile(r"(?<![\w.-])(?:v?\d[\d.:T-]*[a-zZ]?|[0-9a-f-]{7,64})(?![\w-])|/tmp/\S+| -[sSvq]+(?= |$)")
_TRIVIAL = re.compile(
    r"(?:ls|dir|cd|pwd|cat|head|tail|echo|printf|e?grep|rg|find|tree|wc|sed -n|nl|which|sleep|true|clear|sort|jq|awk"
    r"|set|git (?:status|diff|log|show|add|commit))(?: |$)"
)
# SQL with these is quoted from a program, and cannot be run as it stands.
_PLACEHOLDER = re.compile(r"[\s(=]\?(?:[\s,);]|$)|[\s(=]\$\d|\$\{|%s\b|\s\.\.\.|<\w+>|[\s(=]:[A-Za-z]")
# Files that are gone by the next day, and the tools that an agent keeps for itself in the home folder.
_TEMPORARY = re.compile(r"(?i)(?<![\w.])/tmp\b|[$%](?:env:|\{)?te?mp(?:dir)?\b|[\\/]temp[\\/]")
_AGENTS_TOOL = re.compile(r"(?:~|\$HOME|[\\/](?i:home|users)[\\/][^\\/]+)[\\/]\.\w+[\\/](?:skills|plugins|hooks)[\\/]")
_KEPT_WITH_TEMPORARY = 4  # the worth from which a command is more than a probe, as a dump into /tmp is
_OUTPUT_LINES = 6


@dataclass(frozen=True)
class CommandLine:
    """All that can be told from a command's text."""

    text: str
    language: str = "bash"

    @cached_property
    def calls(self) -> list[Call]:
        return [] if self.language == "sql" or len(self.text) > LONGEST else calls(self.text)

    @cached_property
    def notable(self) -> list[tuple[Call, Topic]]:
        return [(call, topic) for call in self.calls if (topic := topic_of(call))]

    @cached_property
    def topic(self) -> Topic | None:
        if self.language == "sql":
            if len(self.text) > LONGEST or _PLACEHOLDER.search(self.text) or not is_whole(self.text):
                return None
            # A table's definition is more often under discussion than something to run.
            return Topic("database", 1.5 if re.search(r"(?im)^create (?:virtual )?table", self.text) else 3)
        best = max((topic for _, topic in self.notable), key=lambda topic: topic.worth, default=None)
        passing = best and best.worth < _KEPT_WITH_TEMPORARY and _TEMPORARY.search(self.text)
        rehearsal = best and best.worth <= _KEPT_WITH_TEMPORARY and any(c.program == "mktemp" for c in self.calls)
        return None if passing or rehearsal or self.agents_own else best

    @property
    def agents_own(self) -> bool:
        return bool(_AGENTS_TOOL.search(self.text))

    @cached_property
    def core(self) -> list[Call]:
        """What it is run for, without the `cd` before it and the `| head` after."""
        notable = [call for call, _ in self.notable]
        return notable or [call for call in self.calls if call.words and not _TRIVIAL.match(plain_line(call))]

    @property
    def trivial(self) -> bool:
        return self.language != "sql" and not self.core

    @cached_property
    def fold(self) -> str:
        queries = self.topic and self.topic.name != "task"  # what is typed into a project's own script is incidental
        parts = [f"{call.line} {call.stdin if queries else ''}" for call in self.core] or [self.text.lower()]
        hosts = sorted({host_of(call) or "" for call in self.core})
        return digest(hosts, *dict.fromkeys(_INCIDENTAL.sub("", " ".join(p.split()).rstrip(";")) for p in parts))

    @cached_property
    def attempt(self) -> list[tuple[str | None, list[str]]]:
        """The same for a second try, even with other switches."""
        meant = self.core or [call for call in self.calls if call.program != "cd"][:1]
        found = [(call.host, [word for word in plain_line(call).split() if word[0] != "-"]) for call in meant]
        return found or [(None, self.text.split())]

    @property
    def masked(self) -> bool:
        """Its exit status is that of a `| head` or an `|| echo` at its end."""
        return len(self.calls) > 1 and self.calls[-1] not in self.core and bool(re.search(r"[|;\n]", self.text))

    @property
    def gist(self) -> str:
        """For a title, when the chat gives no purpose."""
        best = max(self.notable, key=lambda pair: pair[1].worth)[0] if self.notable else None
        best = best or next(iter(self.core or self.calls), None)
        return " ".join((best.line if best else self.text).split())


@dataclass(frozen=True, kw_only=True)
class Command(CommandLine):
    outcome: Outcome
    turn: int
    passage: Passage  # what to cite
    at: str | None = None
    purpose: str | None = None
    output: str | None = None
    cwd: str | None = None
    edits: int = 0  # how many times a file was changed by other means before it

    @cached_property
    def step(self) -> Step:
        effect = sql_effect(self.text) if self.language == "sql" else effect_of(self.calls)
        hosts = ", ".join(dict.fromkeys(filter(None, map(host_of, self.calls))))
        lines = [line.rstrip()[:160] for line in (self.output or "").splitlines() if line.strip()]
        output = "\n".join(lines if len(lines) <= _OUTPUT_LINES else [*lines[:3], "…", *lines[-3:]])
        outcome = "ran" if self.outcome == "ok" and self.masked else self.outcome
        return Step(self.text, self.language, effect, outcome, hosts or None, self.purpose, self.cwd, output or None)
