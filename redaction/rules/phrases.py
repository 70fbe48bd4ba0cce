"""Secrets of several words: a wallet's phrase, a pass phrase, a password with a space in it."""

import re
from collections.abc import Iterator

from ...text.wordlists import word_set
from ..spans import Rule, Span, before
from .values import message, password_like, placeholder, reference, strong
from .words import STOCK, TECHNICAL, listed, ordinary

# No twelve words of English go by without one of these, and the lists that wallets draw from have none of them.
_GRAMMAR = word_set("""
    the and for with are was not but from its our your has had should would could which been were them their these
    those who why how does than here each
""")
_BETWEEN_WORDS = r"""(?:[\s,"'`|*>\\-]|\#?\d{1,2}[.):]?(?!\d)){1,24}"""
_SEED_WORD = re.compile(r"(?<![A-Za-z])(?:[A-Z]?[a-z]{2,11}|[A-Z]{3,12})(?![\w:=(/]|['.]\w)")
_NEXT_SEED_WORD = re.compile(f"({_BETWEEN_WORDS}){_SEED_WORD.pattern}")
_SEED_LENGTHS = (12, 13, 15, 18, 20, 21, 24, 25)
_GIVEN = re.compile(r"""(?i)(?:\W{0,3}[:=]| is| are)[\s"'`*]*""")
_NAMED_AFTER = re.compile(
    r"(?<![\w-])((?:[A-Za-z]{3,12},? ){11,24}[A-Za-z]{3,12})\W{1,4}(?:is|was|are|as) (?:\w+ ){1,2}\Z"
)


def _seed_phrase(view: str, start: int, end: int) -> Iterator[Span]:
    """Twelve words or more near the label, or five or more that it gives outright."""
    position, given = end, _GIVEN.match(view, end)
    while (first := _SEED_WORD.search(view, position, end + 200)) and "\0" not in view[end : first.start()]:
        ends = _seed_words(view, first)
        position = ends[-1] if ends else first.end()
        text = view[first.start() : position]
        outright = given and first.start() <= given.end() <= position and view[start:end].lower().endswith("phrase")
        short = (
            outright
            and len(ends) >= 5
            and not message(text)
            and not re.match(" [A-Za-z]", view[position : position + 2])
        )
        if (short or len(ends) >= _SEED_LENGTHS[0]) and _drawn(text):
            yield Span(given.end() if given and outright else first.start(), position, "SECRET", spreads=True)
            return
    if (earlier := before(_NAMED_AFTER, view, start, 340)) and _GRAMMAR.isdisjoint(earlier[1].lower().split()[-12:]):
        yield Span(*earlier.span(1), "SECRET", spreads=True)


def _drawn(text: str) -> bool:
    """Whether the words are from all over the language, and not a list of steps or fields."""
    words = re.findall("[A-Za-z]+", text)
    if 0 < text.count(",") < len(words) - 2 and "\n" not in text:  # a sentence's commas
        return False
    return sum(map(ordinary, words)) * 4 <= len(words) * 3 or len(set(words)) < 4


def _seed_words(view: str, first: re.Match[str]) -> list[int]:
    """Where each word ends. At a length that phrases have, a new kind of gap ends the phrase."""
    ends, gaps = [first.end()], set[str]()
    if first[0].lower() in _GRAMMAR:
        return []
    while len(ends) < 40 and (word := _NEXT_SEED_WORD.match(view, ends[-1])):
        gap = re.sub(r"[\d ]", "", word[1])
        new_gap = gap not in gaps and len(ends) in _SEED_LENGTHS and not _twelve_more(view, word)
        if new_gap or view[word.end(1) : word.end()].lower() in _GRAMMAR:
            break
        gaps.add(gap)
        ends.append(word.end())
    return ends


