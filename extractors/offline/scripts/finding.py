"""Finds the commands in a conversation: its tool calls, and the blocks in its turns."""

import html
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from ....knowledge.conversation import Conversation
from ....text.passages import LONGEST, Passage, split
from .commands import Command
from .sql import STATEMENT

_LANGUAGES = {
    **dict.fromkeys(("bash", "sh", "shell", "zsh", "console", "terminal", "shell-session", ""), "bash"),
    **dict.fromkeys(("powershell", "ps1", "pwsh", "ps"), "powershell"),
    **dict.fromkeys(("cmd", "bat", "batch"), "bat"),
    **dict.fromkeys(("sql", "psql", "pgsql", "postgresql", "plpgsql", "mysql", "sqlite", "tsql", "plsql"), "sql"),
}
_FENCED = re.compile(r"[ \t]*(?:`{3,}|~{3,})[ \t]*([\w-]*)[^\n]*\n(.*?)(?:`{3,}|~{3,}|\Z)[ \t]*\Z", re.DOTALL)
_PROMPT = re.compile(r"(?:[$❯]|PS(?: [^>\n]*)?>|[\w.-]+@[\w.-]+[: ][^$#%\n]{0,80}[$#%]) +(?=\S)")
# A pasted log shows a call as a description, the command and its output.
_LOGGED_CALL = re.compile(
    r"<tool-use [^>]*\"(?:shell|bash)\".*?</summary>\s*(?P<purpose>[^`\n][^\n]*\n)?\s*"
    r"(?:```\w*\n(?P<block>.*?)\n```|`(?P<span>[^\n]+)`)(?:\s*```\w*\n(?P<output>.*?)```)?",
    re.DOTALL,
)
_SPAN = re.compile(r"(?i:\b(?:run|ran|execute|executed)\b[^`.]{0,30})`([^`\n]+ [^`\n]+)`")
_WARNED_OFF = re.compile(r"(?i)\b(?:never|not|don['’]?t|avoid|without|instead of)\b[^.:]{0,20}\b(?:run|use|execut|do)")
_EMPTY_LEAD = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|sure|great|perfect|good|now|then|next|first|finally|and|so|or|also|please|just)\b[,!.]? *"
    r"|(?:let me|let['’]s|i['’]ll|i will|i need to|you can|you could|you need to|you should|we need to) +"
    r"|(?:step|option|phase) \w+[:.)] *|\d+[.)] +|[^\w`\[]+)+"
)
_EMPTY_TAIL = re.compile(
    r"(?i)[,:]? *(?:\b(?:by running|run|with|using|use|try)(?: (?:this|these|the following)(?: commands?| sql)?)?"
    r"(?: in your [\w ]{1,30})?|like this)?\W*$"
)
# A clause that points at the moment of the chat says when to run it, and nothing of what it does.
_WHEN = re.compile(r"(?i)^(?:after|once|when|before) (?:this|that|these|it)\b[^,]*(?:, *|$)")
# Cursor's logs put this line above a command that it ran, and the output in a block below.
_RAN_NEXT = re.compile(r"Tool use: \W*(?:run_terminal_cmd|run_in_terminal|execute_command)")


def find_commands(conversation: Conversation) -> list[Command]:
    """In the order in which they came up."""

    @cache
    def passages(turn: int) -> list[Passage]:
        return split(conversation.turns[turn].text)

    found: list[Command] = []
    for number, turn in enumerate(conversation.turns):
        if "`" in turn.text or "~~~" in turn.text:
            at = turn.at or conversation.started_at
            # The SQL in a plan is code that is about to be written, not something to run.
            own = (c for c in _in_turn(number, passages(number)) if c.language != "sql" or "plan" not in turn.act)
            found += (replace(command, at=at) for command in own)
    numbers = {turn.anchor: number for number, turn in enumerate(conversation.turns)}
    following: Counter[int] = Counter()
    edits = 0
    for call in conversation.activities if conversation.turns else ():
        edits += call.kind in ("write", "edit", "delete")
        # A call is cancelled, and never runs, when one that was sent with it fails.
        if call.kind != "command" or "Sibling tool call errored" in (call.output or ""):
            continue
        number = numbers.get(call.turn_anchor or "", 0)
        while number > 0 and not _lead(passages(number)):
            number -= 1
        if lead := _lead(passages(number)):
            # Calls are numbered on from their turn's passages, which gives each a record id of its own.
            cited = replace(lead, index=len(passages(number)) + following[number])
            spoken = conversation.turns[number].role == "assistant" and not following[number] and lead.text[-1] == ":"
            purpose = call.purpose or (_purpose(lead.text) if spoken else None)
            following[number] += 1
            language = "powershell" if "powershell" in (call.tool or "").lower() else "bash"
            language = "sql" if STATEMENT.match(call.target) else language
            at = call.at or conversation.turns[number].at or conversation.started_at
            outcome = call.outcome or "ran"
            found.append(
                Command(
                    call.target.strip(),
                    language,
                    outcome=outcome,
                    turn=number,
                    passage=cited,
                    at=at,
                    purpose=purpose,
                    output=call.output,
                    cwd=call.cwd,
                    edits=edits,
                )
            )
    return sorted(found, key=lambda command: (command.turn, command.passage.index))


