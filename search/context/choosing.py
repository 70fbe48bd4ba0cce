"""Which notes bear on a prompt. Most prompts have none, and a ranking always has a first place, so there is a bar."""

import re
from collections.abc import Sequence
from math import log
from typing import TYPE_CHECKING

from ...models.embeddings import minilm
from ...text.wordlists import CHAT_STOP_WORDS, FRAMING, INDEX_STOP_WORDS, word_set
from .pack import Note, Pack

if TYPE_CHECKING:
    import numpy as np

_STOP = INDEX_STOP_WORDS | CHAT_STOP_WORDS | FRAMING
# The words of steering an agent, and of its reports that it has done so.
_STEERING = word_set("""
    ahead amend approve branch build change check clean commit continue diff file fine fix git go great left lgtm lint
    main merge message next nice off ok open pass perfect plan pr proceed pull push rebase remote resume revert run
    stage stash step stop successfully test thank today tree try undo unstage update working yep
""")
_WORD = re.compile(r"[^\W_]{2,40}")
_ONLY_STEERS = 0.6
_LONGEST_PROMPT, _MOST_WORDS = 1500, 40
_COMMON = 0.06  # of the notes
_MATCHES, _NEAREST, _EMBEDDED_NOW = 30, 15, 3
# A note's score is its cosine, plus so much of its BM25 score, plus so much of its weight.
_LEXICAL, _MOST_LEXICAL = 0.1, 2.5
_RULE, _MOST_RULE = 0.35, 0.75
# A prompt resembles the request that opened an earlier chat more than the rule that closed it. So a note gains a share
# of its gap to the best within so many turns, and so many notes beside the best are candidates.
_BORROWED, _TURNS, _BESIDE = 0.3, 6, 4
# The bar among few notes, and its rise for each tenfold, since chance then brings a better match.
_BAR, _FEW, _RISE = 0.46, 150, 0.11
_SHOWN, _LEADS = 0.28, 0.35  # the weight of a section that may be shown, and of one that may break the silence
_SHORT, _SHORT_PENALTY = 3, 0.05  # words; a short prompt is near to much
_FOLLOWS, _BEHIND = 0.1, 0.16  # how far a further note may be under the bar, and behind the best
# Without the model: the BM25 score that is needed, as a multiple of a unique word's.
_LEXICAL_BAR, _LEXICAL_BEHIND = 1.5, 0.7
MOST = 6


def words_of(text: str) -> list[str]:
    return [word for word in dict.fromkeys(_WORD.findall(text.lower())) if word not in _STOP]


def steering(words: Sequence[str]) -> float:
    """Returns the share of the words that are about the work's course, and not about its subject."""
    endless = (re.sub(r"(?:(.)\1(?:ed|ing)|ed|ing|s)$", lambda end: end[1] or "", word) for word in words)
    own = [not _STEERING.isdisjoint((word, bare, f"{bare}e")) for word, bare in zip(words, endless, strict=True)]
    return sum(own) / len(own) if own else 1


def embedded_text(note: Note) -> str:
    return f"{note.about} {note.text}"


def bearing_on(pack: Pack, prompt: str) -> list[Note]:
    """Returns the notes that clear the bar, best first."""
    prompt = prompt.strip()[:_LONGEST_PROMPT].encode(errors="ignore").decode()
    words = words_of(prompt)[:_MOST_WORDS]
    if steering(words) >= _ONLY_STEERS:
        return []
    size = pack.size()
    unique = log(size + 20)
    lexical = {note: score / unique for note, score in pack.matching(words, _MATCHES)}
    stored = pack.vectors() if minilm.is_here() else []
    if not stored:
        return _by_words(lexical)
    # Words that many notes have, such as those of the project's domain, bring the whole prompt near to any of them.
    telling = [word for word in words if pack.count(word) <= _COMMON * size] or words
    cosines = _cosines(pack, (prompt, " ".join(telling)), stored, [*lexical])
    near = {note: cosine + _LEXICAL * min(lexical.get(note, 0), _MOST_LEXICAL) for note, cosine in cosines.items()}
    scores = {}
    for note, own in near.items():
        beside = max(
            other for one, other in near.items() if one.chat == note.chat and abs(one.turn - note.turn) <= _TURNS
        )
        scores[note] = own + _BORROWED * (beside - own) + _RULE * (min(note.weight, _MOST_RULE) - 0.5)
    bar = _BAR + _RISE * max(log(len(stored) / _FEW, 10), 0) + _SHORT_PENALTY * max(_SHORT + 1 - len(words), 0)
    best = max((score for note, score in scores.items() if note.is_record or note.weight >= _LEADS), default=0)
    weighty = (note for note in scores if note.is_record or note.weight >= _SHOWN)
    ranked = sorted(weighty, key=scores.__getitem__, reverse=True)[:MOST]
    return [note for note in ranked if best >= bar and scores[note] >= max(bar - _FOLLOWS, best - _BEHIND)]


def _by_words(lexical: dict[Note, float]) -> list[Note]:
    scores = {note: score * (0.5 + min(note.weight, _MOST_RULE)) for note, score in lexical.items()}
    best = max(scores.values(), default=0)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST]
    return [note for note in ranked if best >= _LEXICAL_BAR and scores[note] >= _LEXICAL_BEHIND * best]


def _cosines(
    pack: Pack, wordings: tuple[str, str], stored: Sequence[tuple[str, bytes]], matched: Sequence[Note]
) -> dict[Note, float]:
    """Returns those of the nearest notes, and of the matched ones. A few that have no vector get one now."""
    rows = {key: row for row, (key, _) in enumerate(stored)}
    fresh = [note for note in matched[: 3 * _EMBEDDED_NOW] if note.key not in rows][:_EMBEDDED_NOW]
    whole, telling, *others = minilm.embed([*wordings, *map(embedded_text, fresh)])
    asked = (whole + telling) / (2 + 2 * whole @ telling) ** 0.5
    cosines = unit_rows([vector for _, vector in stored]) @ asked
    nearest = pack.notes(stored[row][0] for row in (-cosines).argsort()[:_NEAREST])
    beside = [other for note in (*nearest[:_BESIDE], *matched[:1]) for other in pack.around(note, _TURNS, _BESIDE)]
    known = {note: float(cosines[rows[note.key]]) for note in (*nearest, *matched, *beside) if note.key in rows}
    return known | {note: float(vector @ asked) for note, vector in zip(fresh, others, strict=True)}


def unit_rows(vectors: Sequence[bytes]) -> "np.ndarray":
    import numpy as np  # only now: a bare "yes" and an edit need none

    from ...models.embeddings.static import unit

    return unit(np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32))
