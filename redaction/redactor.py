"""Replaces private values with tags."""

import re
from dataclasses import dataclass, replace

from ..knowledge.conversation import Conversation
from ..knowledge.errors import OnrecordError
from ..knowledge.hashing import content_digest, digest, keyed
from ..knowledge.home import Home

RULES_VERSION = 0
_RULES = {
    "EMAIL": re.compile(r"\b[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}\b"),
    "PAN": re.compile(r"\b[A-Z]{5}\d{4}[A-Z]\b"),
    "PASSWORD": re.compile(r"(?<=PASSWORD=)[^\s\[$]\S*"),
}


class RedactionError(OnrecordError):
    """The result cannot be vouched for, so the item must be left out."""


@dataclass(frozen=True)
class Redactor:
    key: bytes

    @property
    def fingerprint(self) -> str:
        return digest(RULES_VERSION)

    def text(self, text: str) -> str:
        text = re.sub("[\0\ud800-\udfff]", "\ufffd", text)
        for kind, rule in _RULES.items():
            text = rule.sub(lambda hit, kind=kind: f"[{kind}_{keyed(self.key, hit[0], length=6)}]", text)
        return text

    def label(self, text: str) -> str:
        return self.text(text)

    def leaks(self, text: str) -> bool:
        return self.text(text) != text

    def conversation(self, c: Conversation) -> Conversation:
        return replace(
            c,
            title=self.text(c.title),
            turns=tuple(replace(t, text=self.text(t.text)) for t in c.turns),
            activities=tuple(
                replace(a, target=self.text(a.target), output=a.output and self.text(a.output)[:1200])
                for a in c.activities
            ),
            artefacts=tuple(
                replace(
                    a,
                    content=a.content and self.text(a.content),
                    digest=a.digest or (None if a.content is None else content_digest(self.key, a.content)),
                    earlier=a.earlier if a.digest else tuple(content_digest(self.key, text) for text in a.earlier),
                )
                for a in c.artefacts
            ),
        )


def redactor_for(home: Home) -> Redactor:
    return Redactor(home.key)