def _lead(passages: Sequence[Passage]) -> Passage | None:
    """The last thing that was said before a call."""
    said = [passage for passage in passages if passage.kind in ("prose", "heading")]
    return said[-1] if said else next((_cut(p, p.text) for p in passages if p.kind in ("code", "log")), None)


def _in_turn(turn: int, passages: Sequence[Passage]) -> Iterator[Command]:
    for passage in passages:
        if passage.kind == "machine" and (logged := _LOGGED_CALL.match(passage.text.lstrip()[:20_000])):
            text = (logged["block"] or logged["span"] or "").strip()
            purpose = html.unescape(logged["purpose"] or "").strip() or None
            if text:
                cited = _cut(passage, text)
                yield Command(text, outcome="ran", turn=turn, passage=cited, purpose=purpose, output=logged["output"])
        elif passage.kind == "code":
            before = passages[max(0, passage.index - 2) : passage.index]
            if before and _RAN_NEXT.match(before[-1].text):
                after = passages[passage.index + 1 : passage.index + 2]
                printed = next((_FENCED.match(p.text[:5000]) for p in after if p.kind == "code"), None)
                for command in _in_block(turn, passage, before[:-1]):
                    yield replace(command, outcome="ran", output=printed[2] if printed else None)
            else:
                yield from _in_block(turn, passage, before)
        elif passage.kind == "prose" and (span := _SPAN.search(passage.text)) and not _WARNED_OFF.search(passage.text):
            language = "sql" if STATEMENT.match(span[1]) else "bash"
            yield Command(span[1], language, outcome="proposed", turn=turn, passage=passage)


def _in_block(turn: int, passage: Passage, before: Sequence[Passage]) -> Iterator[Command]:
    fenced = _FENCED.match(passage.text) if len(passage.text) < 20_000 else None
    language = _LANGUAGES.get(fenced[1].lower()) if fenced else None
    if not fenced or not language or not fenced[2].strip() or (before and _WARNED_OFF.search(before[-1].text)):
        return
    text = textwrap.dedent(fenced[2]).strip()
    lines = text.splitlines()
    if STATEMENT.match(text):
        language = "sql"
    elif _PROMPT.match(text):  # a terminal session: what has no prompt is output
        typed = zip(["", *lines], lines, strict=False)
        text = "\n".join(_PROMPT.sub("", b, 1) for a, b in typed if _PROMPT.match(b) or a.endswith("\\"))
    elif not fenced[1] and (len(lines) > 8 or not re.match(r"[a-z.#]", text) or (before and before[-1].kind == "code")):
        return  # a block with no language is mostly output
    comment = re.match(r"(?:#!.*\n+)?(?:#|--) +(.+)", text)
    leads = [p.text for p in reversed(before) if p.kind == "heading" or (p.kind == "prose" and p.text[-1] in ":*")]
    if not before or before[-1].kind not in ("heading", "prose"):
        leads = []
    # A comment says what the command does; the sentence before it often only says that one follows.
    alone = comment and len(re.findall(r"(?m)^(?:#|--) ", text)) == 1 and comment[1][-1] != ":"
    leads.insert(0 if alone else len(leads), comment[1] if comment else "")
    purpose = next(filter(None, map(_purpose, leads)), None)
    cited = _cut(passage, fenced[2].strip())
    yield Command(text, language, outcome="proposed", turn=turn, passage=cited, purpose=purpose)


def _cut(passage: Passage, text: str) -> Passage:
    """The part of a block that holds `text`, or the start of it, for a quote."""
    if len(text) > LONGEST:
        text = text[:LONGEST].rsplit(None, 1)[0]
    start = passage.start + passage.text.index(text)
    return replace(passage, start=start, end=start + len(text), text=text)


def _purpose(lead: str) -> str | None:
    words = _EMPTY_TAIL.sub("", _EMPTY_LEAD.sub("", _WHEN.sub("", lead.replace("**", "")[:300])))
    if words.count("`") % 2:
        words += "`"
    if words.count("(") > words.count(")"):
        words += ")"
    if re.match(r"(?i)(?:yes|no|here|there)\b", words):
        return None
    return words[0].upper() + words[1:] if len(words.split()) > 1 and len(words) <= 140 else None
