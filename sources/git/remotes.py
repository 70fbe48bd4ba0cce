"""A repository's address, however it is spelt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_HELPER = re.compile(r"^[\w+.-]+::")  # `hg::ADDRESS`, for git's remote helpers
_URL = re.compile(
    r"(?:git\+)?(?P<scheme>https?|ftps?|ssh|git)(?:\+git)?://(?:.*@)?"
    r"(?P<host>\[[^/\]]+\]|[^/:]+)(?::(?P<port>\d{0,5}))?/(?P<path>.+)",
    re.IGNORECASE,
)
# `git@host:owner/name` and `host/owner/name`. A single letter before the colon is a Windows drive.
_SHORT = re.compile(
    r"(?:[^/@]+@)?(?P<host>\[[\d:a-fA-F]+\](?=:)|[^/\\:\s]{2,}(?=:)|\w[\w-]*(?:\.[\w-]+)+)[:/](?!//)"
    r"(?P<path>(?!.*://)[^\\\s]+)"
)
_WITH_PORT = re.compile(r"^\[((?:[^/@]+@)?[^/:\]]+:\d+)\]:/?")  # `[git@host:2222]:owner/name`
_WEB_PORTS = {"https": 443, "http": 80}
# `ssh.github.com`, and `github.com-work` as people name a second account in their SSH configuration.
_SSH_NAME = re.compile(r"^(?:ssh|altssh)\.|(?<=\.com|\.org)[-_][\w-]+$")
_WWW = re.compile(r"^www\.(?=(?:github\.com|gitlab\.com|bitbucket\.org)$)")
_SECTION = re.compile(r'\s*\[\s*(\w*)(?:\s+"([^"]*)")?')
_SETTING = re.compile(r'\s*(\w+)\s*=\s*(?:"([^"]*)"|([^"\s;#]+))')
_COMMIT_PAGES = {
    "github": "commit",
    "gitlab": "-/commit",
    "bitbucket.org": "commits",
    "codeberg.org": "commit",
    "gitea": "commit",
    "forgejo": "commit",
    "git.sr.ht": "commit",
    "dev.azure.com": "commit",
}


@dataclass(frozen=True, slots=True)
class Remote:
    """Holds no user name and no password."""

    host: str
    path: str
    scheme: str | None = None  # http or https; none when the address is not the site's, as with SSH
    port: int | None = None  # the site's, unless it is the usual one

    @classmethod
    def parse(cls, address: str) -> "Remote | None":
        """None for a folder on a disk, and for anything that is no address."""
        address = _WITH_PORT.sub(r"ssh://\1/", _HELPER.sub("", address.strip()))
        found = _URL.fullmatch(address) or _SHORT.fullmatch(address)
        path = re.split(r"[?#]", found["path"])[0].strip("/").removesuffix(".git").rstrip("/") if found else ""
        if not (found and path):
            return None
        host, scheme = _WWW.sub("", found["host"].lower()), found.groupdict().get("scheme", "").lower()
        if scheme in _WEB_PORTS:
            port = int(found["port"] or _WEB_PORTS[scheme])
            return cls(host, path, scheme, None if port == _WEB_PORTS[scheme] else port)
        if host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com"):
            return cls("dev.azure.com", "/_git/".join(path.removeprefix("v3/").rsplit("/", 1)))
        return cls(_SSH_NAME.sub("", host), path)

    @property
    def name(self) -> str:
        return self.path.rsplit("/", 1)[-1]

    @property
    def key(self) -> str:
        """Equal for all spellings. It leaves out the host, which may be an SSH alias or a redaction tag."""
        return self.path.casefold()

    @property
    def url(self) -> str:
        return f"{self.scheme or 'https'}://{self.host}{f':{self.port}' if self.port else ''}/{self.path}"

    def commit_url(self, commit: str) -> str | None:
        # A forge of one's own may lie under a path that bears its name.
        root = self.path.split("/")[0].lower() if self.scheme and self.path.count("/") > 1 else ""
        pages = [page for mark, page in _COMMIT_PAGES.items() if mark in self.host] or [_COMMIT_PAGES.get(root)]
        return f"{self.url}/{pages[0]}/{commit}" if pages[0] and (self.scheme or "." in self.host) else None


def configured_remote(settings: Sequence[tuple[str, str]]) -> Remote | None:
    """Returns `origin`, else the first remote. `settings` are keys and values as `git config --list` gives them."""
    bases: dict[str, str] = {}
    addresses: dict[str, str] = {}
    for key, value in settings:
        if rule := re.fullmatch(r"url\.(.*)\.insteadof", key):
            bases.setdefault(value, rule[1])
        elif value and (named := re.fullmatch(r"remote\.(.*)\.url", key)):
            addresses.setdefault(named[1], value)
    remotes = (_rewritten(addresses[name], bases) for name in sorted(addresses, key=lambda name: name != "origin"))
    return next(filter(None, remotes), None)


def _rewritten(address: str, bases: dict[str, str]) -> Remote | None:
    """Applies the longest `insteadOf`, unless it only gives another way to the site: a folder, or SSH."""
    start = max(filter(address.startswith, bases), key=len, default="")
    written, used = Remote.parse(address), Remote.parse(bases.get(start, "") + address[len(start) :])
    if not (written and used):
        return used or written
    by_alias = "." in written.host and "." not in used.host
    same_site = written.host == used.host and f"/{written.path}".endswith(f"/{used.path}")
    return written if not used.scheme and (by_alias or same_site) else used


def settings_in(config: str) -> Iterator[tuple[str, str]]:
    """Yields the plain settings of one config file, for when git cannot be asked."""
    prefix = ""
    for line in config.removeprefix("\ufeff").splitlines():
        if section := _SECTION.match(line):
            prefix = f"{section[1].lower()}.{section[2] or ''}"
        elif setting := _SETTING.match(line):
            yield f"{prefix}.{setting[1].lower()}", setting[2] or setting[3] or ""


def remote_key(address: str) -> str:
    remote = Remote.parse(address)
    return remote.key if remote else address.strip("/").removesuffix(".git").casefold()
