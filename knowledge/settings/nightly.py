"""`[nightly]` in onrecord.toml: the runs that `onrecord ui` starts by itself."""

from typing import Literal

from pydantic import Field

from .section import ExtractorName, Location, Section

Weekday = Literal["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"]  # as cron counts


class NightlySettings(Section):
    at: str = Field(default="02:30", pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")  # local time
    weekly_on: Weekday = "monday"
    quiet_seconds: int = Field(default=60, ge=0)  # how long a file must have been left alone before it is read
    out: Location | None = None  # none: where each project's pages went last
    extractor: ExtractorName = "offline"
    budget: float | None = Field(default=None, ge=0)  # US dollars a night; none: that of [llm]
    file_issues: bool = False
