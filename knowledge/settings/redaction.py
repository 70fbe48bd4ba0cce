"""`[redaction]` in onrecord.toml."""

from .section import Section


class RedactionSettings(Section):
    pass
