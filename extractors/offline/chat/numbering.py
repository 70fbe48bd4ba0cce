"""Numbers the phrases of `wording.own_phrases` for a whole chapter at once, without spelling any of them out."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from .wording import SPEAKERS

_UNKNOWN = -1


class Numbering:
    """`phrases` must hold the plain form of each phrase that it holds with a speaker's mark, as training makes it."""

    def __init__(self, words: frozenset[str], phrases: Mapping[str, int]) -> None:
        self._phrases = phrases
        self._ids = ids = {word: id for id, word in enumerate({"^", "$", "_word", *words})}
        self._singles = np.array([phrases.get(word, _UNKNOWN) for word in ids])
        self._spoken = np.full((len(SPEAKERS), len(phrases)), _UNKNOWN)
        pairs = {len(ids) ** 2: _UNKNOWN}  # beyond every key, so that a search always lands on one
        for phrase, number in phrases.items():
            if phrase.startswith(SPEAKERS):
                self._spoken[SPEAKERS.index(phrase[:2]), phrases[phrase[2:]]] = number
            elif (parts := phrase.partition(" "))[0] in ids and parts[2] in ids:
                pairs[ids[parts[0]] * len(ids) + ids[parts[2]]] = number
        keys = np.array(list(pairs))
        self._keys, self._pairs = np.sort(keys), np.array(list(pairs.values()))[np.argsort(keys)]

    def __call__(self, users: Sequence[bool], words: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Returns the sentences' numbers one after another, each sentence's in order, and how many each has."""
        ids = np.array(list(map(self._ids.__getitem__, chain.from_iterable(("^", *own, "$") for own in words))))
        sentences = np.arange(len(words))
        owners = np.repeat(sentences, [len(own) + 2 for own in words])
        keys = ids[:-1] * len(self._ids) + ids[1:]  # "$ ^", between two sentences, is no phrase
        places = np.searchsorted(self._keys, keys)
        pairs = np.where(self._keys[places] == keys, self._pairs[places], _UNKNOWN)
        openings = [self._phrases.get("^ " + " ".join(own[:2]), _UNKNOWN) for own in words]
        plain = np.concatenate([self._singles[ids], pairs, openings])
        owners = np.concatenate([owners, owners[:-1], sentences])[plain != _UNKNOWN]
        plain = plain[plain != _UNKNOWN]
        numbers = np.stack([plain, self._spoken[np.array(users, np.intp)[owners], plain]])
        found = np.sort((owners * len(self._phrases) + numbers)[numbers != _UNKNOWN])
        owners, numbers = np.divmod(found[np.diff(found, prepend=-1) > 0], len(self._phrases))
        return numbers, np.bincount(owners, minlength=len(words))
