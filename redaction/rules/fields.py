"""Secrets that are assigned to a name: in settings, code, queries, headers, markup and flags."""

import re
import string
from collections.abc import Iterator

from ..spans import Rule, Span, before
from .labels import LABEL_WORDS, Sense, sense_of
from .phrases import several_words
from .prose import account_before, means_password, working_folder
from .values import (
    Value,
    code,
    compound,
    full_end,
    jumble,
    key_like,
    literal,
    password_like,
    placeholder,
    read_value,
    reference,
)
from .words import TECHNICAL, ordinary, parts

_CLOSE = r"""(?:\\*["'`]|&quot;|%22|\*\*|__|\]|\[\d*\]){0,3}"""
_LINK = (
    # `name: DB_PASSWORD` with its `value:` below, and `<add key="Password" value="…">`
    r"""[,\s]+\\*"?(?:[Vv]alue|default|content)\\*"?[ ]*[:=]|[ ]?\{\s+default +="""
    r"""|[ \t]*(?::=|=>|={1,3}|:-?|%3[AaDd])|>"""
    r"""|[ ]*\|[ ]|,[ ]*\\*["']|\(\\*["']"""
)
_FIELD = re.compile(
    rf"""(?P<tail>[\w-]*)(?P<close>{_CLOSE})(?P<link>{_LINK})"""
    # what may stand before the value: the end of bold, a type, a scheme, YAML's block mark
    r"""(?:\*\*(?=\s))?(?P<gap>[ \t]*)(?:[\w&\[\]]{3,20} = )?(?:<!\[CDATA\[|[|>]-?\r?\n[ \t]+"""
    r"""|\[(?=["'])|\(\s{0,40}(?=b?["']))?(?:\\\r?\n[ \t]*|(?<==)\r?\n[ \t]*(?=["'][^\s"']+["'](?!:)))?"""
)
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_QUALIFIER = re.compile(r"(?i)\b(?:api|access|secret|private|license|public|primary|foreign|cache|sort|pin|pass)[ .]\Z")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|digest|apikey|api-key|key|bot|ssws|oauth) +(?=\S)")
_ENDS_LINE = re.compile(r"""[ \t\r]*(?:[\n\0\x0b#;,|&)}<"'`]|\.?\Z|\.\s|\w+[:=])""")
_FALLBACK = re.compile(r"""[\w.]{1,60}(?:\[[^\]\n]{1,60}\]|\([^()\n]{1,60}\))? (?:\|\||\?\?|or|\?:) (?=["'])""")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}")


def _assigned(view: str, start: int, end: int) -> Iterator[Span]:
    field = _FIELD.match(view, start + len(view[start:end].split()[0]) if " de " in view[start:end] else start)
    if not field:
        return
    lead = view[max(0, start - 60) : start]
    first = start - len(lead) + len(lead.rstrip(_NAME_CHARACTERS))
    if view[first - 1 : first] == "%":  # the end of an escape, such as %3F
        first = min(first + 2, start)
    qualifier = before(_QUALIFIER, view, first, 10)
    name = view[qualifier.start() if qualifier else first : field.end("tail")]
    sense = sense_of(name)
    if sense is None:
        return
    link, position = field["link"].strip(), field.end()
    if link == "=" and name in {"pass", "pw"} and view[position : position + 1] in {'"', "'"}:
        sense = Sense.PASSWORD
    if link[-1] in "\"'":  # an argument: `define("DB_PASSWORD", "…")`, `setPassword("…")`
        if link[0] == "," and not field["close"]:
            return
        position = field.end("link") - len(link.lstrip("(, "))
        if not (name.isupper() or name.startswith(("set", "with"))):
            sense = _doubted(sense)
    elif link in {"|", ">"} and not (link == ">" and view[first - 1 : first] in {"<", ":"}):
        sense = _doubted(sense)
    if fallback := _FALLBACK.match(view, position):
        position = fallback.end()
    value = _after_scheme(view, position)
    if value is None:
        return
    setting = link == ">" or (link == "=" and not field["gap"] and (name.isupper() or view[first - 1 : first] == ";"))
    if _no_label(view, name, first, link, value):
        return
    in_row = link == "|"
    spaced = not value.quoted and (sense is Sense.PASSWORD or (in_row and name.lower().endswith("phrase")))
    if spaced and (phrase := several_words(view, value.start, name, assigned=True)):
        yield phrase
    elif in_row and not view[value.end : value.end + 40].lstrip("`* ").startswith("|"):
        return
    elif kind := kind_of(sense, value, view, name, setting=setting):
        yield Span(value.start, full_end(view, value), kind, spreads=True)


