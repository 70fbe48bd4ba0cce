"""Reading the value that follows a label, and judging whether it is a secret, a placeholder or code."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...text.wordlists import word_set
from .words import TECHNICAL, ordinary, parts

REACH = 400  # a value is judged by this much of it

_QUOTE = re.compile(r"""(?:[bruN@]|SecretStr\()?(\\{0,3}(?:\"\"\"|["'`])|&quot;)|(\*\*|__)(?=[^\s*_`"'])""")
_AFTER_A_STRING = re.compile(r", |\);|\)\s| \+ |\+[a-z]+[A-Za-z]*[)+,;\s]")  # the quote closed one: `"token=" + token`
_WRAPPED = re.compile(r"""[\w+/=.<>-]*+(?:\r?\n[\w+/=.<>-]*+)++""")  # in quotes, and cut by a terminal's width
_RUN = re.compile(r"[^\s\0\x03]+")
# Where the next field starts: in a connection string, a query, JSON, a table or markup.
_NEXT_FIELD = re.compile(
    r"""[;&,](?:amp;)?[A-Za-z_][\w.-]*(?: [A-Za-z]+){0,3}=|\\*["'`](?:[,;:)\]}>]|/>|\.?(?:\s|\Z|\0))|,\\*["']|</|<br"""
)
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}

_PLACEHOLDER = re.compile(
    r"""(?x)
    \$\{.* | \$\(.* | \$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?:(?:[-.\[]|::).*)?
    | eyJ[\w-]*\.?(?:\.\.\.|\x02) | \{\{.* | \#\{.* | <%.* | \\u003c.*
    | \{[a-z_]+[.\[(].*\}[.]*
    | \{[A-Za-z_.\[\]'"()]*\}? | <[A-Za-z_ .:/'-]*>? | \[[A-Za-z_ .:-]*\]? | \([A-Za-z_ .-]*\)?
    | %\w+% | %\(\w+\)s | %[a-z]
    | [:@][a-z_]+ | [^A-Za-z0-9\x01]* | [\w-]{0,12}(?:\.\.\.|\*{3,}|[xX]{4,}|\x02{3,})[-_xX*.]* | [xX]{3}
    | (?i:(?:[a-z]{2,8}[-_]){0,2}(?:your|insert|replace|enter|put|paste)[-_ ][a-z0-9_ -]*
      | your[a-z]+ | [a-z_-]+[-_]here
      | null|none|nil|true|false|undefined|redacted|placeholder|todo|tbd|n/a|string|password|secret|token|required)
    """
)
_NAME = r"[A-Za-z_$]{1,60}\d{0,3}[A-Za-z_]{0,30}"
_CODE = re.compile(
    rf"""(?x) [&*!(\[]* (?:{_NAME}(?:[?!]?\.|::|->))* {_NAME}
    (?: [(\[] (?:[)\]"'`\\]|[\w.$]*(?:[,)\](\[]|\Z)|[a-z_]{{2,}}=) .*
      | (?:<[A-Za-z]|\{{(?:[A-Za-z]+(?::|\Z)|\}}|\Z)).* | !? )"""
)
_PLACE = re.compile(
    r"""(?x) [a-z][a-z0-9+]*://.* | arn:.* | (?:~|\.{1,2}|[A-Za-z]:|\$\w+)?[/\\][A-Z]?[a-z.][\w.-]*(?:[/\\][\w. -]*)+
    | \.{1,2}/[\w.-]+ | \.[a-z]+(?:\.[a-z]+)* | [a-z_.-]+(?:/[a-z_.{}-]+)+/? | --?[a-z][a-z-]*
    | [\w./\\-]+\.(?:py|[jt]sx?|go|rb|rs|php|java|cs|md|txt|json|ya?ml|toml|ini|conf|cfg|env|pem|key|crt|sh|sql|html|
        xml|pub|com|org|net|io|internal|local)(?::\d+)*"""
)
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+")
_OF_MESSAGES = word_set("""
    password passwords passphrase passcode phrase credentials token characters chars digits letters symbols words length
    required optional invalid incorrect must cannot should enter please provide confirm match least minimum maximum min
    max user users username authentication authenticate login field value string default encrypt encrypted decrypt
    hashed hash stored prompt forgot reset error failed missing empty used unlock protects vault manager env variable
    passwort kennwort contrasena senha wachtwoord passe sensitive protected generated
""")
# A path from a root that systems have, whatever random names follow.
_ROOTED = re.compile(
    r"(?:file://)?(?:/(?:private|var|tmp|home|Users|mnt|opt|usr|etc|run|srv|root|dev|workspaces?|app|data)/|~[/\\]|"
    r"[A-Za-z]:[/\\\x0b]|%\w+%[/\\]).*"
)
_CALL = re.compile(
    r"(?:[A-Za-z_]\w*\.)+[A-Za-z_]{3,}\w*\(.*|[a-z_]{3,}\[\w*:\w*\]|\**`?\[?[\w/.-]+\.[a-z]{1,4}:\d+\b.*"
)
_CHUNK = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNSAYABLE = re.compile(
    r"[^aeiouy]{5}|q[^ul]|[jvx][^aeiouyptchs]|[^aeiouynrdblst]{3}|[^aeiouynrtdsl]z|[^aeioubdn]j", re.IGNORECASE
)
_SHORT_HUMP = re.compile(r"[A-Z][a-z]?[A-Z]")
_HEX = re.compile(r"[0-9a-f-]+|[0-9A-F-]+")


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool


def read_value(view: str, position: int) -> Value | None:
    """What stands between quotes at `position`, or else up to the next space or field."""
    if opening := _QUOTE.match(view, position):
        start = opening.end()
        if _AFTER_A_STRING.match(view, start):
            return None
        end = _closing(view, start, opening[1] or opening[2])
        if end is not None:
            return Value(start, end, view[start:end], quoted=bool(opening[1]))
        if opening[1]:
            wrapped = _WRAPPED.match(view, start, start + 4 * REACH)
            if wrapped and opening[1] != "`" and view.startswith(opening[1], wrapped.end()):
                return Value(start, wrapped.end(), "".join(wrapped[0].split())[:REACH], quoted=True)
            position = start
    run = _RUN.match(view, position, position + REACH)
    if not run:
        return None
    field = _NEXT_FIELD.search(view, position, run.end() + 30)
    text = _trimmed(view[position : min(run.end(), field.start()) if field else run.end()])
    return Value(position, position + len(text), text, quoted=False) if text else None


def full_end(view: str, value: Value) -> int:
    """Where a value ends that may be longer than what was read to judge it."""
    if value.quoted or len(value.text) < REACH - 20:
        return value.end - 3 * (not value.quoted and len(value.text) > 8 and value.text.endswith("..."))
    run = _RUN.match(view, value.start)
    return run.end() if run else value.end


def _closing(view: str, start: int, quote: str) -> int | None:
    end = view.find(quote, start, start + REACH)
    while end > start and len(quote) == 1:
        if view[end - 1] == "\\" and view[end - 2] != "\\":
            after = end + 1
        elif view[end + 1 : end + 2] == quote != "`":  # SQL doubles a quote to escape it
            after = end + 2
        else:
            break
        if (later := view.find(quote, after, start + REACH)) < 0:
            break
        end = later
    return None if end < 0 or "\n" in view[start:end] or "\0" in view[start:end] else end


