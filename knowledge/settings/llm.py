"""`[llm]` in onrecord.toml. Prices are US dollars for a million tokens."""

from typing import Literal

from pydantic import Field

from .section import Section


class GeminiSettings(Section):
    model: str = "gemini-3.5-flash-lite"
    input_price: float = Field(default=0.30, ge=0)
    output_price: float = Field(default=2.50, ge=0)
    thinking_level: Literal["minimal", "low", "medium", "high"] | None = None  # none: the model's own default
    base_url: str | None = None  # none: GOOGLE_GEMINI_BASE_URL, else Google's


class OpenAiSettings(Section):
    base_url: str | None = None  # none: OPENAI_BASE_URL
    model: str | None = None  # none: OPENAI_MODEL; a server that holds one model needs neither
    key_variable: str = "OPENAI_API_KEY"
    input_price: float | None = Field(default=None, ge=0)  # none: free, for a server on this machine only
    output_price: float | None = Field(default=None, ge=0)
    mode: Literal["json_schema", "json", "text"] = "json_schema"  # how the server is asked for JSON


class LlmSettings(Section):
    budget: float = Field(default=2.0, ge=0)  # for one run, unless --budget is given
    total_budget: float | None = Field(default=None, ge=0)  # for all runs together
    exclude: tuple[str, ...] = ()  # projects that are never sent
    window: int = Field(default=80_000, ge=1_000)  # characters of one chat in a request
    max_output_tokens: int = Field(default=8_192, ge=64)  # thinking included
    concurrency: int = Field(default=4, ge=1, le=64)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    attempts: int = Field(default=6, ge=1)  # for one request in one run
    backoff: float = Field(default=1.0, ge=0)  # seconds before the second attempt; it doubles with each one after
    timeout: float = Field(default=180, gt=0)  # seconds
    gemini: GeminiSettings = GeminiSettings()
    openai: OpenAiSettings = OpenAiSettings()
