"""Secrets that are told in a sentence: "the password for the staging box is …"."""

import re
from collections.abc import Iterator
from itertools import repeat

from ..spans import Rule, Span, before, stands_alone
from .keys import ID_PREFIX
from .labels import PASSWORD_WORDS
from .values import Value, full_end, gibberish, key_like, literal, password_like, placeholder, read_value
from .words import TECHNICAL, ordinary, parts

_LINKS = {"is", "was", "are", "be", "to", "it's", "its", "as", "use", "try", "becomes", "remains", "reads", "with"}
_LINKS |= {"using", "hai", "ist", "est", "es", ":", "=", "-", "--", "->", "=>", ">", "/", "or", "from", "(", "|", "s"}
_FILLERS = {"now", "still", "just", "simply", "currently", "actually", "literally", "probably", "here", "this", "set"}
_COPULAS = {"is", "was", "it's", "hai", "ist", "est", "es", ":", "="}
# After these, a long string names something else.
_OTHER_THINGS = {"commit", "hash", "sha", "id", "checksum", "digest", "fingerprint", "session", "branch", "revision"}
_OTHER_THINGS |= {"uuid", "version", "request", "in", "at", "by", "since", "see", "file", "column", "name", "named"}
_PLAIN_KEY = re.compile(r"(?i)\b(?:public|primary|foreign|cache|sort|partition|idempotency|object|gpg|host|row)[ -]\Z")

_GAP = re.compile(r"[ \t]*(?:(?:\*\*|__|[`\"'\]),.;?!*])+(?=[\s\0:]|\Z)[ \t]*)?")
_NEW_LINE = re.compile(r"(?:[\s>]|```[a-z]*(?=\s)){1,24}")
_MARK = re.compile(r"[:=(|](?:\*\*(?=\s))?|[-=]*>|-{1,2}(?=\s)|-(?=\w)|/(?=\s)")
_ENDS_CLAUSE = re.compile(r"""[*_]*(?:[.,;!)]?[ \t\r]*(?:[\n\0]|\Z)|[.,;)] | (?:for|and|but|if|on|hai|-) | \()""")
_CHANGE = re.compile(r"(?i)\b(?:set|reset|chang|updat|rotat)\w* [^.\n]*\Z")
_REVERSED = re.compile(
    r"""(?<!\S)(\S{5,80}) (?:as|is|was|for) (?:(?:the|my|our|your|a|its|his|her) )?(?:[\w-]+ ){0,2}\Z"""
)
_LEADS_BACK = re.compile(r" (?:(?:as|is|was|for|#|//|<?-+) |\()[\w -]*\Z")
_TOPIC = re.compile(r"(?i) (?:polic|hash|algorithm|scheme|standard|rule|librar|requirement|strength|encod|encrypt)")
_SENTENCE = re.compile(r"(?:[^\n\0.]|\.(?! ))*\Z")
_COMPOSED = re.compile(r"""(?<![^\s"'`(])(?!\w+[@#]\d\d?\b)\w+[!@#$%^&*][\w!@#$%^&*]*(?=[\s"'`),])""")
_NOTED = re.compile(r"""(?<!\S)(\S{5,80}) +(?:\(|# |// |<-+ |-- )(?:[a-z]+ ){0,2}\Z""")


def _following(view: str, position: int) -> Iterator[tuple[Value, str, int]]:
    """The next few values in the sentence, each with the word or mark before it and its distance in words."""
    previous, distance, sentences = "", 0, 0
    for _ in range(18):
        gap = _GAP.match(view, position)
        assert gap
        position = gap.end()
        if re.search("[.?!]", gap[0]):
            if (sentences := sentences + 1) > 1:
                return
            previous = "?" if "?" in gap[0] else "."
        elif "," in gap[0] and not previous:
            previous = ","
        if view[position : position + 1] in {"\n", "\r", "\x0b"} or view.startswith("```", position):
            blank = _NEW_LINE.match(view, position)
            if not blank or previous not in {"", ":", "is", "?"}:
                return
            position, previous = blank.end(), "\n"
        if mark := _MARK.match(view, position):
            position, previous = mark.end(), mark[0].rstrip("*")
            continue
        value = read_value(view, position)
        if value is None:
            return
        if not value.quoted and (colon := re.match(r"[A-Za-z]+(?=:)", value.text)):
            value = Value(value.start, value.start + colon.end(), colon[0], quoted=False)
        yield value, previous, distance
        word = value.text.lower()
        if word not in _FILLERS or previous not in _LINKS:
            previous, distance = word, distance + 1
        position = value.end + (value.start - position if value.start > position else 0)


