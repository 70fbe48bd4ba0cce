"""Passwords that are known by their position: in addresses, command lines, SQL and calls."""

import re
from collections.abc import Iterator

from ..spans import Rule, Span, before
from .values import REACH, Value, full_end, key_like, literal, password_like, placeholder, read_value, strong
from .words import ordinary

_ARGS = r"(?:[^\n\0|;]|\\\r?\n){0,200}?"
_STRING = r"""(?:(?:F\()?\\?"[^"\n]{0,80}"\)?|b?'[^'\n]{0,80}'|[\w$.]{1,40}(?:\(\))?)\s*,\s*"""
_WORD = r"""(?:"[^"\n]{0,80}"|'[^'\n]{0,80}'|\S+)"""
_QUOTED = r"""(?=N?\\*["'])"""
_SECOND = rf"""\s?\(\s*{_STRING}(?:F\(|(?=b["']))?(?=b?\\*["'])"""
_RADIO = r"(?i:(?:esp\d*)?wifi\w{0,8}|wlan\d?|sta(?:tion|_if)?|nic|radio)"
_BY = r"(?i: (?:with \w+ )?(?:by|as) (?:password )?)"
# What starts each form, and what leads from there to the password.
_FORMS = {
    r"mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?|7za?|unrar": rf"{_ARGS} -p(?=\S)",
    r"sshpass": r" +-p *",
    r"(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)?": rf"{_ARGS} -p +",
    r"sqlcmd|bcp|osql|isql|zip|unzip|mosquitto_[ps]ub|ipmitool": rf"{_ARGS} -P *",
    r"redis-cli": rf"{_ARGS} (?:-a|AUTH|auth) +",
    r"ldap(?:search|add|modify|whoami)": rf"{_ARGS} -w +",
    r"ssh-keygen": rf"{_ARGS} -[NP] +",
    r"curl|wget|http|lftp": rf"""{_ARGS} (?:-u|-a|--user|--auth|--proxy-user)[ =]?["']?[^\s:,"']{{0,80}}[:,]""",
    r"smbclient|rpcclient": rf"""{_ARGS} -U ?["']?[^\s%]{{1,60}}%""",
    r"htpasswd": r" -\w*b\w* (?:-\w+ )*(?:\S*[./]\S* )?\S+ ",
    r"openssl": rf"{_ARGS} (?:pass:|-k )",
    r"net use": rf"{_ARGS} /user:[\S\x0b]+ (?!/)",  # in `CORP\ravi`, the view takes `\r` for an escape
    r"net user": r" \S+ (?!/)",
    r"rabbitmqctl": r" (?:add_user|change_password) \S+ ",
    r"sqlplus|expdp|impdp|jdbc:oracle:thin": r"[ :](?:-\w+ )?\w+/(?=[^\s@])",
    r"requirepass|masterauth|bindpw|rootpw|ConvertTo-SecureString": r" +(?:-String +)?(?!-)",
    r"machine": r" \S+\s+login \S+\s+password ",
    r"IDENTIFIED": _BY,
    r"(?:create|alter) user|grant": rf"{_ARGS} identified{_BY}",
    r"(?:WITH|with|LOGIN|ENCRYPTED|encrypted|SUPERUSER) (?:PASSWORD|password)": rf" {_QUOTED}",
    r"PASSWORD": rf"(?: FOR \S+ = (?:PASSWORD\()?|\(| ){_QUOTED}",
    r"mysqli?_p?connect|new mysqli": rf"\(\s*{_STRING}{_STRING}{_QUOTED}",
    r"new PDO|getConnection|ftp_login|ssh2_auth_password|ldap_bind": rf"\(\s*{_STRING}{_STRING}{_QUOTED}",
    r"login|signIn|authenticate|\w{0,16}(?:BasicAuth|DigestAuth|Credentials?)": rf"\(\s*{_STRING}{_QUOTED}",
    rf"{_RADIO}\.(?:begin|(?:autoC|c)onnect\w{{0,8}})": _SECOND,
    r"(?i:wifi_?(?:connect|join|init|begin)|(?:connect|join|init|setup)_?(?:to_?)?wifi)": _SECOND,
    r"addAP|softAP|username_pw_set|simple_bind_s|basic_?[aA]uth": _SECOND,
    r"\w{0,16}PasswordAuthentication(?:Token)?|UserPassword": _SECOND,
    r"Sequelize|FTP|PlainAuth|Blynk\.begin|\w{1,12}WithEmailAndPassword": rf"\(\s*{_STRING}{_STRING}{_QUOTED}",
    r"wpa_passphrase": rf" {_WORD} ",
    r"networksetup": rf" -setairportnetwork \w+ {_WORD} ",
    r"nmcli": rf"{_ARGS} (?:password|[\w.-]+\.psk) ",
    r"auth": rf" ?= ?[(\[]{_STRING}{_QUOTED}",
    r"password_hash|hashpw|hashSync|bcrypt\.hash|crypt|make_password": r"""\((?=b?["'])""",
    r"jwt\.(?:sign|verify|encode|decode)|createHmac": rf"\(\s*(?:{_STRING}|\{{[^{{}}\n]{{0,120}}\}},\s*){_QUOTED}",
    r"snmp-server community|r[ow]community": r" ",
    r"snmp(?:bulk)?(?:walk|get|set)": rf"{_ARGS} -c +",
    r"echo": r""" (?:-n )?(?:(?=\S+ *\| *(?:sudo -S|docker login|passwd))|["']?\w+:(?=\S+ *\| *(?:sudo )?chpasswd))""",
}
_LEADS = [re.compile(rf"(?:{start})(?:\.exe)?{lead}") for start, lead in _FORMS.items()]


