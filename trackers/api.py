"""A JSON API over HTTP. The token goes to the configured origin only, and a POST is never sent twice on a doubt."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from time import sleep, time
from typing import Any

import httpx

from .. import __version__
from . import NoAnswerError, RefusedError, TrackerError

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ATTEMPTS, _REDIRECTS = 4, 3
_LONGEST_WAIT = 130  # seconds; a longer one ends the sync
_MOST_PAGES = 1000
_ADVICE = {
    401: "the token is wrong or has expired",
    403: "the token may not do this; it needs to read and write issues",
    404: "there is no such repository, or the token cannot see it",
    410: "issues are switched off there",
}


class NoTokenError(TrackerError):
    pass


def token_from(variables: Sequence[str]) -> str:
    token = next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)
    if token is None:
        # A name that is none may be the token itself, pasted into the wrong place.
        named = variables[0] if variables[0].isupper() else "the variable that `token_variable` names"
        raise NoTokenError(f"Set {named} to a token that may read and write issues.")
    if not (token.isascii() and token.isprintable()):
        raise TrackerError("The tracker's token holds a character that no token has. Set it again.")
    return token


def api_address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.rstrip("/") + "/")
    except httpx.InvalidURL:
        address = httpx.URL()
    if not address.host or address.userinfo or address.query or address.scheme not in ("http", "https"):
        raise TrackerError("`api_url` under [issues] must be an address such as https://HOST/api/v4, with no password.")
    if address.scheme == "http" and address.host not in _THIS_MACHINE:
        raise TrackerError("`api_url` under [issues] must start with https://, or the token would travel in the clear.")
    return address


@contextmanager
def understood(service: str, failure: type[TrackerError] = TrackerError) -> Iterator[None]:
    """For reading an answer's fields."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError):
        raise failure(f"The answer is not what {service}'s API gives. Check `api_url` under [issues].") from None


class Api:
    def __init__(self, service: str, url: str, token: str, headers: Mapping[str, str] | None = None) -> None:
        self.service, self.base = service, api_address(url)
        self.client = httpx.Client(
            headers={"Authorization": f"Bearer {token}", "User-Agent": f"onrecord/{__version__}", **(headers or {})},
            timeout=30,
            follow_redirects=False,
            # A proxy from the environment only tunnels https, but would read plain http.
            trust_env=self.base.scheme == "https",
        )

    def get(self, path: str) -> Any:
        return self._json(self._send("GET", self.base.join(path)))

    def post(self, path: str, body: Mapping[str, object]) -> Any:
        return self._json(self._send("POST", self.base.join(path), body))

    def pages(self, path: str, **query: str) -> Iterator[Any]:
        url = self.base.join(path).copy_merge_params({**query, "per_page": "100"})
        for _ in range(_MOST_PAGES):
            response = self._send("GET", url)
            if not isinstance(items := self._json(response), list):
                raise TrackerError(f"{self.service} gave no list. Check `api_url` under [issues].")
            yield from items
            # GitLab's links name the host that it believes it has, which behind a proxy is not the one in use.
            if page := response.headers.get("x-next-page"):
                url = response.url.copy_set_param("page", page)
            elif link := response.links.get("next", {}).get("url"):
                url = self._own(response.url, link)
            else:
                return
        raise TrackerError(f"{self.service}'s list does not end, so what is filed there cannot be known.")

    def _send(self, method: str, url: httpx.URL, body: Mapping[str, object] | None = None) -> httpx.Response:
        cause = ""
        for attempt in range(_ATTEMPTS):
            pause: float = 2**attempt
            try:
                response = self._follow(method, url, body)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
                cause = "no connection"
            except httpx.HTTPError as error:
                cause = type(error).__name__
                self._doubt(method, cause)
            else:
                if response.is_success:
                    return response
                cause, pause = f"HTTP {response.status_code}", self._pause_after(method, response, attempt)
            if attempt + 1 < _ATTEMPTS:
                sleep(pause)
        raise TrackerError(f"{self.service} did not answer in {_ATTEMPTS} attempts ({cause}). Try again later.")

    def _follow(self, method: str, url: httpx.URL, body: Mapping[str, object] | None) -> httpx.Response:
        response = self.client.request(method, url, json=body)
        for _ in range(_REDIRECTS):
            if not response.has_redirect_location or (method == "POST" and response.status_code not in (307, 308)):
                break
            response = self.client.request(method, self._own(response.url, response.headers["location"]), json=body)
        return response

    def _pause_after(self, method: str, response: httpx.Response, attempt: int) -> float:
        """How long to wait before another attempt. Raises if there is to be none."""
        status = response.status_code
        if (pause := _limited_for(response, attempt)) is not None:
            if pause > _LONGEST_WAIT:
                raise TrackerError(f"{self.service}'s rate limit is used up. Try again in {pause / 60:.0f} minutes.")
            return pause
        if status >= 500 or status == 408:
            self._doubt(method, f"HTTP {status}")
            return 2**attempt
        if method == "POST" and status in (400, 413, 422):
            raise RefusedError(f"{self.service} refused it (HTTP {status}).")
        raise TrackerError(f"{self.service} answered HTTP {status}: {_ADVICE.get(status, 'check [issues]')}.")

    def _doubt(self, method: str, cause: str) -> None:
        if method == "POST":
            raise NoAnswerError(f"{self.service}'s answer was lost ({cause}).") from None

    def _own(self, here: httpx.URL, link: str) -> httpx.URL:
        try:
            url = here.join(link)
        except (httpx.InvalidURL, ValueError):
            url = httpx.URL()
        if (url.scheme, url.host, url.port, url.userinfo) != (self.base.scheme, self.base.host, self.base.port, b""):
            raise TrackerError(f"{self.service} points to another host, which is not given the token. Check `api_url`.")
        return url

    def _json(self, response: httpx.Response) -> Any:
        with understood(self.service, NoAnswerError if response.request.method == "POST" else TrackerError):
            return response.json()


def _limited_for(response: httpx.Response, attempt: int) -> float | None:
    """Seconds until a rate limit lifts, or None if this is none. GitHub says 403 or 429, GitLab 429."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    try:
        if after := headers.get("retry-after"):
            return int(after) if after.isdecimal() else max(parsedate_to_datetime(after).timestamp() - time(), 1)
        for prefix in ("x-ratelimit", "ratelimit"):
            if headers.get(f"{prefix}-remaining") == "0":
                return max(int(headers[f"{prefix}-reset"]) - time(), 0) + 1
    except (KeyError, ValueError):
        return 60
    return 60 * 2**attempt if response.status_code == 429 or "rate limit" in response.text.lower() else None
