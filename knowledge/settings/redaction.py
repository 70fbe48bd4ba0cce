"""`[redaction]` in onrecord.toml."""

import re
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from .section import Section

Entry = Annotated[str, StringConstraints(strip_whitespace=True, min_length=2)]


class RedactionSettings(Section):
    deny: tuple[Entry, ...] = ()  # words and phrases that are always masked, in any case
    allow: tuple[Entry, ...] = ()  # values that the rules leave alone; `*` stands for any characters
    patterns: dict[str, str] = Field(default_factory=dict)  # a tag's name, and the RE2 pattern of what it masks
    names: bool = False  # mask people's names, with the spaCy pipeline below
    names_model: str = "en_core_web_sm"  # an installed pipeline, or the folder of one
    # Further recognizers of Presidio's. The dump is hashed, so naming none must not show in it: homes that predate
    # this setting would be redacted and read again.
    recognizers: tuple[str, ...] = Field(default=(), exclude_if=lambda names: not names)

    @field_validator("patterns")
    @classmethod
    def _usable(cls, patterns: dict[str, str]) -> dict[str, str]:
        import re2

        options = re2.Options()
        options.log_errors = False
        for name, pattern in patterns.items():
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,29}", name):
                raise ValueError("a pattern's name becomes a tag, so it takes up to 30 letters, digits and underscores")
            try:
                compiled = re2.compile(pattern, options)
            except re2.error:
                raise ValueError(f"{name} is not valid in RE2, which has no lookaround or backreferences") from None
            if compiled.fullmatch(""):
                raise ValueError(f"{name} matches empty text")
        return patterns