def _positional(view: str, start: int, end: int) -> Iterator[Span]:
    for lead in _LEADS:
        if (found := lead.match(view, start, start + 400)) and (value := read_value(view, found.end())):
            if view.startswith(("sqlplus", "expdp", "impdp", "jdbc"), start) and "@" in value.text:
                text = value.text.rpartition("@")[0]
                value = Value(value.start, value.start + len(text), text, value.quoted)
            if literal(value.text) and (value.quoted or not ordinary(value.text)):
                yield Span(value.start, full_end(view, value), "PASSWORD", spreads=True)
            return


# The password may hold any character, `@` and `/` too, so it runs to the last `@` that a host follows.
_USERINFO = re.compile(
    r"""([^\s:/@"'\0]{0,100}):(?!\d{1,5}(?:[/?#,)]|\\?["']))([^\s"`\0]{1,300})@(?=[\w\[\x03${<(/])"""
)
_PATH_AFTER_HOST = re.compile(r"@(?:[\w-]+[.:][\w.:-]+|\x03[\x03\d:]*|localhost)[/?',]")


def _in_address(view: str, start: int, end: int) -> Iterator[Span]:
    position = view.index("//", start) + 2
    host = _PATH_AFTER_HOST.search(view, position, position + 400)
    found = _USERINFO.match(view, position, host.end() if host else position + 400)
    if found and not placeholder(found[2]) and found[2] not in {"pass", "pwd", "PASSWORD", "PASS", "x-oauth-basic"}:
        yield Span(*found.span(2), "PASSWORD", spreads=True)


_BEFORE_HOST = re.compile(r"""(?:\A|[\s"'`=(\0])[\w.-]{1,40}:([^\s"'`\0/]{3,80})\Z""")


def _in_short_address(view: str, start: int, end: int) -> Iterator[Span]:
    """As in `user:password@host`, with no scheme."""
    at = view.rindex("@", start, end)
    found = before(_BEFORE_HOST, view, at, 130)
    if not found or placeholder(found[1]) or "mailto:" in found[0]:
        return
    if view.startswith(("@tcp(", "@unix("), at) or (password_like(found[1]) and not view.startswith("@sha", at)):
        yield Span(*found.span(1), "PASSWORD", spreads=True)


def _token_in_address(view: str, start: int, end: int) -> Iterator[Span]:
    token = view[start + 3 : end - 1].partition(":")[0]
    if key_like(token[:REACH]):
        yield Span(start + 3, start + 3 + len(token), "SECRET", spreads=True)


_FETCHES = re.compile(r"\b(?:curl|wget)\b")
_TOKEN = re.compile(r"[\w.%/-]+")


