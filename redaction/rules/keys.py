"""Keys and tokens that are known by their own shape, wherever they stand."""

import re
from collections.abc import Iterator

from ..spans import Rule, Span, before, stands_alone
from .values import placeholder, random_looking

PREFIXES = (
    r"gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|cbt|soat|oas|sa|c)[-_]|xox[a-z][-.]|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|"
    r"GOCSPX-|ya29\.|1//0|npm_|pypi-|hf_|gsk_|xai-|pplx-|r8_|tvly-|nvapi-|pcsk_|lsv2_|ls__|sbp_|sb_secret_|do[opr]_v1_|"
    r"shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|SG\.|xkeysib-|rzp_(?:live|test)_|lin_api_|ntn_|secret_|figd_|dckr_pat_|"
    r"hv[sbr]\.|dp\.(?:pt|st|sa)\.|pscale_(?:tkn|pw)_|PMAK-|NRAK-|sntry[su]_|tskey-|ATATT|ATBB|AGE-SECRET-KEY-|"
    r"rubygems_|pul-|sq[upa]_|sgp_|phx_|fo1_|nfp_|rnd_|napi_|bkua_|CCIPAT_|pat-(?:na|eu)1-|sk_|AIza"
)
PREFIX = re.compile(f"{PREFIXES}|AKIA|eyJ")
_PREFIXED = re.compile(rf"(?:{PREFIXES})(.*)")
# A piece of a name such as `sk-learn-pipeline-v2` or `npm_config_userAgent`.
_WORDS = re.compile(r"(?:[A-Z]{0,15}|[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,12}){0,3})\d{0,4}")
_SHAPES = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",
    r"eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*)*[\w-]",  # a JSON Web Token
    r"(?:SK|AC|dapi|key-)[0-9a-f]{32}",
    r"[0-9a-f]{32}-us\d{1,2}",
    r"\$(?:2[abxy]\$\d\d|argon2(?:id|i|d)|apr1|[156y])\$[\w./+=,$]{20,}",  # a password's hash
    r"pbkdf2_sha\d+\$[\w./+=$]{20,}",
)


def _prefixed(view: str, start: int, end: int) -> Iterator[Span]:
    found = _PREFIXED.match(view, start, min(end, start + 200))
    if not found or not stands_alone(view, start, end) or placeholder(found[0]):
        return
    if not all(map(_WORDS.fullmatch, re.split("[-_.=]", found[1]))):
        yield Span(start, end, "KEY")


def _shaped(view: str, start: int, end: int) -> Iterator[Span]:
    if stands_alone(view, start, end):
        yield Span(start, end, "KEY")


_TAIL = re.compile(r"[\w/:-]+")
_HOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot|"
    r"hooks\.zapier\.com/hooks/catch/|webhook\.office\.com/webhookb2/"
)


def _webhook(view: str, start: int, end: int) -> Iterator[Span]:
    if (tail := _TAIL.match(view, end)) and len(tail[0]) >= 12 and re.search(r"\d", tail[0]):
        yield Span(*tail.span(), "KEY")


def _bot_token(view: str, start: int, end: int) -> Iterator[Span]:
    if random_looking(view[start:end][:200].partition(":")[2]) and re.search("[G-Z]", view[start:end]):
        yield Span(start, end, "KEY")


# A key's lines may be indented, quoted, numbered or joined by escapes, and a paste may stop before its end.
_KEY_LINE = re.compile(
    r"""(?:[\s"',+>#*\\]|\d{1,5}[\t>|:]){0,40}((?:Proc-Type|DEK-Info|Version|Comment):[^\n\x0b\0]*|[A-Za-z0-9+/=]+)"""
)
_KEY_END = re.compile(r"""(?:[\s"',+>#*\\]|\d{1,5}[\t>|:]){0,40}-{4,5} ?END [A-Z0-9 ]{1,40}-{4,5}""")


def _private_key(view: str, start: int, end: int) -> Iterator[Span]:
    position, last, short = end, end, 0
    while short < 3:
        if closing := _KEY_END.match(view, position):
            last = closing.end() if position > end else end
            break
        line = _KEY_LINE.match(view, position)
        if not line:
            break
        position = line.end()
        last, short = (position, 0) if len(line[1]) >= 16 else (last, short + 1)
    if last > end:
        yield Span(start, last, "PRIVATE_KEY")


