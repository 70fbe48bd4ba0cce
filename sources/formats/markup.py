"""Takes out of a reply the markup that its app would have drawn as a card, a citation or a button."""

import json
import re

from ..rebuilding import fences
from .values import sequence, string

_MARKER = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
_OLD_CITATION = re.compile(" ?【[^【】†\n]{1,40}†[^【】\n]*】")
_STRAYS = "".join(map(chr, range(0xE200, 0xE207)))
_STRAY = re.compile(f"[{_STRAYS}]")
_ATTRIBUTES = r"\{(?:\"(?:[^\"\\\n]|\\.)*+\"|[^{}\n])*+\}"
_CONTAINER = re.compile(
    rf"^[ \t]*:{{3,}}(?:(?P<name>[A-Za-z][\w-]*)(?P<attributes>{_ATTRIBUTES})?(?P<rest>[^\n]*))?[ \t]*(?:\n|\Z)"
    r"|(?<=[^\s:])[ \t]*:::[ \t]*$",
    re.MULTILINE,
)
_LEAF = re.compile(rf"^[ \t]*::[a-z][\w-]*({_ATTRIBUTES})[ \t]*$\n?", re.MULTILINE)
_WORDS = re.compile(r'\b(?:title|subject|body|summary)="((?:[^"\\]|\\.)*)"')
_INLINE = re.compile(
    r" ?(?:&#8203;)?:{1,2}(?:contentReference\[[^\]\n]{0,99}\]|codex-[\w-]+)\{[^{}\n]*\}"
    r"|\[cite_(?:start|end)\]| ?\[cite: [\d, -]+\]|\[span_\d+\]\((?:start|end)_span\)"
    r"|^[ \t]*https?://googleusercontent\.com/\w+/\d+[ \t]*$\n?|<grok:render\b[^<>]*>.{0,500}?</grok:render>"
    r"|<cite index=[^<>]*>(?P<cited>.{0,5000}?)</cite>",
    re.MULTILINE | re.DOTALL,
)
_INLINE_SIGNS = (":contentRef", ":codex-", "[cite", "[span_", "googleusercontent", "<grok:", "<cite")
# A tool's work that an import wrote out as text, and what a timer is told.
_NOT_SAID = re.compile(
    r"^\[(external_agent_tool_(?:call|result))\b.*?(?:\[/\1\]|\Z)|^<EXTERNAL SESSION IMPORTED>"
    r"|^<heartbeat>(?P<report>.*?)(?:</heartbeat>|\Z)",
    re.MULTILINE | re.DOTALL,
)
_NOTIFIED = re.compile(r"<decision>NOTIFY</decision>\s*<message>(.*?)(?:</message>|\Z)", re.DOTALL)


def without_markup(reply: str) -> str:
    text = without_markers(reply)
    if any(sign in text for sign in ("[external_agent", "<EXTERNAL", "<heartbeat>")):
        text = _without_machinery(text)
    if "::" in text:
        text = fences.substituted(_LEAF, lambda leaf: _stated(leaf[1]), _without_containers(text))
    if any(sign in text for sign in _INLINE_SIGNS):
        text = fences.substituted(_INLINE, lambda found: found["cited"] or "", text)
    return reply if text == reply else text.strip()


def without_markers(text: str) -> str:
    """Drops citations and widgets. An entity's name and a link's label stay, being words of the sentence."""
    if text.isascii():
        return text
    if "\ue200" in text:
        text = _MARKER.sub(_marker_words, text)
    if "†" in text:
        text = _OLD_CITATION.sub("", text)
    return _STRAY.sub("", text) if any(sign in text for sign in _STRAYS) else text


def _marker_words(marker: re.Match[str]) -> str:
    kind, _, rest = marker[2].partition("\ue202")
    if kind in ("url", "link_title", "video"):
        return marker[1] + rest.partition("\ue202")[0]
    try:
        fields = sequence(json.loads(rest)) if kind.endswith("entity") else []
    except (ValueError, RecursionError):
        fields = []
    if len(fields) > 1:
        return marker[1] + string(fields[1])
    return marker[1] if marker.string[marker.end() : marker.end() + 1].isalnum() else ""


def _without_machinery(text: str) -> str:
    """A heartbeat's message stays if the person was shown it."""
    return fences.substituted(_NOT_SAID, lambda found: "".join(_NOTIFIED.findall(found["report"] or "")), text)


def _without_containers(text: str) -> str:
    """The body of `:::writing{…}` and its like is the reply. A plain `:::note` is the author's own Markdown."""
    opened: list[bool] = []  # for each open container, whether it is the app's

    def line(found: re.Match[str]) -> str:
        if not found["name"]:
            return "" if opened and opened.pop() else found[0]
        opened.append(bool(found["attributes"]) or found["name"] in ("writing", "contextList"))
        if not opened[-1]:
            return found[0]
        rest = found["rest"].strip()
        if rest.endswith(":::"):
            opened.pop()
        return _stated(found["attributes"] or "") + (rest and rest.removesuffix(":::").rstrip() + "\n")

    return fences.substituted(_CONTAINER, line, text)


def _stated(attributes: str) -> str:
    """The words that a directive shows, such as a mail's subject or a review's finding."""
    return "".join(words.replace('\\"', '"') + "\n" for words in _WORDS.findall(attributes) if words)
