"""The part of the shell's language whose meaning is plain to see. A script with any other is never said to only read.

`text.shell` takes any text apart, PowerShell too, so it may see a comment or a string where a shell sees a command.
"""

import re
from collections.abc import Sequence
from typing import Literal

from ....text import shell
from ....text.controls import CONTROL

# What a program gets for a word: that word; other words, none of them an option; any one word; or anything.
Expansion = Literal["fixed", "operands", "one", "anything"]

_VARIABLE = r"\$(?:[\w?$#]|\{\w+(?::-[\w./-]*)?\})"
_SUBSTITUTION = (
    rf"""(?:\$\((?:[^()'"`\\#<$]|{_VARIABLE}|'[^'()"`\\]*+'|"(?:[^'()"`\\$]|{_VARIABLE})*+")++\)"""
    r"""|`[^`()'"\\#<$\n]++`)"""
)
_IN_QUOTES = rf"""[^"\\$`]|\\.|{_VARIABLE}|\$(?=["\s|])|(?!\$\([^)]*"){_SUBSTITUTION}"""
_TOKENS = (
    r"(?:\A|[\n;|&])[ \t]*\((?!\s*[()])",  # a subshell, and no function, array or sum
    r"[ \t\n;|)]|&(?!>)|(?<=[ \t])\\\n|(?<![^\s;])#[^\n]*",
    r"""(?P<document>(?<!\d)<<-?[ \t]*(?:\w+|'\w+'|"\w+")(?=\s))""",
    r">&[12](?![^\s;&|)])|(?:>>?|(?<!\d)<(?:<<)?)(?![ \t]*[<>&|(#\n])",
    r"&>[ \t]*/dev/null(?=[ \t]*(?:[\n;|)]|&&|\Z))",  # to `sh`, a word after it would start another command
    rf"""(?!#)(?:[^\s'"`\\;&|()<>$]|\\[^\n]|(?<!@)(?:'[^']*+'|"(?:{_IN_QUOTES})*+")|{_VARIABLE}|{_SUBSTITUTION})++""",
)
_TOKEN = re.compile("|".join(_TOKENS), re.DOTALL)
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\[^\w.]""", re.DOTALL)
_EXPANDS = re.compile(r"\$[\w?$#{(]|`")


def is_plain(script: str, commands: Sequence[shell.Command]) -> bool:
    """Returns whether `sh` and `bash` find the same commands in it as `text.shell` did."""
    documents = [command.document for command in commands if command.document]
    if CONTROL.search(script) or any(not d.literal and re.search(r"[$`]|\\[\\\n]", d.text) for d in documents):
        return False
    for document in reversed(documents):
        script = script[: document.span[0]] + script[document.span[1] :]
    at = openings = 0
    while token := _TOKEN.match(script, at):
        at, openings = token.end(), openings + bool(token["document"])
    return at == len(script) and openings == len(documents)


def expansion(word: str) -> Expansion:
    """`word` is as it was written, with its quotes."""
    bare = _QUOTED.sub("", word)
    if re.search(r"[$`\\]", bare):
        return "anything"
    quoted = (re.sub(r"\\.", "", part) for part in _QUOTED.findall(word) if part[0] == '"')
    if not (re.search(r"[*?]|\[.*\]|\{.*(?:,|\.\.)", bare) or any(map(_EXPANDS.search, quoted))):
        return "fixed"
    if re.match(r"[\w/.~]|--\w[\w-]*=", shell.unquoted(word)):
        return "operands"
    return "anything" if bare else "one"


def substitutions(word: str) -> tuple[list[str], bool]:
    """Like `shell.substitutions`, but a script between double quotation marks keeps its single ones."""
    hidden = _QUOTED.sub(lambda part: part[0].replace("'", "\0") if part[0][0] == '"' else part[0], word)
    scripts, complete = shell.substitutions(hidden)
    return [script.replace("\0", "'") for script in scripts], complete
