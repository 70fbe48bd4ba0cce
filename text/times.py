"""One spelling of time: ISO 8601 in UTC, to the second."""

from datetime import UTC, datetime


def iso(value: object) -> str | None:
    """Reads a datetime, an ISO string, or epoch seconds or milliseconds. No zone means UTC; nonsense gives None."""
    try:
        moment = _moment(value)
        if moment is None:
            return None
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError, OSError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _moment(value: object) -> datetime | None:
    if isinstance(value, datetime):
        return value
    if isinstance(value, str):
        try:
            return datetime.fromisoformat(value.strip())
        except ValueError:
            value = float(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
        return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    return None
