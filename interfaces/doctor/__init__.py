"""The checks of `onrecord doctor`. Each yields findings, and mends nothing."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "note", "fault"]
    subject: str
    text: str  # unless all is well, it says what to do
