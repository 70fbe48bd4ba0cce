"""Which model the settings name, and what it costs. No SDK is loaded here, so that `plan` starts quickly."""

import os
from dataclasses import replace
from urllib.parse import urlsplit

from ...knowledge.errors import OnrecordError
from ...knowledge.settings.llm import LlmSettings
from .exchange import Tariff

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def tariff_for(settings: LlmSettings, extractor: str) -> Tariff:
    if extractor == "gemini":
        return Tariff(extractor, settings.gemini.model, settings.gemini.input_price, settings.gemini.output_price)
    prices = (settings.openai.input_price, settings.openai.output_price)
    if None in prices and urlsplit(openai_url(settings)).hostname not in _THIS_MACHINE:
        raise OnrecordError(
            "A budget cannot be kept without prices. Set `input_price` and `output_price` under [llm.openai] in "
            "onrecord.toml, in dollars for a million tokens; 0 if the server is free."
        )
    return Tariff(extractor, openai_model(settings), prices[0] or 0, prices[1] or 0)


def in_batch(tariff: Tariff) -> Tariff:
    return replace(tariff, input_price=tariff.input_price / 2, output_price=tariff.output_price / 2)


def openai_url(settings: LlmSettings) -> str:
    """There is no default, so that chats never go to a host that the user did not name."""
    url = settings.openai.base_url or os.environ.get("OPENAI_BASE_URL") or ""
    try:
        usable = urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname and urlsplit(url).port != 0
    except ValueError:
        usable = False
    if not usable:
        raise OnrecordError(
            "The openai extractor needs a server. Set `base_url` under [llm.openai] in onrecord.toml, or "
            "OPENAI_BASE_URL, to an address such as http://localhost:11434/v1."
        )
    return url


def openai_model(settings: LlmSettings) -> str:
    return settings.openai.model or os.environ.get("OPENAI_MODEL") or "default"