def _token_as_argument(view: str, start: int, end: int) -> Iterator[Span]:
    """A one-time code in a link, or a key given to curl as the user's name."""
    token = _TOKEN.match(view, end - 16, end + REACH)
    if (
        token
        and view[start] == " "
        and view[token.end() : token.end() + 1] != ":"
        and not before(_FETCHES, view, start, 200)
    ):
        return
    if token and key_like(token[0]):
        yield Span(*token.span(), "SECRET", spreads=True)


_ARGUMENT = re.compile(r"""["']([\w-]{20,200})["']""")


def _given_to_client(view: str, start: int, end: int) -> Iterator[Span]:
    """As in `Client(account, "…")`: what looks generated there is a credential."""
    arguments = view[end : end + REACH].partition(")")[0].partition("\0")[0]
    for found in _ARGUMENT.finditer(view, end, end + len(arguments)):
        if key_like(found[1]) and re.fullmatch(r"(?:.*,)?\s*", view[end : found.start()], re.DOTALL):
            yield Span(*found.span(1), "SECRET", spreads=True)


_LATER_STRING = re.compile(r""",\s*(?:F\()?(?=b?\\?["'])""")


def _given_to_connection(view: str, start: int, end: int) -> Iterator[Span]:
    """As in `connect(host, user, "…")`, whatever the library. Only what looks like a password counts."""
    arguments = re.split(r"\)(?!\s*,)|\0", view[end : end + 240])[0]
    for comma in _LATER_STRING.finditer(view, end, end + len(arguments)):
        value = read_value(view, comma.end())
        if not value or not password_like(value.text) or re.search(r"[:/ ]|\w\.[a-z]|@.*\.", value.text):
            continue
        if strong(value.text) or re.fullmatch(r"[A-Za-z]{4,}[^A-Za-z]*\d\d\W*|[A-Za-z0-9]{10,}", value.text):
            yield Span(value.start, value.end, "PASSWORD", spreads=True)


def _in_wifi_code(view: str, start: int, end: int) -> Iterator[Span]:
    """The text of a network's QR code."""
    text = re.split(r"(?<!\\);|[\n\0]", view[end : end + 80])[0]
    if literal(text):
        yield Span(end, end + len(text), "PASSWORD", spreads=True)


def _last_field(view: str, start: int, end: int) -> Iterator[Span]:
    value = read_value(view, end)
    if value and literal(value.text):
        yield Span(value.start, value.end, "PASSWORD", spreads=True)


def _crypt_hash(view: str, start: int, end: int) -> Iterator[Span]:
    """The old kind in /etc/shadow or /etc/passwd, which has no prefix."""
    text = view[start + 2 : start + 15]
    if text not in (text.lower(), text.upper()) and re.search(
        r"(?:^|[\s\0])[a-z_][\w-]*$", view[max(0, start - 32) : start + 1]
    ):
        yield Span(start + 2, start + 15, "KEY")


_STARTS = "|".join(_FORMS)
RULES = (
    Rule(rf"\b(?:{_STARTS})(?:\.exe|[ (=]|:\w)", _positional),
    Rule(r"://[^\s:/@\x00]*:[^\s@\x00]*@", _in_address),
    Rule(r":[^\s:/\x00]{3,}@[a-z0-9]", _in_short_address),
    Rule(r"""(?:[?&](?:code|appid|ticket|invite|hmac)=| (?:-u|--user) ["']?)[\w-]{16}""", _token_as_argument),
    Rule(r"://[\w-]{16,}(?::x-oauth-basic|:)?@", _token_in_address),
    Rule(r"(?:Client|Api|API|Auth)\(", _given_to_client),
    Rule(r"(?i:connect|log_?[io]n|auth(?:enticate)?|wifi|credentials)(?:[A-Z_]\w{0,12})?\(", _given_to_connection),
    Rule(r"WIFI:(?:[STH]:[^;\n\x00]*;)*P:", _in_wifi_code),
    Rule(r"[a-z0-9*]:(?:5432|5433|6432|\*):[\w*-]+:[A-Za-z_][\w-]*:", _last_field),  # .pgpass
    Rule(r"\[[\w.-]+\.[a-z]+\](?::\w+)?[ \t]+[\w.-]+:", _last_field),  # Postfix's sasl_passwd
    Rule(r"\w:[./0-9A-Za-z]{13}:\d+:\d*:", _crypt_hash),
)
