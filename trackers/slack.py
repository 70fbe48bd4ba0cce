"""An incoming webhook of Slack's, or of a service that takes the same JSON. Its address is a secret."""

from collections.abc import Mapping

import httpx2

from ..models.http import THIS_MACHINE, key_in, retry_after
from ..models.retries import TransientError, retrying
from . import TrackerError, api

_ATTEMPTS, _LONGEST_WAIT = 3, 30


def post(variable: str, payload: Mapping[str, object]) -> None:
    """Sends it to the address in an environment variable, and again only if it surely did not arrive."""
    try:
        url = httpx2.URL(key_in(variable))
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if not (url.scheme == "https" or (url.scheme == "http" and url.host in THIS_MACHINE)):
        raise TrackerError(f"set {variable} to the webhook's address, which starts with https://.")

    def attempt() -> None:
        try:
            response = httpx2.post(url, json=payload, timeout=10, trust_env=url.scheme == "https")
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            raise TransientError("no connection") from None
        except httpx2.HTTPError as error:
            raise TrackerError(f"the webhook's answer was lost ({type(error).__name__}).") from None
        if response.status_code in (429, 503):
            raise TransientError(f"HTTP {response.status_code}", min(retry_after(response.headers) or 0, _LONGEST_WAIT))
        if not response.is_success:
            raise TrackerError(f"the webhook answered HTTP {response.status_code}. Check {variable}.")

    try:
        retrying(_ATTEMPTS, 1, api.sleep)(attempt)
    except TransientError as error:
        raise TrackerError(f"the webhook did not take it in {_ATTEMPTS} attempts ({error}).") from None
