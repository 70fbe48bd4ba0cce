"""`[search]` in onrecord.toml."""

from .section import Section


class SearchSettings(Section):
    pass
