"""Secrets that are told in a sentence: "the password for the staging box is …"."""

import re
from collections.abc import Iterator
from itertools import repeat

from ..spans import Rule, Span, before, stands_alone
from .keys import ID_PREFIX
from .labels import PASSWORD_WORDS
from .phrases import several_words
from .values import Value, code, compound, full_end, gibberish, key_like, literal, password_like, read_value, strong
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
_OWN_LABEL = re.compile(r"[A-Za-z][\w-]{1,40}(?::| =) ")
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
            if not previous and _OWN_LABEL.match(view, blank.end()):
                return
            position, previous = blank.end(), "\n"
        if mark := _MARK.match(view, position):
            position, previous = mark.end(), mark[0].rstrip("*")
            continue
        value = read_value(view, position)
        if value is None:
            return
        if not value.quoted and (colon := re.match(r"[A-Za-z]+(?=:(?!//))", value.text)):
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
    if cue == "pwd" and (view[end : end + 1] not in {" ", ":"} or view[start - 1 : start] in {"$", ".", "-"}):
        return  # the shell's command or variable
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
        if cue in {"pass", "pwd"} and not _near_enough(view, start, end, value, distance):
            continue
        below = certain and previous == "\n" and ":" in view[end : value.start] and "phrase" in cue
        beside = told and previous not in {"=", "es", "est"} and "\n" not in view[end : value.start]
        spaced = (beside or below) and distance < 7 and not topic and not value.quoted
        if spaced and (phrase := several_words(view, value.start, cue, assigned=previous in {":", "\n"})):
            yield phrase
            return
        if topic and not (strong(text) or key_like(text)):
            continue
        if (
            (password_like(text) and " " not in text and (strong(text) or linked))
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


def _near_enough(view: str, start: int, end: int, value: Value, distance: int) -> bool:
    """The short labels have other meanings, so they reach less far."""
    if view[start:end].lower() == "pass":
        return (distance < 2 or strong(value.text)) and means_password(view, start, end, value)
    if working_folder(view, start, value) and view[end] == ":":
        return False
    return distance < 2 or strong(value.text) or (distance < 6 and bool(_OF_WHAT.match(view, end)))


def working_folder(view: str, start: int, value: Value) -> bool:
    """Whether what follows "pwd:" is too slight for a password, with no account near it."""
    return (len(value.text) < 6 or value.text.count("|") > 1) and not account_before(view, start)


_OF_WHAT = re.compile(r" (?:for|of|on|will|should|has|was|is) ")
_WHOSE = re.compile(
    r"(?i)\b(?:my|your|his|her|our|their|new|old|temp|db|root|admin|wi-?fi|ssh|s?ftp|smtp|mail|vpn|sudo|sql|mysql|router)"
    r"[ *]+\Z"
)
_ACCOUNT = re.compile(r"(?i)(?:\b(?:user(?:name)?|login|uid|id|ssid|e-?mail|account|host|creds)\b|\w@\w|\x03)[^\0]*\Z")
_VERB = re.compile(
    r"(?i)(?:\b(?:tests?|specs?|checks?|cases?|suites?|builds?|files|all|both|they|ci|lint|still|now|also|to|not|and|"
    r"will|would|should|must|can|could|might|may|do|does|did|we|you|i|that|which|first|second|one|single|each|\d+)"
    r"[ *]+|n't |\t|\w-|[a-z]: +|\w +\| +)\Z"
)
_NO_LINK = re.compile(r"[\t(]|\A (?!is\b|was\b|for\b)[a-z]+")  # a column, a remark, or "pass rate"
_GIVES = re.compile(r"""\\*["'*]*(?: ?[:=]| is | - )""")


def account_before(view: str, position: int) -> bool:
    return bool(before(_ACCOUNT, view, position, 60))


def means_password(view: str, start: int, end: int, value: Value) -> bool:
    """Whether the word "pass" labels this value, and is neither a verb nor a test's verdict."""
    if re.match(r"(?i)test[_A-Z]|.*::", value.text) or "\n" in view[end : value.start].strip(":\n\r "):
        return False
    gives, chosen = bool(_GIVES.match(view, end)), strong(value.text) and not code(value.text)
    if view[max(0, start - 2) : end + 1] == "--pass:":  # a style sheet's variable
        return False
    if before(_WHOSE, view, start, 12):
        return True
    if before(_VERB, view, start, 14):
        conjoined = view[max(0, start - 4) : start] == "and " or view[start - 1] in "\t0123456789"
        return chosen or (conjoined and gives and account_before(view, start))
    if account_before(view, start):
        return chosen or (view[end : end + 1] != "\t" and value.start - end < 8 and view[value.start - 1] != "`")
    link = view[end : value.start]
    if _NO_LINK.search(link) or (view[start:end] == "PASS" and not re.fullmatch(r"[^\s/_]{7,}", value.text)):
        return chosen
    closed = _ends_clause(view, value) or view.startswith(" |", value.end)
    if gives:
        return chosen or closed or " is " in link or (value.quoted and view[value.start - 1] != "`")
    return chosen or view[start - 1 : start] == "-" or (closed and "`" not in link and "," not in link)


def _earlier_in_sentence(view: str, label: int) -> Iterator[Span]:
    """As in "it rejects … though that is the right password". So far from its label, only a strong one counts."""
    for word in _COMPOSED.finditer(view, max(0, label - 100), label):
        if strong(word[0]) and _SENTENCE.match(view, word.end(), label):
            yield Span(*word.span(), "PASSWORD", spreads=True)


def _names_something(value: Value, previous: str, told: bool) -> bool:
    """Whether it is a commit, an address, an assignment or a host, which sentences about passwords also hold."""
    text = value.text
    if re.match(r"[*`\[]*[\w/.-]+\.[a-z]{1,4}:\d", text):
        return True
    if told:
        return False
    if not strong(text) and re.search(r"\w\(|::|\w\|\w+\||[a-z]{3}\d*/[a-z]{3,}\d*/", text):
        return True
    if ID_PREFIX.match(text) and len(text) > 20:
        return True
    if re.search(r"^[Tt]est[_A-Z]|@[\w-]+\.\w|^\[?[\w.-]+=|^@?[a-z-]+[@/]|[\"<>{}]", text):
        return True
    return bool(previous) and bool(re.fullmatch(r"[0-9a-f-]{7,}|[a-z]+(?:[-_.:][a-z0-9]+)+|[a-z]{2,4}0\d", text))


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
        return sum(map(ordinary, words[1:])) <= (len(words) > 3 and "-" in text)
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
    if view[end : end + 1].isalnum() or view[end : end + 1] == "/" or before(_PLAIN_KEY, view, start, 14):
        return
    if (value := _preceding(view, start)) and key_like(value.text, 20):
        yield Span(value.start, value.end, "SECRET", spreads=True)
    chosen = (
        view[start:end].lower() in {"secret", "salt", "pepper"} or view[max(0, start - 4) : start].lower() == "api "
    )
    if not (
        _ANY_VALUE.match(view, end) if chosen else any(map(key_like, _LONG.findall(view, end, end + 240), repeat(12)))
    ):
        return
    for value, previous, distance in _following(view, end):
        if previous in _OTHER_THINGS and distance < 2 and previous not in {"in", "at"}:
            return
        if previous not in _LINKS and previous not in {"", "\n", "?"}:
            continue
        if not chosen and view[start:end].lower() == "key" and compound(value.text):
            continue
        if re.match(r"[a-z]+=\w", value.text):  # a field, which its own name decides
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
    likely = strong(value.text) if view[end - 1] == ":" else password_like(value.text)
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
        if strong(value.text) or (
            previous in {"/", ":", "and", "using"}
            and distance > 0
            and re.fullmatch(r"(?=.*(?:\d\d|\W))[\w!@#$%^&*.-]{6,}|\w{12,}", value.text)
        ):
            yield Span(value.start, value.end, "PASSWORD", spreads=True)


RULES = (
    Rule(r"(?:^|[ (`\n\x00])(?:admin|root|administrator|sa)(?: ?/ ?|:)", _after_account),
    Rule(rf"(?i:{PASSWORD_WORDS})s?|\b(?:[Pp]ass|[Pp]/?[Ww])\b", _password),
    Rule(r"(?i)(?:\b|api)(?:key|token|secret|salt|pepper|bearer|pat|credential|auth string)\b", _key),
    Rule(
        r"(?i)\b(?:log(?:ged|ging)?[ -]?(?:in|on)|sign(?:ed|ing)?[ -]?in|creds|credentials|username|user/pass\w*"
        r"|wi-?fi)\b",
        _login,
    ),
)