def _twelve_more(view: str, word: re.Match[str]) -> bool:
    """Whether the next line holds the second half of a long phrase."""
    rest = re.findall("[A-Za-z]+", re.split("[\n\0\x0b]", view[word.end(1) : word.end(1) + 200])[0])
    return len(rest) >= 3 and all(len(one) > 2 and one.islower() and one not in _GRAMMAR for one in rest[:12])


# Where a sentence goes on after the secret, or the next field starts.
_STOP = word_set("""
    a an and or but for if on in at to so as by of the then when which that because with without from until since now is
    was are it i we you please pls thanks btw lol ok okay again too though here there today yesterday tomorrow hai tha
    should will can must does did do not no anymore instead right bro works worked
    user username login email host port db database server url ssid otp pin expires valid
""")
_ASIDES = word_set("for but if so because which please pls thanks btw now user username login host port")
# How a remark about a password starts.
_REMARK = word_set("""
    not no never always still also only just now too very quite already probably in on at for to from with by under
    either both what where how whatever being going kept sent set shown known given read written taken held built made
    lost wrong same none null empty blank optional string str see ask tbd todo one plain
""")
_COMMANDS = STOCK | word_set("""
    psql node npm npx yarn pnpm bun deno python python3 pytest uv make go cargo java mvn gradle bash sh zsh docker
    kubectl helm terraform ansible rails rake bundle php restic borg gpg ssh sudo curl git flask mysqldump sqlcmd
""")
_TOKEN = re.compile(r"""[^\s\0\x03"`;,|<>(){}\[\]\\]{1,40}""")
_FIELD = re.compile(r"[\w.-]+(?:=|:\Z)|--?\w|[#/&*-]+\Z|#[A-Za-z]")
_DIGITS_AND_MORE = re.compile(r"[!@#$%^&*]*\d{2,}[!@#$%^&*?]*")
_LONGEST = 12


def _clause(view: str, position: int) -> tuple[list[re.Match[str]], bool]:
    """The words from here that single spaces join, and whether they end as a value does, not in the midst of code."""
    words: list[re.Match[str]] = []
    while len(words) < _LONGEST and (word := _TOKEN.match(view, position)):
        if _FIELD.match(word[0]):
            return words, not word[0].startswith("-") or word[0] == "-"
        closed = word[0].endswith((".", "'", "**"))
        if closed and not (word := _TOKEN.match(view, position, position + len(word[0].rstrip(".'*")))):
            break
        words.append(word)
        if closed or view[word.end() : word.end() + 1] != " ":
            return words, view[word.end() : word.end() + 1] not in set("({[>\\\x03")
        position = word.end() + 1
    return words, len(words) < _LONGEST and view[position : position + 1] not in set('{["`\x03')


def _chosen(word: str) -> bool:
    """Whether a word has the digits or signs that people add to a password."""
    return password_like(word) or bool(
        _DIGITS_AND_MORE.fullmatch(word) or re.fullmatch(r"[A-Za-z]+[@#$%!]*\d+!?", word)
    )


def _unusual(word: str) -> bool:
    """Whether talk about passwords has no use for it. An ending such as -ory says too little here."""
    return not listed(word) and not re.search("...(?:ed|ly|ing|[ai]ble|ive|tion)\\Z", word)


def _foreign(word: str) -> bool:
    """Whether it belongs to code or to talk about code."""
    if _DIGITS_AND_MORE.fullmatch(word):
        return False
    named = re.search(r"\w[._/]\w|\A[$~./]|[=:]", word) and not strong(word)
    return bool(named or TECHNICAL.fullmatch(word) or placeholder(word) or reference(word))


def _until_stop(words: list[re.Match[str]]) -> list[str]:
    texts = [word[0] for word in words]
    return texts[: next((n for n, text in enumerate(texts) if text.lower().rstrip("!?") in _STOP), len(texts))]