def _no_label(view: str, name: str, first: int, link: str, value: Value) -> bool:
    """Whether the name has another of its meanings here: a verdict, a working folder, what a text was signed with."""
    if name.lower() == "pass" and link != "=":
        return not means_password(view, first, first + len(name), value)
    if link == ":" and not value.quoted and value.text == name.lower() and view.startswith(",", value.end):
        return True  # a variable of the same name
    if link == ">" and view[first - 2 : first] == "/<":
        return True  # a placeholder in a path
    if name.lower() == "pwd" and view[first - 1 : first] != ";" and not account_before(view, first):
        named = not value.quoted and value.text.isalpha() and not value.text.islower() and not password_like(value.text)
        return named or "$PWD" in value.text or (link == ":" and working_folder(view, first, value))
    return name.lower().endswith("signature") and link == ":" and (len(value.text) > 120 or value.text[:1] == "{")


def _doubted(sense: Sense) -> Sense:
    return {Sense.PASSWORD: Sense.MAYBE_PASSWORD, Sense.SECRET: Sense.MAYBE_SECRET}.get(sense, sense)


def _after_scheme(view: str, position: int) -> Value | None:
    value = read_value(view, position)
    if value and (scheme := _SCHEME.match(view, value.start)):
        return read_value(view, scheme.end())
    return value


def kind_of(sense: Sense, value: Value, view: str, name: str = "", *, setting: bool = False) -> str | None:
    """The kind of secret that a labelled value is, if any. In a `setting` even a bare word is a value, not code."""
    text = value.text
    if sense is Sense.PIN:
        return "PIN" if text.isdigit() and 3 <= len(text) <= 8 else None
    if not literal(text):
        return None
    if sense is Sense.PASSWORD:
        return "PASSWORD" if value.quoted or _bare_password(value, view, setting) else None
    if sense is Sense.MAYBE_PASSWORD:
        return "PASSWORD" if password_like(text) else None
    if value.quoted and jumble(text) and name.endswith(("KEY", "SALT", "SECRET")):
        return "SECRET"
    if sense is Sense.SECRET:
        if _describes_itself(name, text):
            return None
        chosen = password_like(text) and len(text) >= 6 and (value.quoted or setting or not code(text))
        fills = name == "salt" and text.isalpha() and not code(text) and view[value.end : value.end + 1] in "\n\0"
        outright = (value.quoted or setting or fills) and len(text) >= 8 and not all(map(ordinary, parts(text)))
        spaced = " " in text and not re.search("(?i)secret|salt|pepper", name)
        return "SECRET" if chosen or (outright and not spaced and "(" not in text) or key_like(text, 10) else None
    if name.lower() in {"key", "keys", "sid"} and (_UUID.fullmatch(text) or compound(text)):
        return None
    return "SECRET" if key_like(text) and not (text.isdigit() and "seed" in name.lower()) else None


def _describes_itself(name: str, text: str) -> bool:
    """Whether it is a stand-in such as `expired-token`. People choose secrets and salts, but tokens are issued."""
    if name.lower() == "token" and re.fullmatch(r"[a-z]+(?:[-:][a-z<>]+)+", text) and not key_like(text):
        return True  # a word of some syntax
    if re.search("(?i)secret|salt|pepper|sign|crypt|master", name) or not re.fullmatch(r"[a-z]+(?:[-_.][a-z]+)+", text):
        return False
    return not key_like(text) and not {"token", "key", "jwt", "bearer", *parts(name)}.isdisjoint(parts(text))


