"""What every client of a web service needs. It loads no HTTP library."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def key_in(*variables: str) -> str:
    """Returns the value of the first of these environment variables that is set, or nothing."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Returns the seconds that a server asks to wait. The header holds seconds or a date."""
    value = headers.get("retry-after", "")
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return None