# Ids and digests that look as random as a key.
ID_PREFIX = re.compile(
    r"(?:srvtoolu|toolu|tooluse|call|msg|msgbatch|req|resp|rs|fc|ctc|run|step|thread|asst|file|chatcmpl|cmpl|org|proj|prj|"
    r"team|user|cus|sub|price|prod|pi|ch|in|evt|acct|dpl|ses|session|trace|span|sha\d+|pk|[A-Z]{1,4}_kw)[-_DO]"
)
_DIGEST_BEFORE = re.compile(
    r"""(?ix) (?: \b[a-z]1: | base64, | sha\d*[:-] | ssh-\w+[ ] | nistp\d+[ ] |
    (?:id|ids|hash|digest|checksum|integrity|etag|nonce|cursor|fingerprint|signature|challenge|sum|
       public[ _]?key|sha\d*)
    [\\"'`*]*(?:[ ]is)?[ :=]+[\\"'`*]* )\Z"""
)
_IN_ADDRESS = re.compile(r"(?://|www\.|\w\.\Z)[^\s\"'`\0?#]*\Z")


_SUBRESOURCE = re.compile(r"sha(?:256-[\w+/]{43,45}=|512-[\w+/]{86,88}==)\Z")
_OPEN_ADDRESS = re.compile(r"""["']https?://[^\s\0?#]*(?:\?(?:[^\s\0]*[&;])?\w*id=[\w-]*)?""")


def _ends_a_digest(view: str, start: int, end: int) -> bool:
    """Whether it is the rest of a lock file's digest, which a terminal wrapped. A diff may have added a sign."""
    stretch = view[max(0, start - 110) : end]
    return "\n" in view[max(0, start - 2) : start] and bool(_SUBRESOURCE.search(re.sub(r"\s", "", stretch)))


def _in_wrapped_address(view: str, start: int) -> bool:
    """Whether an address was opened with a quote on an earlier line, and nothing but line breaks has cut it since."""
    lead = view[max(0, start - 1200) : start]
    opened = lead[max(map(lead.rfind, "\"'")) :]
    return bool(_OPEN_ADDRESS.fullmatch(opened.replace("\r", "").replace("\n", "")))


def _random(view: str, start: int, end: int) -> Iterator[Span]:
    """A long random string with nothing to say what it is. A lost id costs less than a leaked key."""
    text = view[start:end]
    if not 28 <= len(text) <= 260 or ID_PREFIX.match(text) or not random_looking(text):
        return
    if re.fullmatch("[0-9A-F-]+", text) or (text.startswith("eyJ") and view.startswith("...", end)):
        return  # hexadecimal, or a token that is cut off after its header
    if before(_DIGEST_BEFORE, view, start, 24) or before(_IN_ADDRESS, view, start, 120):
        return
    if _ends_a_digest(view, start, end) or _in_wrapped_address(view, start):
        return
    pieces = re.split("[/_-]", text)
    if sum(len(piece) for piece in pieces if re.fullmatch(r"[A-Z]?[a-z]{3,}|[0-9a-f]{4,}", piece)) * 4 > len(text):
        return
    if not re.match(r"\.[a-z]{2,4}\b", view[end : end + 6]) and len(re.findall("[A-Z]", text)) * 6 > len(text):
        yield Span(start, end, "SECRET")


_CHARS = r"[\w+/-]*"
_FLIP = r"[a-z0-9][A-Z]+[a-z]{0,2}[A-Z0-9]"
RULES = (
    Rule(rf"(?:{PREFIXES})[\w-]{{8}}[\w.=-]{{7,}}[\w=-]", _prefixed),
    Rule("|".join(_SHAPES), _shaped),
    Rule(_HOOKS, _webhook),
    Rule(r"\d{8,10}:[\w-]{34,}", _bot_token),
    Rule(r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+", _private_key),
)
LAST_RESORT = Rule(rf"{_CHARS}{_FLIP}{_CHARS}{_FLIP}{_CHARS}=?=?", _random)