def _password(view: str, start: int, end: int) -> Iterator[Span]:
    if view[end : end + 1].isalnum() or view[end : end + 1] in {"_", "(", "/", "=", "@", "}"}:
        return
    cue = view[start:end].lower()
    if cue == "pwd" and view[end : end + 1] not in {" ", ":"}:  # the shell's command
        return
    certain = cue not in {"pass", "pw", "passwords"}
    if not certain and not stands_alone(view, start, end):
        return
    changed = bool(before(_CHANGE, view, start))
    topic = bool(_TOPIC.match(view, end))  # "the password policy is …" tells no password
    subject = True  # nothing but "for the staging box" has come between the label and the verb
    for value, previous, distance in _following(view, end):
        text = value.text
        if distance == 0:
            subject = text.lower() in _LINKS | {"for", "of", "on", "has", "will", "should"} or previous in _COPULAS
        told = certain and subject and (previous in _COPULAS or (previous == "to" and changed))
        linked = previous in _LINKS or previous in {"", ",", "?", "\n"}
        if not certain and previous not in _COPULAS and not re.search(r"\d", text):  # "pass `checkpointID`"
            continue
        if topic and not (_strong(text) or key_like(text)):
            continue
        if (
            (
                password_like(text)
                and " " not in text
                and (_strong(text) or (linked and (cue != "pass" or distance < 2)))
            )
            or (told and distance < 7 and _plain_password(view, value, distance))
            or (certain and not previous and literal(text) and _adjacent_password(view, value))
        ) and not _names_something(value, previous, told):
            yield Span(value.start, full_end(view, value), "PASSWORD", spreads=True)
        changed = changed or text.lower() in {"set", "changed", "reset", "updated"}
        if previous in _COPULAS and distance:
            subject = False
    if certain and (value := _preceding(view, start)) and password_like(value.text):
        yield Span(value.start, value.end, "PASSWORD", spreads=True)
    if certain:
        yield from _earlier_in_sentence(view, start)


def _earlier_in_sentence(view: str, label: int) -> Iterator[Span]:
    """As in "it rejects … though that is the right password". So far from its label, only a strong one counts."""
    for word in _COMPOSED.finditer(view, max(0, label - 100), label):
        if _strong(word[0]) and _SENTENCE.match(view, word.end(), label):
            yield Span(*word.span(), "PASSWORD", spreads=True)


def _names_something(value: Value, previous: str, told: bool) -> bool:
    """Whether it is a commit, an address, an assignment or a host, which sentences about passwords also hold."""
    text = value.text
    if told:
        return False
    if ID_PREFIX.match(text) and len(text) > 20:
        return True
    if re.search(r"^[Tt]est[_A-Z]|@[\w-]+\.\w|^\[?[\w.-]+=|^@?[a-z-]+[@/]|[\"<>{}]", text):
        return True
    return bool(previous) and bool(re.fullmatch(r"[0-9a-f-]{7,}|[a-z]+(?:[-_.:][a-z0-9]+)+|[a-z]{2,4}0\d", text))


def _strong(text: str) -> bool:
    """Whether it has what password rules ask for, and so is one wherever in the sentence it stands."""
    classes = ("[a-z]", "[A-Z]", r"\d", r"[!@#$%^&*]|[a-z]_\d{3}")
    return len(text) >= 8 and all(re.search(chars, text) for chars in classes) and not re.search(r"[(\[]", text)


