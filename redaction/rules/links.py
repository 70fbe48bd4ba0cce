"""Keys that are part of an address's path, as many APIs and webhooks take them."""

import re
from collections.abc import Iterator

from ...text.wordlists import word_set
from ..spans import Rule, Span, before
from .keys import ID_PREFIX
from .values import placeholder, random_looking

_ADDRESS = re.compile(r"(?:://|(?<![\w./-])(?=[\w-]+\.[\w.-]+/))([\w.:@\x03-]+)((?:/[\w.%:,{}$-]*)*)/\Z")
_API = re.compile(
    r"(?i)(?<![a-z])(?:\w*api\d?|rpc|\w*hooks?|\w*ping|ingest\w*|collect\w*|push|trigger|notify|heartbeat|feed|ws|"
    r"alerts?|integrations?|mainnet|testnet|\w*node|gateway|endpoint|v\d{1,2})(?![a-z])"
)
_SAYS_KEY = re.compile(r"(?i)(?:api[_-]?|access[_-]?)?(?:key|token)|auth|secret|\w*hooks?|\w*ping|heartbeat|push")
# What follows these is the thing's id or digest.
_THINGS = word_set("""
    commit blob tree raw compare gist ref status statuse tag sha sha1 sha256 md5 hash digest object layer manifest image
    avatar asset static file attachment upload download package artifact cache build run job task trace span request
    session conversation thread message chat user account customer order item product project org team workspace zone
    page block database document doc record post comment issue event tx transaction address container deployment id
    model dataset revision version report evaluation invoice payment ticket video repo redirect share
""")
_CODE_HOSTS = re.compile(r"github|gitlab|bitbucket|gravatar|notion\.|huggingface|docs\.|cdn|static")
_SEGMENT = re.compile(r"[\w-]+")
_HEX = re.compile(r"[0-9a-f]{20,}|[0-9A-F]{20,}")
_ID = re.compile(r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|0[0-9A-Z]{25}")  # a UUID or a ULID


def _in_path(view: str, start: int, end: int) -> Iterator[Span]:
    segment = _SEGMENT.match(view, start + 1, start + 200)
    if not segment or not re.search(r"\d", text := segment[0]) or text.isdigit() or placeholder(text):
        return
    if len(text) > 80 or view[segment.end() : segment.end() + 1] == "=":  # encoded data
        return
    is_id = bool(_ID.fullmatch(text))
    if not (is_id or _HEX.fullmatch(text) or (random_looking(text) and re.search("[g-zG-Z]", text))):
        return
    address = before(_ADDRESS, view, start + 1, 200)
    if (
        not address
        or ID_PREFIX.match(text)
        or re.match(r"\.(?!json|xml|ics)\w", view[segment.end() : segment.end() + 5])
    ):
        return
    host, path = address.groups()
    previous = path.rpartition("/")[2].lower() if path else host.rpartition(".")[0].rpartition("-")[2]
    if not _SAYS_KEY.fullmatch(previous):
        named = previous.removesuffix("s") in _THINGS or (len(text) == 24 and previous.endswith("s"))
        said = view[max(0, address.start() - 40) : address.start()].rpartition("\n")[2].rpartition("\0")[2]
        if is_id or named or _CODE_HOSTS.search(host) or not _API.search(f"{said} {host}{path}"):
            return
    yield Span(*segment.span(), "SECRET", spreads=True)


RULES = (Rule(r"/(?:[\w-]{0,12}\d[\w-]{19}|[\w-]{12,40}\d[\w-]{7})", _in_path),)