def several_words(view: str, position: int, label: str, *, assigned: bool) -> Span | None:
    """A password of several words without quotes. One that is `assigned` follows a colon or the like, not a verb."""
    words, ended = _clause(view, position)
    texts, is_phrase = [word[0] for word in words], "phrase" in label.lower()
    if len(texts) < 2 or (re.search(r"(?:ed|ly)\Z", texts[0]) and len(texts[0]) > 5):
        return None
    if texts[0].lower() in _REMARK and not (is_phrase and len(texts) > 3 and all(map(_unusual, texts[1:3]))):
        return None
    if not (ended and _sentence_like(texts, is_phrase, assigned)):
        texts = _until_stop(words)
        if len(texts) < 2 or not (ended or len(texts) < len(words)) or not _phrase_like(texts, is_phrase, assigned):
            return None
    if message(" ".join(texts)) or any(map(_foreign, texts)) or _COMMANDS.intersection(texts[1:]):
        return None
    return Span(position, words[len(texts) - 1].end(), "PASSWORD", spreads=True)


def _sentence_like(texts: list[str], is_phrase: bool, assigned: bool) -> bool:
    """A pass phrase may be a sentence. Where four words stand before its grammar starts, the rest is a remark."""
    lower = [text.lower() for text in texts]
    stop = next((place for place, text in enumerate(lower[:4]) if text in _STOP), None)
    if stop is None or len(texts) < 3 or any(map(password_like, texts[:stop])):
        return False
    if lower[stop] in _ASIDES and not (lower[stop] == "for" and stop > 1 and all(map(_unusual, texts[stop + 1 :]))):
        return False
    share = sum(map(_unusual, texts)) / len(texts)
    if is_phrase:
        return share >= (0.3 if assigned else 0.4) and sum(map(_unusual, texts)) > 1
    return share >= 0.5 and (assigned or len(texts) > 3) and (stop == 0 or lower[stop] not in {"on", "and", "in"})


def _phrase_like(texts: list[str], is_phrase: bool, assigned: bool) -> bool:
    if password_like(texts[0]):  # whole by itself, so `rest_of_password` decides
        return False
    unusual = sum(map(_unusual, texts))
    if _chosen(texts[-1]) and len(texts) <= 5:
        return unusual == len(texts) or not re.fullmatch(r"\d{1,3}", texts[-1])
    if len(texts) == 2:
        return _unusual(texts[1]) and min(map(len, texts)) > 2 and (unusual == 2 or is_phrase or assigned)
    return unusual >= len(texts) * (0.3 if is_phrase else 0.5 if assigned else 0.6)


_TOLD = re.compile(r"(?i)(?:pass\w*|pwd?)\b[^\n\0]{0,40}?(?:[:=]| is| was| to)\**[ \t]*\Z")


def rest_of_password(view: str, start: int, end: int) -> Iterator[Span]:
    """What follows a password that has no quotes, if it is neither the sentence going on nor a command."""
    if view[end : end + 1] != " " or not before(_TOLD, view, start, 60):
        return
    words, ended = _clause(view, end + 1)
    texts = _until_stop(words)
    if not texts or len(texts) > 4 or not (ended or len(texts) < len(words)):
        return
    if any(map(_foreign, texts)) or _COMMANDS.intersection(texts) or message(" ".join(texts)):
        return
    in_shell = view[start - 1] == "=" and not view.startswith(";", words[len(texts) - 1].end())
    plain = all(_unusual(text.rstrip("!?")) for text in texts)
    if (_chosen(texts[-1]) and not ordinary(texts[0])) or (plain and not (in_shell and texts[0].islower())):
        yield Span(start, words[len(texts) - 1].end(), "PASSWORD", spreads=True)


_SEED_LABELS = (
    r"(?:seed|recovery|backup|wallet|secret|restore|from)[ _-]?(?:phrase|words)|mnemonic|bip-?39|"
    r"(?:wallet|ledger|trezor|metamask|electrum)(?:'s)?[ _-]?(?:seed|backup|\W?[:=])|(?:12|18|24|twelve)[ -]words?|"
    r"seed(?:\W{0,3}[:=]| is )"
)
RULES = (Rule(f"(?i){_SEED_LABELS}", _seed_phrase),)