def _plain_password(view: str, value: Value, distance: int) -> bool:
    text = value.text
    if not literal(text) or TECHNICAL.fullmatch(text):
        return False
    if text.isdigit():
        return len(text) >= 4 and (len(text) > 5 or bool(_ENDS_CLAUSE.match(view, value.end)))
    if value.quoted and view[value.start - 1] != "`":
        return distance > 0
    words = parts(text)
    if distance == 0 or len(text) < 4 or not re.fullmatch(r"[A-Za-z_!-]+", text):
        return False
    if text.isupper() and len(text) < 6:  # an abbreviation
        return False
    if len(words) > 2:
        return not any(map(ordinary, words[1:]))
    return gibberish(text) or (not any(map(ordinary, words)) and (value.quoted or _ends_clause(view, value)))


def _ends_clause(view: str, value: Value) -> bool:
    return bool(_ENDS_CLAUSE.match(view, value.end))


def _adjacent_password(view: str, value: Value) -> bool:
    """As in `with password "swordfish"` and `password 482913`."""
    if value.text.isdigit():
        return len(value.text) >= 5
    if value.quoted:
        return not all(map(ordinary, parts(value.text))) and view[value.start - 2] == " "
    return gibberish(value.text) and len(value.text) >= 8


def _preceding(view: str, start: int) -> Value | None:
    """As in "use … as the password", or with the label in a comment after it."""
    if not before(_LEADS_BACK, view, start, 48):
        return None
    if told := before(_REVERSED, view, start, 120):
        return read_value(view, told.start(1))
    noted = before(_NOTED, view, start, 120)
    if noted and (quoted := re.search(r"""(["'])[^"']+\1""", noted[1])):
        return read_value(view, noted.start(1) + quoted.start())
    return read_value(view, noted.start(1)) if noted and not re.search(r"[=:(]", noted[1]) else None


# Most sentences with "key" or "login" hold nothing that could be a value, and this is the quick way to see it.
_ANY_VALUE = re.compile(
    r"[^\n\0]{0,160}?(?:[:s?]\W{0,8}\n[^\0]{0,24}?)?(?:\d\d|\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]{2}|\w{12})"
)


_LONG = re.compile(r"[\w+/=.~-]{12,}")


def _key(view: str, start: int, end: int) -> Iterator[Span]:
    if view[end : end + 1].isalnum() or before(_PLAIN_KEY, view, start, 14):
        return
    if (value := _preceding(view, start)) and key_like(value.text, 20):
        yield Span(value.start, value.end, "SECRET", spreads=True)
    chosen = view[start:end].lower() == "secret" or view[max(0, start - 4) : start].lower() == "api "
    if not (
        _ANY_VALUE.match(view, end) if chosen else any(map(key_like, _LONG.findall(view, end, end + 240), repeat(12)))
    ):
        return
    for value, previous, distance in _following(view, end):
        if previous in _OTHER_THINGS and distance < 2 and previous not in {"in", "at"}:
            return
        if previous not in _LINKS and previous not in {"", "\n", "?"}:
            continue
        close = distance < 2 and previous in _COPULAS
        if re.fullmatch(r"[\w+/=.~:!@#$%^&*-]+", value.text) and (
            (key_like(value.text, 12 if close else 16) and (distance < 7 and previous not in {"from", "(", "|", "-"}))
            or (chosen and close and password_like(value.text) and len(value.text) >= 8)
        ):
            yield Span(value.start, full_end(view, value), "SECRET", spreads=True)


_PAIR = re.compile(r"([\w.@\\-]{1,60})[:/](.+)")


def _after_account(view: str, start: int, end: int) -> Iterator[Span]:
    """As in "admin / …" and "root:…", unless it is a path."""
    value = read_value(view, end)
    if not value or not re.fullmatch(r"[^/]*\d\d[^/]*|\w{12,}", value.text):
        return
    likely = _strong(value.text) if view[end - 1] == ":" else password_like(value.text)
    if likely and not _names_something(value, "/", told=False):
        yield Span(value.start, value.end, "PASSWORD", spreads=True)


