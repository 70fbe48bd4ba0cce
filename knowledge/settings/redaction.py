"""`[redaction]` in onrecord.toml."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StringConstraints, field_validator

from .section import Names, Section, Several, Unescaped

_LOOKAROUND = re.compile(r"\(\?<?[=!]|\\[1-9]|\(\?P=")
_BETWEEN_SLASHES = re.compile(r"/[\^\\].*/[a-z]*|/.+/(?:gi?|ig?)[msu]*")
_DOUBLED = re.compile(r"^\\\\b.*\\\\b$|(?<!\\)\\\\[dws][+*{]")


def _as_typed(text: str) -> str:
    """In double quotes TOML reads `\\b` as a backspace, which nobody means."""
    return text.replace("\b", "\\b")


Entry = Annotated[str, StringConstraints(strip_whitespace=True, min_length=2), AfterValidator(_as_typed)]
Entries = Annotated[tuple[Entry, ...], Several]


class RedactionSettings(Section):
    deny: Entries = ()  # words and phrases that are always masked, in any case
    allow: Entries = ()  # values that the rules leave alone; `*` stands for any characters
    patterns: dict[str, str] = Field(default_factory=dict)  # a tag's name, and the RE2 pattern of what it masks
    names: bool = False  # mask people's names, with the spaCy pipeline below
    names_model: Annotated[str, Unescaped] = "en_core_web_sm"  # an installed pipeline, or the folder of one
    # Further recognizers of Presidio's. The dump is hashed, so naming none must not show in it: homes that predate
    # this setting would be redacted and read again.
    recognizers: Names = Field(default=(), exclude_if=lambda names: not names)

    @field_validator("patterns", mode="before")
    @classmethod
    def _only_patterns(cls, patterns: Any) -> Any:
        if not isinstance(patterns, dict):
            raise ValueError("each needs a name for its tag, as in `staff = 'E\\d{5}'` under [redaction.patterns]")
        for name, value in patterns.items():
            if name in cls.model_fields and not (name == "names" and isinstance(value, str)):
                raise ValueError(f"{name} belongs under [redaction], so move it above this heading")
        return patterns

    @field_validator("patterns")
    @classmethod
    def _usable(cls, patterns: dict[str, str]) -> dict[str, str]:
        return {name: _checked(name, _as_typed(pattern)) for name, pattern in patterns.items()}


def _checked(name: str, pattern: str) -> str:
    import re2

    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,29}", name):
        raise ValueError("a pattern's name becomes a tag, so it takes up to 30 letters, digits and underscores")
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        # After the colon RE2 quotes the pattern, which may be private.
        cause, _, piece = error.args[0].decode(errors="replace").partition(": ")
        if cause.startswith("invalid") and _LOOKAROUND.match(piece + "=" * (piece == "(?P")):
            raise ValueError(f"{name} is not valid in RE2, which has no lookaround or backreferences") from None
        raise ValueError(f"{name} is not a valid pattern: {cause}") from None
    if compiled.fullmatch(""):
        raise ValueError(f"{name} matches empty text")
    if _BETWEEN_SLASHES.fullmatch(pattern):
        raise ValueError(f"{name} needs no slashes around it. Start with (?i) for any case, or [/] for a real slash")
    if _DOUBLED.search(pattern):
        raise ValueError(f"{name} has doubled backslashes, but in 'single quotes' one is enough. A real one is \\x5c")
    return pattern
