"""Presidio's verdicts on exact spans. Importing it takes seconds, so that waits for the first span that needs one.

Only its checks are called, never its pattern search, which skips a pattern that times out and so fails open.
"""

from functools import cache, lru_cache
from typing import Any, Literal

Checked = Literal["InAadhaarRecognizer", "CreditCardRecognizer", "IbanRecognizer", "InGstinRecognizer"]


@cache
def _recognizer(name: str) -> Any:
    from presidio_analyzer import predefined_recognizers

    return getattr(predefined_recognizers, name)()


@lru_cache(maxsize=4096)
def valid(recognizer: Checked, value: str) -> bool:
    return _recognizer(recognizer).validate_result(value) is not False


@lru_cache(maxsize=4096)
def is_phone(value: str) -> bool:
    found = _recognizer("PhoneRecognizer").analyze(value, ["PHONE_NUMBER"])
    return any(result.end - result.start >= len(value) - 1 for result in found)
