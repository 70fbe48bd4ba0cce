"""A repository's address, however it is spelt."""

import re
from dataclasses import dataclass

_URL = re.compile(r"(?:https?|ssh|git|git\+ssh)://(?:.*@)?(?P<host>[^/:]+)(?::\d*)?/(?P<path>.+)", re.IGNORECASE)
# `git@host:owner/name` and `host/owner/name`. A single letter before the colon is a Windows drive.
_SHORT = re.compile(r"(?:[^/@]+@)?(?P<host>[^/\\:\s]{2,}(?=:)|\w[\w-]*(?:\.[\w-]+)+)[:/](?!//)(?P<path>[^\\\s]+)")
_SECTION = re.compile(r'\s*\[\s*(?:remote\s+"([^"]*)")?', re.IGNORECASE)
_SETTING = re.compile(r'\s*url\s*=\s*"?([^"\s]+)', re.IGNORECASE)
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

    @classmethod
    def parse(cls, address: str) -> "Remote | None":
        """None for a folder on a disk, and for anything that is no address."""
        found = _URL.fullmatch(address.strip()) or _SHORT.fullmatch(address.strip())
        if not found:
            return None
        host, path = found["host"].lower(), re.split(r"[?#]", found["path"])[0].strip("/").removesuffix(".git")
        if host == "ssh.dev.azure.com":
            return cls("dev.azure.com", "/_git/".join(path.removeprefix("v3/").rsplit("/", 1)))
        # `ssh.github.com`, and `github.com-work` as people name a second account in their SSH configuration.
        host = re.sub(r"^(?:ssh|altssh|www)\.|(?<=\.com)-[\w-]+$", "", host)
        return cls(host, path) if path else None

    @property
    def name(self) -> str:
        return self.path.rsplit("/", 1)[-1]

    @property
    def key(self) -> str:
        """Equal for all spellings. It leaves out the host, which may be an SSH alias or a redaction tag."""
        return self.path.casefold()

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.path}"

    def commit_url(self, commit: str) -> str | None:
        page = next((page for mark, page in _COMMIT_PAGES.items() if mark in self.host), None)
        return f"{self.url}/{page}/{commit}" if page and "." in self.host else None


def configured_remote(config: str) -> Remote | None:
    """`origin` in the text of a repository's config file, else its first remote."""
    remotes: dict[str, Remote] = {}
    name = None
    for line in config.splitlines():
        if section := _SECTION.match(line):
            name = section[1]
        elif name and (setting := _SETTING.match(line)) and (remote := Remote.parse(setting[1])):
            remotes.setdefault(name, remote)
    return remotes.get("origin") or next(iter(remotes.values()), None)
