"""A JSON API over HTTP. The token goes to the configured origin only, and a POST is never sent twice on a doubt."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from time import sleep, time
from typing import Any
from urllib.parse import urlsplit

import httpx2

from .. import __version__
from ..knowledge.settings.issues import Destination
from ..models.http import THIS_MACHINE, key_in, retry_after
from ..models.retries import TransientError, retrying
from . import GoneError, NoAnswerError, NoTokenError, RefusedError, TrackerError

_NAME = r"[A-Za-z0-9_-]*\.?[A-Za-z0-9_-][A-Za-z0-9_.-]*"
_ATTEMPTS, _REDIRECTS = 4, 3
_LONGEST_WAIT = 130  # seconds; a longer one ends the sync
_MOST_PAGES = 1000
_ADVICE = {
    401: "the token is wrong or has expired",
    403: "the token may not do this; it needs to read and write issues, in a repository that is not archived",
    404: "there is no such repository, or the token cannot see it",
    451: "the repository is blocked for legal reasons",
}


class _NotFoundError(TrackerError):
    pass


def repository_at(url: str, settings: Destination, *, nested: bool) -> str:
    """Returns the repository that the settings name, or else the project's remote. `nested` allows subgroups."""
    repository = (settings.repository or _of_remote(api_address(url), settings)).strip("/").removesuffix(".git")
    if not re.fullmatch(rf"{_NAME}(?:/{_NAME}){'*' if nested else ''}", repository):
        raise TrackerError("`repository` under [issues] must be of the form owner/name.")
    return repository


def _of_remote(api: httpx2.URL, settings: Destination) -> str:
    """The same name on another host, port or path may be a stranger's."""
    host, path = settings.remote or ("", "")
    here = host.strip("[]").removeprefix("www.") in (api.host, re.sub(r"^(?:api|www)\.", "", api.host))
    if settings.remote_url:
        site = urlsplit(settings.remote_url)
        # A server may lie under a path, which is in its web addresses but not in its SSH ones.
        root = found[1] if (found := re.fullmatch(r"/(.+/)api/v\d+/", api.path)) else ""
        here &= path.startswith(root) and (site.scheme != api.scheme or site.port in (None, api.port))
        path = path.removeprefix(root)
    if not here:
        raise TrackerError("It has no remote on the tracker's host. Set `repository` under [issues.projects.NAME].")
    return path


def token_for(settings: Destination, usual: Sequence[str]) -> str:
    variables = [settings.token_variable] if settings.token_variable else usual
    if not (token := key_in(*variables)):
        # A name that is none may be the token itself, pasted into the wrong place.
        named = variables[0] if variables[0].isupper() else "the variable that `token_variable` names"
        raise NoTokenError(f"Set {named} to a token that may read and write issues.")
    if not (token.isascii() and token.isprintable()):
        raise TrackerError("The tracker's token holds a character that no token has. Set it again.")
    return token