def _login(view: str, start: int, end: int) -> Iterator[Span]:
    """As in "log in with admin / …" and "creds are admin:…"."""
    if not _ANY_VALUE.match(view, end):
        return
    for value, previous, distance in _following(view, end):
        if distance > 7:
            return
        if pair := _PAIR.fullmatch(value.text):
            value, previous = Value(value.start + pair.start(2), value.end, pair[2], value.quoted), "/"
        if not password_like(value.text) or " " in value.text or _names_something(value, previous, told=False):
            continue
        if _strong(value.text) or (
            previous in {"/", ":", "and", "using"}
            and distance > 0
            and re.fullmatch(r"(?=.*(?:\d\d|\W))[\w!@#$%^&*.-]{6,}|\w{12,}", value.text)
        ):
            yield Span(value.start, value.end, "PASSWORD", spreads=True)


_PIN = re.compile(
    r"""(?i)(?: (?:number|for|of|on|the|my|card|is|was|to|now))*[\s:=*`"'-]{1,6}(\d{3,8})(?![\w-]|\.\d)"""
)


_HAS_A_PIN = re.compile(r"(?i)\b(?:atm|card|upi|sim|bank|phone|door|login|my|his|her) \Z")
_CODE_FIRST = re.compile(r"(?<![\w.])((?!20\d\d )\d{4,8}) is (?:your|the|my) (?:[\w-]+ ){0,2}\Z")


def _pin(view: str, start: int, end: int) -> Iterator[Span]:
    pin = _PIN.match(view, end, end + 60)
    told = before(_HAS_A_PIN, view, start, 10) or (pin and re.search("is|was|:|=", pin[0]))
    verb = view[start:end] == "pin" and not told  # "pin to 2024"
    if pin and not verb and (len(pin[1]) > 3 or view[start] in "cC"):
        yield Span(*pin.span(1), "PIN", spreads=True)
    if first := before(_CODE_FIRST, view, start, 60):
        yield Span(*first.span(1), "PIN", spreads=True)


_ISSUED = re.compile(r"""(?: (?:is|are|was|for \w+))*[\s,:=*`"'-]{1,6}([A-Za-z0-9]{4,}(?:-[A-Za-z0-9]{4,})*)\b""")


def _issued_codes(view: str, start: int, end: int) -> Iterator[Span]:
    """Licence keys, recovery codes and authenticator seeds: groups of letters and digits, perhaps a list of them."""
    position = end
    while (found := _ISSUED.match(view, position, position + 120)) and _is_issued(found[1]):
        yield Span(*found.span(1), "SECRET", spreads=True)
        position = found.end()


def _is_issued(text: str) -> bool:
    if len(text) < 8 or placeholder(text) or (TECHNICAL.fullmatch(text) and not re.fullmatch("[0-9a-f-]+", text)):
        return False
    return not any(len(word) > 3 and ordinary(word) for word in parts(text)) and (
        text.isupper() or bool(re.search(r"\d", text))
    )


RULES = (
    Rule(r"(?:^|[ (`\n\x00])(?:admin|root|administrator|sa)(?: ?/ ?|:)", _after_account),
    Rule(rf"(?i:{PASSWORD_WORDS})s?|\b(?:[Pp]ass|[Pp]/?[Ww])\b", _password),
    Rule(r"(?i)(?:\b|api)(?:key|token|secret|bearer|pat|credential|auth string)\b", _key),
    Rule(
        r"(?i)\b(?:log(?:ged|ging)?[ -]?(?:in|on)|sign(?:ed|ing)?[ -]?in|creds|credentials|username|user/pass\w*"
        r"|wi-?fi)\b",
        _login,
    ),
    Rule(
        r"(?i)\b(?:[mt]?pin|otp|cvv|cvc|(?:verification|security|recovery|backup|2fa|one-time|access|door) code)\b",
        _pin,
    ),
    Rule(
        r"(?i)\b(?:(?:licen[cs]e|product|activation|recovery|backup) (?:key|code)|(?:2fa|mfa|totp) (?:seed|code))s?\b",
        _issued_codes,
    ),
)
