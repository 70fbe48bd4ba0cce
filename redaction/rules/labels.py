"""What a field's name says about its value."""

import re
from enum import Enum
from functools import lru_cache

from ...text.wordlists import word_set
from .words import parts

PASSWORD_WORDS = (
    "pass(?:word|wd|wrd|[ -]?phrase|code|wort)|pa?sword|pswd|pwd|contrasena|kennwort|senha|wachtwoord|mot de passe"
)
# Every name for which `sense_of` has an answer holds one of these.
LABEL_WORDS = (
    f"{PASSWORD_WORDS}|pass|pw|psk|secret|token|key|auth(?:orization)?|cred(?:ential)?|bearer|jwt|cookie|sess(?:ion)?id|sid|"
    "sig(?:nature)?|salt|pepper|pin|otp|cvv|cvc|pat|mnemonic|_seed|_iv"
)


class Sense(Enum):
    PASSWORD = "anything that a person might choose"
    MAYBE_PASSWORD = "only what looks like a password"
    SECRET = "anything but a word or a name"
    MAYBE_SECRET = "only what looks generated"
    PIN = "a few digits"


_PASSWORD = re.compile(rf"[a-z]*(?:{PASSWORD_WORDS})|(?:db|my|user|admin|root|ssh|store|key|smtp|require)(?:pass|pw)")
_SECRET = re.compile(
    r"[a-z]*(?:secret|token|(?<!ba)salt|pepper)|(?:api|access|secret|private|app|auth|license)key|psk|jwt|bearer"
)
_SESSION = re.compile(r"(?:php|j|asp)?sess(?:ion)?id")
_MAYBE_SECRET = {"auth", "authorization", "credential", "credentials", "creds", "cookie", "sig", "signature", "seed"}
_MAYBE_SECRET |= {"iv", "salts", "pat", "sid", "secrets", "tokens", "keys"}
_PIN = {"pin", "mpin", "tpin", "otp", "cvv", "cvc"}
_SECRET_KEYS = word_set("""
    api access secret private app auth license licence encryption signing master account shared subscription service
    role admin client consumer deploy session hmac aes ssh anon application webhook wifi nonce in wpa salt
""")
_PLAIN_KEYS = word_set("""
    public pub primary foreign cache sort partition row idempotency object s redis storage translation unique index
    hash lookup map group project issue dedup dedupe host gpg routing page next continuation cursor design cancellation
""")
# Before "pass", these make it a verdict or one round of some work.
_PASSES = word_set("""
    first second third last final next one two single multi per each all render compiler forward backward should must
    will would to not can did tests checks expect expected want is low high band overall
""")
# After the label, these make it a field about the secret: `password_file`, `tokenCount`.
_ABOUT = word_set("""
    file path dir url uri endpoint name names id ids arn ref type kind length len size min max count limit usage used
    ttl expiry expires expiration expired lifetime timeout age at date time policy rule rules regex pattern format
    field label input placeholder prompt hint error message msg text title required enabled reset changed strength
    header prefix env var source provider manager store method mode algorithm encoder hasher version scope status
    authentication validator validation visible rounds code index fingerprint budget cost rate ratio
""")


@lru_cache(maxsize=4096)
def sense_of(name: str) -> Sense | None:
    words = [word for word in parts(name.replace("mot de passe", "password")) if not word.isdigit()]
    if name in {"PWD", "OLDPWD", "PASS"}:  # a folder, or a test's verdict, more often than not
        return Sense.MAYBE_PASSWORD
    for place in reversed(range(len(words))):
        if sense := _sense(words[place], words[place - 1] if place else ""):
            rest = words[place + 1 :]
            if not rest or rest in (["value"], ["v"]):
                return sense
            if _ABOUT.intersection(rest) or sense in (Sense.PIN, Sense.MAYBE_SECRET):
                return None
            return Sense.MAYBE_SECRET if sense is Sense.SECRET else Sense.MAYBE_PASSWORD
    return None


def _sense(word: str, previous: str) -> Sense | None:
    if _PASSWORD.fullmatch(word) or word == "mnemonic" or (previous == "pass" and word in {"word", "phrase"}):
        return Sense.PASSWORD
    if word in {"pass", "pw"}:
        return None if previous in _PASSES else Sense.MAYBE_PASSWORD if previous in {"", "proxy"} else Sense.PASSWORD
    if word == "passwords":
        return Sense.MAYBE_PASSWORD
    if word == "key" or word == "token":
        if previous in _PLAIN_KEYS:
            return None
        return Sense.SECRET if word == "token" or previous in _SECRET_KEYS else Sense.MAYBE_SECRET
    if _SECRET.fullmatch(word):
        return Sense.SECRET
    if word in _PIN:
        return Sense.PIN
    return Sense.MAYBE_SECRET if word in _MAYBE_SECRET or _SESSION.fullmatch(word) else None