def _bare_password(value: Value, view: str, setting: bool) -> bool:
    text = value.text
    if setting:
        return not (code(text) and re.search(r"[.(\[]", text))
    if text.isdigit():
        return len(text) >= 4
    if password_like(text):
        return True
    if code(text) or "://" in text or TECHNICAL.fullmatch(text) or not re.search("[A-Za-z]{3}|\\d{4}", text):
        return False
    words = parts(text)
    return len(text) > 3 and sum(map(ordinary, words)) * 2 < len(words) and bool(_ENDS_LINE.match(view, value.end))


_FLAG = re.compile(r"(--?[A-Za-z][\w-]*)[ \t]+(?!-)")


def _flagged(view: str, start: int, end: int) -> Iterator[Span]:
    if flag := _FLAG.match(view, view.index("-", start)):
        yield from _named(view, flag[1], flag.end(), setting=True)


def _named(view: str, name: str, position: int, *, setting: bool = False) -> Iterator[Span]:
    if (sense := sense_of(name)) and (value := read_value(view, position)):
        is_word = not value.quoted and ordinary(value.text)  # "the --password flag"
        if not is_word and (kind := kind_of(sense, value, view, name, setting=setting)):
            yield Span(value.start, full_end(view, value), kind, spreads=True)


_SETTER = (
    r"#define|\bsetenv|\b(?:config|configure|secrets?|env|variables?) (?:set|add|put|create)|\bgit config"
    r"|\bput-parameter|\bENV|\bSetEnv|\bsetx|\bset -[gxU]{1,3}|\bfastcgi_param"
)
_SET = re.compile(
    r"""(?: +(?:--global|--local|--name|-n|-g|--vault-name \S+))* +["']?(?P<name>[\w./:@-]{2,120})["']?"""
    r"""(?:(?: [^\n\0|;]{0,120}?)? (?:--body|--value|-b)[ =]|[ \t]+(?!-))"""
)


def _spaced_setting(view: str, start: int, end: int) -> Iterator[Span]:
    """A line of a settings file that has no signs, as in `smtp_pass …`."""
    value = read_value(view, end)
    if value and password_like(value.text) and _ENDS_LINE.match(view, value.end):
        yield Span(value.start, value.end, "PASSWORD", spreads=True)


def _set_by_name(view: str, start: int, end: int) -> Iterator[Span]:
    """A name and then its value with no sign between them, as in `config set NAME …` and `#define NAME …`."""
    if found := _SET.match(view, end):
        yield from _named(view, found["name"], found.end())


_COOKIE = re.compile(r"""([\w.-]+)=([^\s;"'\\\0\x03]+)(?:; ?)?""")
_COOKIE_ATTRIBUTES = {"path", "domain", "expires", "max-age", "samesite"}


def _cookies(view: str, start: int, end: int) -> Iterator[Span]:
    position = max(view.rfind(mark, start, end) for mark in " :\"'") + 1
    while cookie := _COOKIE.match(view, position):
        name, text = cookie.groups()
        if name.lower() not in _COOKIE_ATTRIBUTES and len(text) >= 8 and not (placeholder(text) or reference(text)):
            yield Span(*cookie.span(2), "SECRET", spreads=True)
        position = cookie.end()


RULES = (
    Rule(rf"(?i:{LABEL_WORDS})s?(?:[A-Z0-9_-][\w-]{{0,24}})?{_CLOSE}(?:{_LINK})", _assigned),
    Rule(rf"\s--?[\w-]{{0,24}}(?i:{LABEL_WORDS})[ \t]+[^\s-]", _flagged),
    Rule(_SETTER, _set_by_name),
    Rule(r"(?i)[a-z]_(?:pass|pw)[ \t]+", _spaced_setting),
    Rule(r"""(?:(?i:cookie)\\?["']?(?::| =)|--cookie|curl -b) *\\?["']?[\w.-]{1,60}=""", _cookies),
)
