"""Anthropic's Messages API, through instructor, with the answer held to the schema."""

from typing import Any

from pydantic import Field

from ...knowledge.errors import OnrecordError
from ...knowledge.settings.section import Section
from .. import http
from ..provider import Ending, Offer, Price, Provider, Reply, Request, Usage
from ..typed import ask

_DEFAULT = Price("claude-haiku-5-5", 0.10, 0.50)
_KEYS = "https://platform.claude.com/settings/keys"
_ENDINGS: dict[Any, Ending] = {
    **dict.fromkeys(("end_turn", "stop_sequence"), "complete"),
    **dict.fromkeys(("max_tokens", "model_context_window_exceeded"), "too_long"),
    "refusal": "blocked",
}


class AnthropicSettings(Section):
    model: str = _DEFAULT.model
    input_price: float | None = Field(default=None, ge=0)  # none: the default model's, for that model only
    output_price: float | None = Field(default=None, ge=0)
    key_variable: str = "ANTHROPIC_API_KEY"
    base_url: str | None = None  # none: ANTHROPIC_BASE_URL, else Anthropic's


class Anthropic(Provider):
    Settings = AnthropicSettings
    settings: AnthropicSettings

    def price(self) -> Price:
        model, input, output = self.settings.model, self.settings.input_price, self.settings.output_price
        if model != _DEFAULT.model and None in (input, output):
            raise OnrecordError(
                f"A budget cannot be kept without the prices of {model}. Set `input_price` and `output_price` under "
                "[llm.anthropic] in onrecord.toml, in dollars for a million tokens."
            )
        return Price(model, _DEFAULT.input if input is None else input, _DEFAULT.output if output is None else output)

    def offer(self) -> Offer:
        variable = self.settings.key_variable
        missing = f"The anthropic extractor needs a key. Make one at {_KEYS} and set {variable} to it."
        return Offer("" if http.key_in(variable) else missing)

    def connect(self) -> None:
        super().connect()
        import anthropic
        import instructor

        key, url = http.key_in(self.settings.key_variable), self.settings.base_url
        server = anthropic.Anthropic(api_key=key, base_url=url, timeout=self.limits.timeout, max_retries=0)
        self.client = instructor.from_anthropic(server, mode=instructor.Mode.JSON_SCHEMA)

    def send(self, request: Request) -> Reply:
        model, cap = self.settings.model, self.limits.max_output_tokens
        return ask(self.client, request, _reply, self._failure, model=model, max_tokens=cap)

    def _failure(self, error: BaseException) -> Reply:
        import anthropic

        if http.never_connected(error.__cause__):
            return Reply("busy", cause="no connection")
        if not isinstance(error, anthropic.APIStatusError):
            raise error
        status, said = error.status_code, str(error.body)
        if status in (401, 403):
            raise OnrecordError(f"Anthropic refused the key (HTTP {status}). Check {self.settings.key_variable}.")
        if status == 402 or "credit balance" in said or "API usage limits" in said:
            raise OnrecordError("The Anthropic account is out of credit or at its spending limit. See to its billing.")
        if status == 404:
            raise OnrecordError(
                f"Anthropic has no model {self.settings.model}; it may have been retired. Set `model`, `input_price` "
                "and `output_price` under [llm.anthropic] in onrecord.toml to those of a current Haiku."
            )
        return http.from_failure(status, said, http.retry_after(error.response.headers))


def usage_in(counts: Any) -> Usage | None:
    """Reads Anthropic's token counts, in which cached input stands apart and output includes thinking."""
    read = sum(counts.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_creation_", "cache_read_"))
    return Usage(read, counts.get("output_tokens") or 0) if read else None


def _reply(message: Any) -> Reply:
    usage = usage_in(message["usage"] or {})
    if not (ending := _ENDINGS.get(message["stop_reason"])):
        return Reply("lost", usage=usage, cause="an answer that the service broke off")
    return Reply(ending, "".join(block["text"] for block in message["content"] if block["type"] == "text"), usage)