def api_address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url.rstrip("/") + "/")
    except httpx2.InvalidURL:
        address = httpx2.URL()
    if not address.host or address.userinfo or address.query or address.scheme not in ("http", "https"):
        raise TrackerError("`api_url` under [issues] must be an address such as https://HOST/api/v4, with no password.")
    if address.scheme == "http" and address.host not in THIS_MACHINE:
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
        self.client = httpx2.Client(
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

    def find(self, path: str) -> Any:
        """Like `get`, but None for what is not there."""
        try:
            return self.get(path)
        except (GoneError, _NotFoundError):
            return None

    def change(self, method: str, path: str, body: Mapping[str, object]) -> None:
        """For a PATCH or PUT that does no harm if it is repeated."""
        self._send(method, self.base.join(path), body)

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

    def _send(self, method: str, url: httpx2.URL, body: Mapping[str, object] | None = None) -> httpx2.Response:
        tries = count()
        try:
            return retrying(_ATTEMPTS, 1, sleep)(lambda: self._attempt(method, url, body, next(tries)))
        except TransientError as error:
            message = f"{self.service} did not answer in {_ATTEMPTS} attempts ({error}). Try again later."
            raise TrackerError(message) from None

    def _attempt(self, method: str, url: httpx2.URL, body: Mapping[str, object] | None, tried: int) -> httpx2.Response:
        try:
            response = self._follow(method, url, body)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            raise TransientError("no connection") from None
        except httpx2.HTTPError as error:
            raise self._doubt(method, type(error).__name__) from None
        if not response.is_success:
            raise self._failure(method, response, tried)
        return response

    def _follow(self, method: str, url: httpx2.URL, body: Mapping[str, object] | None) -> httpx2.Response:
        response = self.client.request(method, url, json=body)
        for _ in range(_REDIRECTS):
            if not response.has_redirect_location or (method == "POST" and response.status_code not in (307, 308)):
                break
            response = self.client.request(method, self._own(response.url, response.headers["location"]), json=body)
        return response

    def _failure(self, method: str, response: httpx2.Response, tried: int) -> Exception:
        status = response.status_code
        if (pause := _limited_for(response, tried)) is not None:
            if pause > _LONGEST_WAIT:
                return TrackerError(f"{self.service}'s rate limit is used up. Try again in {pause / 60:.0f} minutes.")
            return TransientError(f"HTTP {status}", pause)
        if status >= 500 or status == 408:
            return self._doubt(method, f"HTTP {status}")
        if status == 410 or (status == 400 and "api-version" in response.text.lower()):
            return self._gone(method, response)
        if status == 403 and "x-github-sso" in response.headers:
            return TrackerError(f"{self.service} answered HTTP 403: authorise the token for single sign-on there.")
        if method != "GET" and status in (400, 413, 422):
            return RefusedError(f"{self.service} refused it (HTTP {status}).")
        failure = _NotFoundError if status == 404 else TrackerError
        return failure(f"{self.service} answered HTTP {status}: {_ADVICE.get(status, 'check [issues]')}.")

    def _gone(self, method: str, response: httpx2.Response) -> TrackerError:
        """One status stands for a retired API version, for issues that are switched off and for a deleted one."""
        said, answered = response.text.lower(), f"{self.service} answered HTTP {response.status_code}"
        if "deleted" in said:
            return GoneError(f"{answered}: it was deleted.")
        # A write follows reads, which a retired version would have stopped.
        if "version" not in said and ("disabled" in said or method == "POST"):
            return TrackerError(f"{answered}: issues are switched off there.")
        return TrackerError(f"{answered}: this API version is not served. Update onrecord, or check `api_url`.")

    def _doubt(self, method: str, cause: str) -> Exception:
        if method == "POST":
            return NoAnswerError(f"{self.service}'s answer was lost ({cause}).")
        return TransientError(cause)

    def _own(self, here: httpx2.URL, link: str) -> httpx2.URL:
        try:
            url = here.join(link)
        except (httpx2.InvalidURL, ValueError):
            url = httpx2.URL()
        if (url.scheme, url.host, url.port, url.userinfo) != (self.base.scheme, self.base.host, self.base.port, b""):
            raise TrackerError(f"{self.service} points to another host, which is not given the token. Check `api_url`.")
        return url

    def _json(self, response: httpx2.Response) -> Any:
        with understood(self.service, NoAnswerError if response.request.method == "POST" else TrackerError):
            return response.json()


def _limited_for(response: httpx2.Response, tried: int) -> float | None:
    """Seconds until a rate limit lifts, or None if this is none. GitHub says 403 or 429, GitLab 429."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if (asked := retry_after(headers)) is not None:
        return asked
    try:
        for prefix in ("x-ratelimit", "ratelimit"):
            if headers.get(f"{prefix}-remaining") == "0":
                return max(int(headers[f"{prefix}-reset"]) - time(), 0) + 1
    except (KeyError, ValueError):
        return 60
    return 60 * 2**tried if response.status_code == 429 or "rate limit" in response.text.lower() else None
