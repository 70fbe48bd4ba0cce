"""Takes the person's words out of what a program wrapped around them, or sent in their place.

New envelopes appear every month, so they are known by their form. An element that opens or ends an agent's prompt is
not speech, unless it is HTML or one of those with which people lay out a prompt.
"""

import html
import json
import re
from dataclasses import dataclass

from ..rebuilding import fences
from .values import first_string, objects

_KNOWN = re.compile(
    r"system[-_]reminder|ide_\w+|local-command-\w+|environment_(?:context|details)|user(?:Preferences|Style|Memories)"
    r"|(?:agent|teammate|cross-session)-message|(?:task|agent|subagent|system)[-_]notification|scheduled-task|heartbeat"
    r"|codex_(?:delegation|internal_context)|in-app-browser-context|conversation[-_]summary|persisted-output"
    r"|attached_files|uploaded_files|additional_data|long_conversation_reminder"
)
_LAYOUT = re.compile(
    r"(?:my[-_])?(?:tasks?|goals?|context|role|(?:output|response)[-_]format|(?:task|problem)[-_]description"
    r"|instructions?|requirements?|constraints?|rules?|examples?|format|description|objectives?|background|questions?"
    r"|answer|feedback|request|prompt|problem|plan|spec|steps|notes?|input|output|documents?|code|error|logs?|text"
    r"|decisions?|important)(?:[-_]?\d+)?|(?:acceptance|success)[-_]criteria|attachment|pasted_content"
    r"|html|head|body|div|span|p|a|[ou]l|li|table|tr|td|form|button|label|select|script|style|link|meta|img|svg|path|pre"
    r"|h[1-6]|b|i|em|strong|section|nav|header|footer|main|article|details|template|iframe|video|blockquote|br"
)
_OPENING = re.compile(
    r"^[ \t]*<(?P<name>[a-z][\w-]{0,60})(?P<attributes>\s[^<>]{0,2000}?)?(?P<empty>/)?>", re.MULTILINE
)
_QUERY = re.compile(r"^[ \t]*<(user_query|USER_REQUEST)>(.*?)(?:</\1>|\Z)", re.MULTILINE | re.DOTALL)
_SHARED = re.compile(r"\s*<codex_multi_user_message>.*?<body>(.*)</body>", re.DOTALL)
_NOTICE = re.compile(
    r"Operation stopped by hook:|Automation: [^\n]*\nAutomation ID:"
    r"|\[Terminal [\w-]+ notification:|\[SYSTEM NOTIFICATION|The following is the Codex agent history"
    r"|(?:Another|A peer|The) [\w ]{0,30}(?:session|agent|coordinator) sent a message[^\n]{0,40}:[ \t]*(?:\n|\Z)"
    r"|<<[\w-]+>>\Z|<[A-Z][A-Z ]+ [A-Z]+>\Z"
)
_COMPACTED = "This session is being continued from a previous conversation"
_SUMMARY = re.compile(r"^[ \t]*<(?:state_snapshot|observed_from_primary_session)>", re.MULTILINE)
_OBSERVER = re.compile(r"(?:(?:You are|Hello)\b.*?)?<observed_from_primary_session>\s*<", re.DOTALL)
_SENT = re.compile(r"\b(?:from|source|sender)=")
# What a harness says about a message that it passes on.
_ADVICE = re.compile(r"\b(?:(?:the|your) user|session|agent|teammate|peer)\b", re.IGNORECASE)
_IMAGE_NOTE = re.compile(
    r"^[ \t]*(?:(?:\[Image(?: #?\d+| source)?(?::[^\n\]]*)?\]|\[external unsupported block: \w+\]"
    r"|</?image(?:_data)?\b[^<>\n]*>)[ \t]*)+$\n?"
    r"|^The next image (?:shows|is|was)\b[^\n]*\bComment \d[^\n]*\n?|^The next image is untrusted[^\n]*\n?"
    r"| ?\[Image(?: #\d+)?:? (?:source|original)\b[^\n\]]{0,500}\]|<image name=[^<>\n]*>\s*</image>",
    re.MULTILINE,
)
_REQUEST = re.compile(r"^#+ My request(?P<to> for \w+)?:", re.MULTILINE)
_CONTEXT = re.compile(r"#{1,2} [^\n]{1,60}:[ \t]*\n|<[a-z][\w-]*[ >]|\{\"|\[from: |The attached pasted")
_EDITOR = re.compile(r"#+ (?:Context from my IDE setup|\w+ (?:mentioned|pasted) by the user|Referenced \w+ \w+):")
_COMMENTS = re.compile(r"^# (?:Diff|Browser) comments:\n(.*?)(?=^# [^\n]*:$|\Z)", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"^Comment:\s*(.*?)(?=^## |^<[a-z][\w-]*[ >]|\Z)", re.MULTILINE | re.DOTALL)
_ANNOTATIONS = re.compile(r"^<response-annotations>(.*?)(?:</response-annotations>|\Z)", re.MULTILINE | re.DOTALL)
_IMPORTED_RESULT = re.compile(r"^\[external_agent_tool_result.*?(?:\[/external_agent_tool_result\]|\Z)", re.M | re.S)
_ATTACHED = re.compile(r'^<attachment name="', re.MULTILINE)
_MOST_ELEMENTS = 200


