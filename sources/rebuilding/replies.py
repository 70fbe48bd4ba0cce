"""Files in the text of a reply: code blocks that name one, and files that it only says were made."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ...text.passages import last_sentence
from . import fences, names, shell
from .files import Files, Moment

_TOOL_OUTPUT = re.compile(r"<(tool-use|details|think)\b[^<]*(?:<(?!/\1>)[^<]*)*(?:</\1>)?")
_WORD = re.compile(r"[^\s`*\"'“”(),:=]+(?::[\\/][^\s`*\"'“”(),:=]*)?")
_NAME_COMMENT = re.compile(r"\s*(?:#|//|--|;|/\*|<!--)\s*(?:(?i:file(?:name)?|path):\s*)?(\S+)\s*(?:\*/|-->)?\s*")
_SAVE = re.compile(
    r"(?i)\bsave (?:\w+ ){0,3}(?:as|to|in)\b|(?:^[\W\d]*|[,:] |\b(?:then|now|can|please) )create\b"
    r"|\b(?:paste|put) (?:this|it|the following) in(?:to)? a\b"
)
_PRESENTS = re.compile(
    r"(?i)\bhere(?:['’]s| is)\b|\b(?:updated|final|revised|corrected|complete|full|entire|whole|new file|create)\b"
)
_PART = re.compile(
    r"(?i)\b(?:add(?:ed)?|append|insert|change|modify|inside|within|lines?|snippets?|excerpt|parts?|section|relevant"
    r"|function|method|run|output|usage|import|remove|top|bottom|end|from)\b"
)
_ELISION = re.compile(
    r"(?im)^[ \t]*(?:(?:#|//|--|/\*|<!--|\{/\*)[ \t]*[(\[]?(?:\.\.\.|…|(?:the )?rest of|existing code|(?:before|after):"
    r"|[\w ]{0,40}(?:unchanged|remains? the same))|(?:\.\.\.|…)[ \t]*$|<{7} SEARCH)"
)
# What no whole file of these kinds can lack.
_OPENINGS = {
    "go": re.compile(r"(?m)^package "),
    "json": re.compile(r"(?m)^[\[{]"),
    "java": re.compile(r"\b(?:class|interface|enum|record) "),
}
_LINK = re.compile(
    r"\((?:sandbox:|computer://)(/(?:[^()\n]|\([^()\n]*\))+)\)|(?:sandbox:|computer://)(/[^\s)\]>\"'`]+)"
)
_EXTENSION = re.compile(r"\.[a-zA-Z]")
_CLAIM = re.compile(
    r"(?:\bI(?:['’]ve| have)?(?: (?:also|just|now))? (?:created|generated|saved|exported|written|wrote|made)"
    r"|\b(?:ha(?:s|ve) been|[wW]as|were|is|are) (?:saved|written|exported) (?:to|as)"
    r"|^(?:[-*] )?(?:Created|Saved|Generated|Wrote|Exported))\b"
    r"(?P<what>(?:[^.\n]|\.(?=\S)){0,300}(?:(?<=:)\n(?:\n?[ \t]*(?:[-*•]|\d+\.) [^\n]*\n?){1,30})?)",
    re.MULTILINE,
)
# What follows these words is a source or a place, not the thing made.
_ASIDE = re.compile(
    r"(?i)\s(?:from|using|based on|for|that|which|with|in|inside|by|of|so|like|on|alongside|changes?|edits?|sure)\s"
    r"|\s[-–—]\s"
)


def scan(text: str, files: Files, moment: Moment, *, has_tools: bool) -> None:
    """An agent with tools writes its files with them, so its code blocks are excerpts unless it says to save one."""
    text = _TOOL_OUTPUT.sub("", text) if "<" in text else text
    at = 0
    for block in fences.blocks(text):
        before = text[at : block.start]
        _note_mentions(before, files, moment)
        _take_block(block, _label(before), files, moment, has_tools)
        at = block.end
    _note_mentions(text[at:], files, moment)


def _label(before: str) -> str:
    """The line above a block, or the heading above that if it is the heading that names a file."""
    *_, heading, line = ["", "", *(line for line in before[-1000:].split("\n") if line.strip())]
    titled = heading.startswith("#") and _name_as_title(heading) and not _PART.search(_without_names(line))
    return heading if titled and set(_file_names(line)) <= set(_file_names(heading)) else line


def _is_excerpt(content: str, name: str, known: str) -> bool:
    lines = [line for line in content.split("\n") if line.strip() and not _NAME_COMMENT.fullmatch(line[:300])]
    suffix = names.suffix_of(name)
    if not lines or lines[0][0].isspace() or _ELISION.search(content):
        return True
    if suffix in _OPENINGS and not _OPENINGS[suffix].search(content):
        return True
    return len(content) < len(known) / 3 and lines[0] not in known.split("\n", 3)[:3]


def _take_block(block: fences.Block, label: str, files: Files, moment: Moment, has_tools: bool) -> None:
    language = re.split(r"[\s:{]", block.info)[0].lower()
    name = _name_in(label, _SAVE) if has_tools else _name_of(block, label)
    if name and names.suits(language, name) and block.content.strip():
        known = files.get(name, moment)
        if known and known.origin != "code_block":
            return
        if _is_excerpt(block.content, name, (known and known.content) or ""):
            files.doubt(name, moment)
        else:
            files.write(name, block.content, "code_block", moment)
    elif language in ("", "bash", "sh", "shell", "zsh", "powershell"):
        shell.replay(block.content, files, moment, "code_block")


def _name_of(block: fences.Block, label: str) -> str | None:
    if re.match(r"\d+:\d+:", block.info):  # Cursor's way of citing lines that exist
        return None
    if in_info := _file_names(block.info):
        return in_info[0]
    comment = _NAME_COMMENT.fullmatch(block.content.partition("\n")[0][:300])
    if comment and names.is_file_name(comment[1]) and not _PART.search(_without_names(label[-400:])):
        return comment[1]
    return _name_in(label, _SAVE) or _name_in(label, _PRESENTS) or _name_as_title(label)


def _name_in(label: str, cue: re.Pattern[str]) -> str | None:
    sentence = last_sentence(label[-400:])
    found, words = set(_file_names(sentence)), _without_names(sentence)
    return found.pop() if len(found) == 1 and cue.search(words) and not _PART.search(words) else None


def _name_as_title(label: str) -> str | None:
    """The name alone, or in a short heading."""
    if len(label) > 200 or len(found := _file_names(label)) != 1:
        return None
    words = re.findall(r"[^\W\d]+", rest := _without_names(label))
    heading = re.match(r"\s*(?:#|(?:\d+\. |[-*] )?\*\*)", label) and len(words) <= 6
    titled = heading or all(word.lower() in ("file", "filename", "path") for word in words)
    edits = _PART.search(rest) or re.search(r"(?i)\b(?:in|to|update|fix|edit)\b", rest) or re.search(r":\d", label)
    return found[0] if titled and not edits else None


def _file_names(text: str) -> list[str]:
    words = (word.rstrip(".;!?") for word in _WORD.findall(re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", text)))
    return [word for word in words if names.is_file_name(word)]


def _without_names(text: str) -> str:
    return _WORD.sub(lambda word: "" if names.is_file_name(word[0].rstrip(".;!?")) else word[0], text)


def _note_mentions(prose: str, files: Files, moment: Moment) -> None:
    for name in _mentioned(prose):
        files.mention(name, moment)


def _mentioned(prose: str) -> Iterator[str]:
    for link in _LINK.finditer(prose) if ":/" in prose else ():
        yield unquote(link[1] or link[2].rstrip(".,;:!?*"))
    for claim in _CLAIM.finditer(prose) if _EXTENSION.search(prose) else ():
        first, *items = claim["what"].split("\n")
        yield from _file_names(_ASIDE.split(first)[0])
        if re.search(r"(?i)\bfiles?\b|^:$", first):
            for item in items:
                yield from _file_names(" ".join(item.split()[:2]))
