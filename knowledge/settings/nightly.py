"""`[nightly]` in onrecord.toml: the runs that `onrecord ui` starts by itself."""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from .section import ExtractorName, Location, Section

Weekday = Literal["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"]  # as cron counts


class NightlySettings(Section):
    at: str = "02:30"  # local time
    weekly_on: Weekday = "monday"
    quiet_seconds: int = Field(default=60, ge=0)  # how long a file must have been left alone before it is read
    out: Location | None = None  # none: where each project's pages went last
    extractor: ExtractorName = "offline"
    budget: float | None = Field(default=None, ge=0)  # US dollars a night; none: that of [llm]
    file_issues: bool = False

    @field_validator("at")
    @classmethod
    def _a_time(cls, at: str) -> str:
        if not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", at):
            raise ValueError('it should be a time on the 24-hour clock, such as "02:30"')
        return at

    @field_validator("weekly_on", mode="before")
    @classmethod
    def _in_any_case(cls, day: Any) -> Any:
        return day.lower() if isinstance(day, str) else day
