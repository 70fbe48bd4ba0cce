"""Chat text as Markdown that can only be text: no HTML, heading, link or image survives."""

import html
import re


class Markdown(str):
    """Text that is already safe to put on a page."""

    __slots__ = ()


_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ue000-\ue2ff]")
# Agents link file names to paths on their own machine; a chat window shows just the name, and so does a page.
_LOCAL_LINK = re.compile(r"(?<!!)\[([^\[\]\n]{1,200})\]\((?:/(?!/)|[A-Za-z]:[\\/])[^()\n]{1,400}\)")
_PIECE = re.compile(
    r"(?P<span>`[^`]{1,300}`)"
    r"|(?P<tag>\[[A-Z][A-Z0-9_]{1,40}_[0-9a-f]{6,}\](?![(\[:]))"
    r"|(?P<address>(?i:(?:https?|ftp)://|www\.|mailto:|xmpp:)[^\s`<>\[\]()]*[^\s`<>\[\]().,;:!?'\"]"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{0,200}\w)"
    r"|(?P<bold>\*\*(?=\w|`)|(?<=[\w`.:)])\*\*)"
    r"|(?P<entity>[<>]|&(?=[#\w]))"
    r"|(?P<mark>[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|#(?=#*$))"
)
_LOOKS_LIKE_MARKUP = re.compile(r"<[A-Za-z/!?]|\]\(")
_BLOCK_START = re.compile(r"^(\d{0,9})((?<=\d)[.)](?= |$)|(?<!\d)[#+=-])")


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def inline(text: str) -> Markdown:
    """One line. Code spans stay code, and addresses become code so that no renderer links them."""
    line = _LOCAL_LINK.sub(r"\1", one_line(text))
    pieces: list[str] = []
    position = 0
    for found in _PIECE.finditer(line):
        if found.start() > position:
            pieces.append(line[position : found.start()])
        piece = _escaped(found)
        if piece:
            # Two code spans that touch would read as one run of backticks, and pair up differently.
            touching = piece[0] == "`" and pieces and pieces[-1].endswith("`")
            pieces.append(" " + piece if touching else piece)
        position = found.end()
    return Markdown(_BLOCK_START.sub(r"\1\\\2", ("".join(pieces) + line[position:]).strip()))


def _escaped(found: re.Match[str]) -> str:
    text = found[0]
    match found.lastgroup:
        case "span":
            return f"\\`{inline(text[1:-1])}\\`" if _LOOKS_LIKE_MARKUP.search(text) else text
        case "tag":
            return text
        case "address":
            return f"`{text}`"
        case "bold":
            return ""
        case "entity":
            return html.escape(text)
        case _:
            return "\\" + text


def code(text: str) -> Markdown:
    """A code span, or escaped text if it holds what a lax renderer might take for markup."""
    line = one_line(text)
    return inline(line) if not line or "`" in line or _LOOKS_LIKE_MARKUP.search(line) else Markdown(f"`{line}`")


def block(text: str, language: str = "") -> Markdown:
    """A fenced block, to be put at the start of a line, that nothing inside it can close."""
    body = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    fence = "`" * max(3, 1 + max(map(len, re.findall(r"`+", body)), default=0))
    return Markdown(f"{fence}{re.sub(r'[^a-z0-9]', '', language.lower())}\n{body}\n{fence}")


def shorten(text: str, width: int) -> str:
    line = one_line(text)
    if len(line) <= width:
        return line
    space = line.rfind(" ", width // 2, width)
    kept = line[: space if space > 0 else width - 1]
    if kept.count("`") % 2 and kept.rindex("`") > width // 3:  # not in the middle of a code span
        kept = kept[: kept.rindex("`")]
    return kept.rstrip(" ,;:") + "…"


def skeleton(text: str) -> str:
    """What is left of a text whether or not it went through `inline`, for comparing a page with its source."""
    line = _LOCAL_LINK.sub(r"\1", one_line(text))
    while (plainer := html.unescape(line)) != line:
        line = plainer
    return re.sub(r"[\s\\`*]+", "", line)
