"""`[llm]` in onrecord.toml."""

from .section import Section


class LlmSettings(Section):
    pass
