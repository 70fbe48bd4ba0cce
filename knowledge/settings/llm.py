"""`[llm]` in onrecord.toml, with `[llm.NAME]` for each provider. Budgets are in US dollars."""

from pydantic import Field

from .section import Names, PluginSection


class LlmSettings(PluginSection):
    group = "providers"

    budget: float = Field(default=2.0, ge=0)  # for one run, unless --budget is given
    total_budget: float | None = Field(default=None, ge=0)  # for all runs together
    max_requests: int | None = Field(default=None, ge=0)  # attempts in one run; none: as many as the budget covers
    exclude: Names = ()  # projects that are never sent
    window: int = Field(default=80_000, ge=1_000)  # characters of one chat in a request
    max_output_tokens: int = Field(default=8_192, ge=64)  # thinking included
    concurrency: int = Field(default=4, ge=1, le=64)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    attempts: int = Field(default=6, ge=1)  # for one request in one run
    backoff: float = Field(default=1.0, ge=0)  # seconds before the second attempt; it doubles with each one after
    timeout: float = Field(default=180, gt=0)  # seconds
