"""The one way from raw text to text that may be kept."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..knowledge.conversation import Conversation
from ..knowledge.errors import OnrecordError
from ..knowledge.hashing import keyed
from ..knowledge.home import Home
from ..knowledge.settings.redaction import RedactionSettings
from .forgotten import Forgotten
from .view import TAG, storable

if TYPE_CHECKING:
    from .masking import Masker

RULES_VERSION = 9


class RedactionError(OnrecordError):
    """The result cannot be vouched for, so the item must be left out."""


@dataclass(frozen=True)
class Redactor:
    key: bytes = field(repr=False)
    settings: RedactionSettings = field(default_factory=RedactionSettings, repr=False)
    forgotten: Forgotten = field(default_factory=Forgotten, repr=False)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the same text could come out differently."""
        return keyed(self.key, RULES_VERSION, self.settings.model_dump_json(), self.forgotten.values, length=16)

    def check(self) -> None:
        """Stops a run at its start if the settings ask for a model or a recognizer that is not there."""
        if self.settings.names:
            from .names import require

            require(self.settings.names_model)
        for name in self.settings.recognizers:
            from .presidio import searches

            searches(name)

    def text(self, text: str) -> str:
        return self.texts([text])[0]

    def texts(self, texts: Iterable[str]) -> list[str]:
        """Redacts texts that belong together: a secret that one of them labels is removed from all."""
        repaired = [storable(text) for text in texts]
        with _failing_closed():
            masked, _ = self._masker.mask(repaired)
        return [masked[text] for text in repaired]

    def label(self, text: str) -> str:
        """For a path in a progress line or a list of skips, where a failure must not stop the run."""
        try:
            return self.text(text)
        except RedactionError:
            return "(name withheld)"

    def without_forgotten(self, text: str) -> str:
        """Masks the forgotten values and nothing else. It needs no rule or model, so nothing can block it."""
        return self._masker.without_forgotten(text) if self.forgotten.values else text

    def leaks(self, text: str) -> bool:
        """Whether the text holds something that redaction would remove, or cannot be checked."""
        try:
            return self.text(text) != storable(text)
        except RedactionError:
            return True

    def conversation(self, conversation: Conversation) -> Conversation:
        """Redacts every string in it, hashes its files and cuts its tool output. A second pass changes nothing."""
        from .conversations import redact

        with _failing_closed():
            return redact(conversation, self._masker)

    def merged(self, conversation: Conversation) -> Conversation:
        """For redacted versions that were joined: one may name a secret that is bare in a turn which it dropped."""
        tags = {tag for turn in conversation.turns for tag in TAG.findall(turn.text)}
        with _failing_closed():
            turns = [
                replace(turn, text=self._masker.with_tags(turn.text, tags)) if turn.abandoned else turn
                for turn in conversation.turns
            ]
        return self.conversation(replace(conversation, turns=tuple(turns)))

    @cached_property
    def _masker(self) -> "Masker":
        from .masking import Masker

        return Masker(self.key, self.settings, self.forgotten)

    def __reduce__(self) -> tuple[Any, ...]:
        return Redactor, (self.key, self.settings, self.forgotten)


def redactor_for(home: Home) -> Redactor:
    return Redactor(home.key, home.settings.redaction, Forgotten.load(home))


@contextmanager
def _failing_closed() -> Iterator[None]:
    """Another library's error may quote its input, so only its class is passed on."""
    try:
        yield
    except OnrecordError as error:
        raise RedactionError(str(error)) from None
    except TimeoutError:
        raise RedactionError("Redaction ran out of time, so the text was left out.") from None
    except Exception as error:
        raise RedactionError(f"Redaction failed ({type(error).__name__}), so the text was left out.") from None
