"""Chats saved as text or Markdown: page pastes, browser extensions, userscripts and Cursor's export.

Speakers are known only by their labels. Text that has none is not read, since a guess could put the assistant's
proposal in the user's mouth.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from ...knowledge.conversation import Role
from ...text.markdown import stated_title
from ...text.times import iso
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from ..rebuilding import fences
from . import local_times, speakers
from .chatgpt import without_markers
from .draft import Draft

_SIGNATURE = (
    r"^_Exported on .* from Cursor|^## Prompt:\s*$"
    rf"|^(?:#+ )?(?:ChatGPT(?: said)?|{speakers.ASSISTANT_SAID})[ \xa0]?[:：]\s*$"
)
# French sets a space before a colon, and Chinese and Japanese none after their own.
_LABEL = re.compile(
    rf"^(?P<hashes>#{{1,6}}[ \xa0]+)?(?P<bold>\*\*)?(?:[^\w\s\x00-\x7f]{{1,5}} ?)?{speakers.SPEAKER}"
    r"(?: ?[(（](?P<note>[^()（）\n]{1,50})[)）])?(?:\*\*)?(?P<colon>(?P<gap>[ \xa0\u202f])?(?::|(?P<wide>：)))?"
    r"(?:\*\*)?(?:[ \t\xa0]*$|(?(colon)(?P<inline>[ \t\xa0]+|(?(wide)|(?<=[^\x00-\x7f]:)))|(?!)))",
    re.MULTILINE | re.IGNORECASE,
)
_NUMBERED_PROMPT = re.compile(r"^### chat-\d+[ \t]*$", re.MULTILINE)
# Stricter than a document's, since a chat may open with a turn between two rules.
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[a-z_]+:)(?:[^\n]*\n){1,80}?---[ \t]*\n")
_CURSOR = re.compile(r"^_Exported on (.*) from Cursor", re.MULTILINE)
_CHAT_LINK = re.compile(
    r"https://(?:chatgpt\.com/c|chat\.openai\.com/c|claude\.ai/chat|gemini\.google\.com/app)/[\w-]{12,}"
)
_CREATED = re.compile(r"^\W*(?:Created|date|Date|Exported)\W*:\W*(.+)$", re.MULTILINE)
_DEBRIS = re.compile(
    r"^(?:(?:Thought|Reasoned) (?:for|about) [^\n]{1,40}|Sources|Show thinking|Searched \d+ sites?|Skip to content"
    r"|Chat history|(?:[\w+#-]{1,20}\n+)?(?:Copy code|Copy\n+Edit|CopyEdit)|\d+ ?/ ?\d+|No file chosen[^\n]*"
    r"|(?:ChatGPT|Gemini) can make mistakes[^\n]*|Is this conversation helpful so far\?"
    rf"|{speakers.FURNITURE})[ \t]*$\n?",
    re.MULTILINE,
)
_FOOTER = re.compile(r"^(?:Powered by \[\w+ Exporter\]|#+ \[top\]\(#)[^\n]*$", re.MULTILINE)
_THINKING = re.compile(
    r"\A(?:(`{3,})\w*\nThought process:.*?\n\1|(?:> ?(?:\*\*)?(?:Thought|Thinking)[^\n]*\n)(?:>[^\n]*\n)*)", re.DOTALL
)


@dataclass(frozen=True, slots=True)
class _Label:
    start: int
    end: int
    role: Role
    style: tuple[object, ...]  # how it is decorated; a transcript keeps to one way
    note: str = ""
    languages: tuple[str, ...] = ()  # none if it may stand in any
    bare: str = ""  # the speaker's name, if the line has only that and a colon
    gap: bool = False  # there is a space before the colon


def matches(head: str) -> bool:
    return bool(_speakers(_FRONT_MATTER.sub("", head)))


def is_unlabelled(head: str) -> bool:
    return bool(re.search(r"(?:^|Retry)Claude (?:is AI and )?can make mistakes", head, re.MULTILINE))


def outside_code(text: str, found: Iterable[re.Match[str]]) -> Iterator[re.Match[str]]:
    edges = [edge for block in fences.blocks(text) for edge in (block.start, block.end)]
    return (match for match in found if bisect(edges, match.start()) % 2 == 0)


def trimmed(body: str) -> str:
    """Without the rules that separate turns."""
    lines = body.strip().split("\n")
    while lines and lines[-1].strip() in ("", "---", "***", "* * *"):
        lines.pop()
    return "\n".join(lines).strip()


def read(text: str, origin: Origin) -> Found:
    front = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    text = text[len(front) :]
    labels = _speakers(text)
    header = front + text[: labels[0].start if labels else 0]
    cursor = _CURSOR.search(header)
    draft = Draft("cursor" if cursor else "transcript", has_tools=bool(cursor))
    dates = local_times.Dates(text)
    if labels and labels[0].role == "assistant" and _is_paste(labels[0]):  # the selection began inside the first prompt
        draft.say("user", _DEBRIS.sub("", text[: labels[0].start]).strip())
        header = ""
    for label, end in zip(labels, [*(label.start for label in labels[1:]), len(text)], strict=False):
        body, at = _body(text[label.end : end], label, dates)
        draft.say(label.role, body, at=at, known_as=_body(text[label.end : end], label, local_times.NamingDates()))
    heading = re.search(r"^# (.+)", header, re.MULTILINE)
    dated = cursor or _CREATED.search(header)
    link = _CHAT_LINK.search(header)
    yield from draft.finish(
        draft.stand_in_id(),
        stated_title(front) or (heading[1] if heading else ""),
        started=dated and (iso(dated[1]) or dates.parse(dated[1]) or iso(dated[1][:10])),
        whole=False,
        url=link[0] if link else "",
    )
    yield from dates.skips()


def _body(raw: str, label: _Label, dates: local_times.Dates) -> tuple[str, str | None]:
    body, at = trimmed(_FOOTER.sub("", raw)), iso(label.note) or dates.parse(label.note)
    first, _, rest = body.partition("\n")
    bare = local_times.is_date_line(first) and re.fullmatch(r"[\W\d]*(?:[AP]M\W*)?|<time .*", first, re.IGNORECASE)
    if bare or (rest.strip() and dates.is_stamp(first)):
        body, at = rest.strip(), dates.parse(first)
    if label.role == "assistant":
        body = without_markers(_THINKING.sub("", body))
    elif all(line.startswith(">") for line in body.split("\n") if line.strip()):
        body = re.sub(r"(?m)^> ?", "", body)
    return (_DEBRIS.sub("", body) if _is_paste(label) else body).strip(), at


def _is_paste(label: _Label) -> bool:
    return label.style in (("said",), ("", False, False, False))


def _speakers(text: str) -> list[_Label]:
    """The labels of the first style in which both sides speak, if the text reads as a chat from the top."""
    labels = [_label(match) for match in outside_code(text, _LABEL.finditer(text))]
    numbered = [
        _Label(*match.span(), "user", ("said",)) for match in outside_code(text, _NUMBERED_PROMPT.finditer(text))
    ]
    if _CURSOR.search(text[:1000]):
        labels = [label for label in labels if text[max(0, label.start - 12) : label.start].rstrip().endswith("---")]
    labels = sorted([*labels, *numbered], key=lambda label: label.start)
    # A transcript keeps to one language too: in an English chat, "Tu:" is a day of the week.
    languages = dict.fromkeys([speakers.ENGLISH, *(language for label in labels for language in label.languages)])
    chats = filter(None, (_first_style(text, _spoken_in(language, labels)) for language in languages))
    return min(chats, key=lambda own: (own[0].start, -len(own)), default=[])


def _spoken_in(language: str, labels: list[_Label]) -> list[_Label]:
    own = [label for label in labels if language in label.languages or not label.languages]
    if own and own[0].languages and not any(label.role == "user" for label in own):  # only the assistant's is foreign
        own = [label for label in labels if {language, speakers.ENGLISH} & {*label.languages} or not label.languages]
    if language != "fr" and own and not own[0].gap:  # or "user : str" in pasted code would speak
        own = [label for label in own if not label.gap]
    # In some languages ChatGPT's page has no word for "said".
    foreign = any(label.role == "user" and speakers.ENGLISH not in label.languages for label in own)
    if foreign and any(label.bare == "ChatGPT" for label in own):
        return [replace(label, style=("said",)) if label.bare else label for label in own]
    return own


def _first_style(text: str, labels: list[_Label]) -> list[_Label]:
    for style in dict.fromkeys(label.style for label in labels):
        own = [label for label in labels if label.style == style]
        if _reads_as_chat(text, own):
            return own
    return []


def _label(match: re.Match[str]) -> _Label:
    hashes, inline = (match["hashes"] or "").strip(), match["inline"] is not None
    said = match["said"] or match["user_said"] or match["assistant_said"]
    # After a colon the words may follow on the same line or the next, but never in a heading.
    style = ("said",) if said else (hashes, bool(match["bold"]), bool(match["colon"]), bool(inline and hashes))
    role: Role = "user" if match["user"] or match["user_said"] else "assistant"
    bare = match["user"] or match["assistant"] if style == ("", False, True, False) and not inline else ""
    gap = bool(match["gap"]) and not match["assistant_said"]
    return _Label(*match.span(), role, style, match["note"] or "", speakers.languages_of(match), bare, gap)


def _reads_as_chat(text: str, labels: list[_Label]) -> bool:
    """A manual may quote an exchange, and a form may have a field called User. A chat opens with its labels."""
    roles = [role for role, _ in groupby(label.role for label in labels)]
    opening = [line for line in text[: labels[0].start].split("\n") if line.strip()]
    if labels[0].style == ("said",):
        return len(roles) > 1 or (roles == ["assistant"] and bool(opening))
    prose = [line for line in opening if not re.match(r"\s*(?:[#_<>*\[-]|[\w ]{1,20}:)", line)]
    changes = sum(a.role != b.role for a, b in pairwise(labels))
    if _is_paste(labels[0]) and roles[0] == "assistant":
        return changes >= 2 and text.startswith("ChatGPT", labels[0].start)
    sections = sum(line.startswith("##") for line in opening)
    return len(roles) > 1 and changes >= len(labels) / 4 and len(prose) <= (3 if changes > 2 else 1) and sections <= 1


# Asked last, since other formats have speaker labels too.
READER = Reader("transcript", BUILT_IN_VERSION, "text", matches, read, priority=-10, signature=_SIGNATURE)