def _trimmed(text: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    if text.endswith("..."):
        return text
    while True:
        text = text.rstrip(".,;:\"'`\\|")
        if text.endswith("**") and text.strip("*"):
            text = text[:-2]
        elif text[-1:] in _CLOSERS and _CLOSERS[text[-1]] not in text:
            text = text.rstrip(text[-1])
        else:
            return text


def placeholder(text: str) -> bool:
    """Whether it stands for a value that is kept elsewhere."""
    return "\x03" in text or "${" in text or bool(_PLACEHOLDER.fullmatch(text))


def reference(text: str) -> bool:
    """Whether it names the place of a value: a path, an address or an environment variable."""
    if _ROOTED.fullmatch(text):
        return True
    return bool(_PLACE.fullmatch(text) or _VARIABLE.fullmatch(text)) and not random_looking(text)


def code(text: str) -> bool:
    """Whether it reads as an expression or a name in a program, when it has no quotes."""
    if _CALL.fullmatch(text):
        return True
    if not _CODE.fullmatch(text) or random_looking(text):
        return False
    words = parts(text)
    if any(mark in text for mark in "(["):
        return not words[-1].isdigit() or any(map(ordinary, words))
    return ("." in text or not words[-1].isdigit()) and any(map(ordinary, words))


def gibberish(word: str) -> bool:
    return len(word) >= 6 and word.isalpha() and not ordinary(word) and bool(_UNSAYABLE.search(word))


@lru_cache(maxsize=4096)
def random_looking(text: str) -> bool:
    """Whether case and digits change too often for words. Names have long runs of one kind; keys have short ones."""
    chunks = _CHUNK.findall(text)
    length = sum(map(len, chunks))
    if length < 8:
        return False
    in_words = sum(len(chunk) for chunk in chunks if _word_like(chunk, shouting=text.isupper()))
    joints = len(chunks) - len(re.findall(r"[A-Za-z0-9]+", text))
    return joints >= max(3, length / 6) and in_words < length * 0.5


def _word_like(chunk: str, shouting: bool) -> bool:
    if len(chunk) < 3 or chunk.isdigit():
        return False
    sayable = len(chunk) > 3 and (shouting or not chunk.isupper()) and (len(chunk) > 8 or not _UNSAYABLE.search(chunk))
    return ordinary(chunk) or (sayable and len(re.findall("(?i)[aeiouy]", chunk)) * 5 >= len(chunk))


@lru_cache(maxsize=4096)
def key_like(text: str, shortest: int = 16) -> bool:
    """Whether it could be a generated key: long, and random, hexadecimal or unsayable."""
    if len(text) < shortest or " " in text or placeholder(text) or reference(text) or code(text):
        return False
    hexadecimal = _HEX.fullmatch(text) and not TECHNICAL.fullmatch(text)
    mixed = text.isalnum() and len(re.findall(r"\d[A-Za-z]|[a-z][A-Z]{2}", text)) > 1
    return bool(hexadecimal) or mixed or random_looking(text) or any(len(p) >= 12 and gibberish(p) for p in parts(text))


def compound(text: str) -> bool:
    """Whether it is a name put together from words and an id, as the keys of caches, maps and buckets are."""
    pieces = re.split(r"[-_./:#|\\]+", text)
    words = sum(piece.isalpha() and _word_like(piece, shouting=False) and not random_looking(piece) for piece in pieces)
    placed = re.match(r"[a-z]{3,}(?:[A-Z][a-z]+)*:", text) or re.search(r"\.[a-z]{2,5}(?:[#:]\d+)?\Z", text)
    in_folder = re.match(r"[a-z]{3,12}/[0-9a-z_-]+(?:/|\Z)", text)
    generated = any(len(piece) >= 16 and not _HEX.fullmatch(piece) for piece in pieces)
    return bool(placed or in_folder) or (words >= 2 if "/" in text else words >= 3 and not generated)


@lru_cache(maxsize=4096)
def password_like(text: str) -> bool:
    """Whether it is no word, name or number that a sentence about passwords would hold."""
    if len(text) < 5 or placeholder(text) or reference(text) or TECHNICAL.fullmatch(text):
        return False
    if not re.search("[A-Za-z]", text) or re.search(r"^\\u00|\\u20|\\x1b|://", text):
        return False
    if re.search(r"\d", text):
        return not code(text) or not re.search(r"[(\[._]", text)
    if re.search(r"[A-Za-z][!@#$%^&*+]+[A-Za-z]|[A-Za-z][@#$%^&]", text) or random_looking(text):
        return True
    words = parts(text)
    jumbled = len(words) > 3 or (len(words) > 1 and any(map(gibberish, words)) and bool(_SHORT_HUMP.search(text)))
    return text.isalpha() and jumbled and not any(len(word) > 2 and ordinary(word) for word in words)


def strong(text: str) -> bool:
    """Whether it has what password rules ask for, and so is one wherever in the sentence it stands."""
    classes = ("[a-z]", "[A-Z]", r"\d", r"[!@#$%^&*]|[a-z]_\d{3}")
    return len(text) >= 8 and all(re.search(chars, text) for chars in classes) and not re.search(r"[(\[]", text)


def literal(text: str) -> bool:
    """Whether what is given outright as a password is one, and not a placeholder or a message to the user."""
    if not text.strip() or placeholder(text) or reference(text):
        return False
    if " " not in text or jumble(text):
        return True
    words = text.split()
    everyday = sum(ordinary(word.strip(".,:!?")) for word in words)
    if text != text.strip() or "{" in text or everyday == len(words):
        return False
    if len(words) > 7:
        return everyday * 2 < len(words) and not message(text)
    return not message(text) or (everyday * 2 < len(words) and any(map(password_like, words)))


def jumble(text: str) -> bool:
    """Whether it was drawn from all of a keyboard's characters, as some salts are."""
    signs = set(re.findall(r"[^\w\s\x01-\x03]", text))
    if len(text) < 24 or len(signs) < 6 or text.count(" ") * 8 > len(text):
        return False
    return sum(_word_like(chunk, shouting=False) for chunk in _CHUNK.findall(text)) < 3


def message(text: str) -> bool:
    """Whether several words are a prompt, a description or a complaint about a secret."""
    return text.endswith(":") or not _OF_MESSAGES.isdisjoint(re.findall(r"[a-z]+(?![\w@#])", text.lower()))
