"""Characters that a terminal obeys, or that change the order in which text is shown."""

import re

# All controls but tab and line feed, the separators of lines, and the marks of direction. Joiners are part of words.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u206f]")
# What follows ESC in a command to a terminal: a control sequence, such as a colour, or one such as a title or a link.
AFTER_ESCAPE = r"\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_SEQUENCE = re.compile(rf"\x1b\[[0-9;]*m|{CONTROL.pattern}")
_SEPARATORS = frozenset("\x0b\x0c\x85\u2028\u2029")


def printable(text: str) -> str:
    """Returns the text without them. A colour code goes whole, and a separator becomes a space."""
    return _SEQUENCE.sub(lambda found: " " * (found[0] in _SEPARATORS), text)