@dataclass(frozen=True, slots=True)
class Opened:
    words: str
    unknown: int = 0  # how many envelopes of an unknown kind were taken off


def opened(text: str, *, agent: bool) -> Opened:
    """Returns what a person said in `text`. Only an `agent`'s harness is suspected of envelopes that are unknown."""
    cut = attached.start() if (attached := _ATTACHED.search(text)) else len(text)
    said, attachments = text[:cut].strip(), text[cut:]
    notice = agent and (_NOTICE.match(said) or any(fences.outside(said, _SUMMARY.finditer(said))))
    if notice or said.startswith(_COMPACTED):
        return Opened("")
    words, unknown = _without_elements(_request(said, agent), agent)
    words = without_image_notes(_IMPORTED_RESULT.sub("", words)).strip()
    if words == said:
        return Opened(text)
    return Opened("\n\n".join(filter(None, [words, attachments])), unknown)


def without_image_notes(text: str) -> str:
    return fences.substituted(_IMAGE_NOTE, lambda note: "", text) if "mage" in text else text


def is_observer(prompt: str, *, scripted: bool = False) -> bool:
    """Whether a prompt opens the log of a memory plug-in, whose model is shown another session and retells it."""
    return "<observed_from" in prompt and (scripted or bool(_OBSERVER.match(prompt.lstrip())))


def _request(text: str, agent: bool) -> str:
    """An editor puts its context first, and then marks the request."""
    marks = list(_REQUEST.finditer(text))
    if marks and (_EDITOR.match(text) or (agent and (marks[-1]["to"] or _CONTEXT.match(text)))):
        context, text = text[: marks[-1].start()], text[marks[-1].end() :].strip()
        return "\n\n".join(filter(None, [*_comments(context), _body(text)]))
    if _EDITOR.match(text):
        return ""
    queries = list(fences.outside(text, _QUERY.finditer(text))) if agent else []
    return "\n\n".join(query[2].strip() for query in queries) if queries else _body(text)


def _body(text: str) -> str:
    return html.unescape(shared[1]) if (shared := _SHARED.match(text)) else text


def _comments(context: str) -> list[str]:
    """What the person wrote beside a diff, a page or a passage of a reply."""
    comments = [comment.strip() for section in _COMMENTS.findall(context) for comment in _COMMENT.findall(section)]
    for listed in _ANNOTATIONS.findall(context):
        try:
            comments += [first_string(note, "annotation", "comment") for note in objects(json.loads(listed))]
        except (ValueError, RecursionError):
            continue
    return comments


@dataclass(frozen=True, slots=True)
class _Element:
    start: int
    end: int
    name: str
    attributes: str


def _without_elements(text: str, agent: bool) -> tuple[str, int]:
    elements = _elements(text) if "<" in text else []
    if not elements:
        return text, 0
    edges = [0, *(edge for element in elements for edge in (element.start, element.end)), len(text)]
    between = [text[start:end] for start, end in zip(edges[0::2], edges[1::2], strict=True)]
    spoken = [number for number, words in enumerate(between) if words.strip()]
    kept, unknown = between[0], 0
    for number, element in enumerate(elements):
        opens, ends = not spoken or number < spoken[0], not spoken or number >= spoken[-1]
        # A person introduces what they paste, and may lay out a prompt with any plain word.
        pasted = not opens and (not ends or between[spoken[-1]].rstrip().endswith(":"))
        plain = bool(spoken) and element.name.isalpha() and not element.attributes
        sent = _SENT.search(element.attributes)
        own = pasted or plain or (_LAYOUT.fullmatch(element.name) and not sent)
        known, following = _KNOWN.fullmatch(element.name), between[number + 1]
        if (known and (agent or not pasted)) or (agent and not own):
            unknown += not known
            kept += "" if opens and "from=" in element.attributes and _ADVICE.search(following) else following
        else:
            kept += text[element.start : element.end] + following
    return kept, unknown


def _elements(text: str) -> list[_Element]:
    """The outermost elements that open a line or follow one another, outside code."""
    code = [(block.start, block.end) for block in fences.blocks(text)]
    elements: list[_Element] = []
    at = 0
    for _ in range(_MOST_ELEMENTS):
        adjoining = _OPENING.match(text[at : at + 2100])
        offset, opening = (at, adjoining) if adjoining else (0, _OPENING.search(text, at))
        if opening is None:
            break
        start, at = offset + opening.start(), offset + opening.end()
        if any(first <= start < last for first, last in code):
            continue
        closing = f"</{opening['name']}>"
        if not opening["empty"]:
            if (closed := text.find(closing, at)) >= 0:
                at = closed + len(closing)
            elif start == 0 and text[at : at + 1] in ("", "\n") and not _LAYOUT.fullmatch(opening["name"]):
                at = len(text)  # cut short
            else:
                continue
        elements.append(_Element(start, at, opening["name"], opening["attributes"] or ""))
    return elements
