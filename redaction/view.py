"""An ASCII stand-in for a text, of the same length, so that rules need to know only one spelling of each character."""

import codecs
import re
import unicodedata

# What a view shows in place of things that ASCII lacks. Rules spell these out in their character classes.
LETTER = "\x01"  # a letter of another script
SYMBOL = "\x02"
TAGGED = "\x03"  # a character of a tag, which no rule may look into
PHONE_LABEL, ID_LABEL, CARD_LABEL = "\x04", "\x05", "\x06"  # such a word in another script
BREAK = "\x0b"  # a line break or tab written as an escape, as in JSON inside a string

TAG = re.compile(r"\[[A-Z][A-Z0-9_]{0,39}_[0-9a-f]{6}\]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LOOKALIKES = dict.fromkeys("“”„«»「」", '"') | dict.fromkeys("‘’", "'") | dict.fromkeys("│┃", "|")
_LOOKALIKES |= {"−": "-", "→": ">", "⇒": ">", "。": ".", "।": ".", "\u200b": " ", "\u2060": " "}
# Labels in other scripts, each with an English one that is no longer.
_LABELS = {
    "पासवर्ड": "passwd",
    "пароль": "passwd",
    "Пароль": "passwd",
    "パスワード": "pwd",
    "비밀번호": "pwd",
    "密码是": "pw:",
    "密码为": "pw:",
    "密码": "pw",
    "密碼": "pw",
    "आधार": "uid",
    "खाता": "acc",
    "银行账号": "acc",
    # A number may touch these, and two characters leave no room for a word and a gap.
    **dict.fromkeys(
        ("मोबाइल", "फोन", "电话", "電話", "手机", "手機", "联系方式", "携帯", "전화", "휴대폰"), PHONE_LABEL
    ),
    **dict.fromkeys(("身份证", "身份證", "身分證", "证件号"), ID_LABEL),
    **dict.fromkeys(("银行卡", "信用卡", "卡号", "卡號"), CARD_LABEL),
}
_LABEL = re.compile("|".join(_LABELS))


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = folded = _fold(chr(code))
        return folded


def _fold(char: str) -> str:
    if char in _LOOKALIKES:
        return _LOOKALIKES[char]
    category = unicodedata.category(char)
    if category == "Nd":
        return str(unicodedata.digit(char))
    if category == "Pd":
        return "-"
    if category[0] == "Z":
        return " "
    base = unicodedata.normalize("NFKD", char)[0]
    if base.isascii() and category != "No":
        return base
    return LETTER if category[0] in "LM" else SYMBOL


_FOLDING = _Folding({code: chr(code) for code in range(128)})


def _fold_run(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    start, end = error.start, error.end
    if end - start == 1:
        return _FOLDING[ord(error.object[start])], end
    run = _LABEL.sub(lambda label: _LABELS[label[0]].ljust(len(label[0])), error.object[start:end])
    return run.translate(_FOLDING), end


# As a codec's error handler, the folding costs nothing for the ASCII between the other characters.
codecs.register_error("onrecord.fold", _fold_run)


def view_of(text: str) -> str:
    view = text if text.isascii() else text.encode("ascii", "onrecord.fold").decode("ascii")
    if "\\" in view:
        for escape in ("\\n", "\\r", "\\t"):
            view = view.replace(escape, BREAK * 2)
    if "\x1b" in view:
        view = _COLOUR.sub(lambda code: " " * len(code[0]), view)
    return TAG.sub(lambda tag: TAGGED * len(tag[0]), view)


def storable(text: str) -> str:
    """The text without what UTF-8 or a database cannot hold: NULs and halves of surrogate pairs."""
    if "\0" not in text:
        try:
            text.encode()
        except UnicodeEncodeError:
            pass
        else:
            return text
    # UTF-16 that was read as bytes has a NUL after each letter. Dropping them lets the rules see the words.
    whole = text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return _UNSTORABLE.sub("\ufffd", whole)
