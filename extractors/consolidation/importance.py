"""How much a newcomer needs each record. It works alike for every extractor, and asks no model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

import numpy as np

from ...knowledge.conversation import COMMIT, DOCUMENT
from ...knowledge.records import Record
from ...models.embeddings.static import embed
from ..offline.accounts.grader import load

# Each sign adds to the log odds. The first two are the grader's, from the statement's words.
_WEIGHT, _CLARITY, _CONFIDENCE = 1.3, 0.5, 1.5
_SIGNS = {
    "a standing rule": 0.8,
    "in a decision record or a kept document": 1.0,
    "the user said or approved it": 0.5,
    "in the user's own words": 0.2,
    "said in a chat and carried out in a commit": 0.4,
    "repeated in other chats": 0.3,
    "fought over": 0.5,
    "has a reason": 0.3,
    "in the code": 0.3,
    "reaches several files": 0.15,
    "the assistant's own choice": -0.3,
    "changes only how things look": -0.8,
    "a report and no choice": -1.2,
    "too long to take in": -0.5,
}
_BASE = -1.4
# A record that is much like a more important one, or comes of the same work, tells a newcomer less.
_ALIKE, _REPEATS, _SIBLING = 0.55, 4.0, 0.35
_VIEWS = (".css", ".scss", ".less", ".html", ".svg", ".tsx", ".jsx", ".vue", ".svelte")
_LONG = 220  # characters
_COMPARED = 400


def with_importance(records: Sequence[Record]) -> list[Record]:
    statements = [record.statement[:400] for record in records]
    graded = load().statements(statements)
    contested = {id for r in records if r.status == "rejected" for id in r.linked("settled_by")}
    odds = [
        _BASE
        + _WEIGHT * _log_odds(weight)
        + _CLARITY * min(_log_odds(clear), 0.5)
        + _CONFIDENCE * (record.confidence - 0.5)
        + sum(_SIGNS[sign] for sign in _signs(record, record.id in contested))
        for record, weight, clear in zip(records, graded["weight"], graded["choice"], strict=True)
    ]
    first = sorted((n for n, record in enumerate(records) if record.holds), key=lambda n: (-odds[n], records[n].id))
    first = first[:_COMPARED]
    meaning, works = embed([statements[n] for n in first]), Counter[str]()
    for place, n in enumerate(first):
        work = records[n].sha or next(
            iter(records[n].landed_in), records[n].evidence[0].anchor + records[n].evidence[0].conversation_id
        )
        odds[n] -= (
            _REPEATS * float(np.max(meaning[:place] @ meaning[place] - _ALIKE, initial=0)) + _SIBLING * works[work]
        )
        works[work] += 1
    return [
        r.model_copy(update={"importance": round(1 / (1 + np.exp(-x).item()), 2)})
        for r, x in zip(records, odds, strict=True)
    ]


def _signs(record: Record, contested: bool) -> Iterator[str]:
    sources = {citation.source for citation in record.evidence}
    spoken = [citation for citation in record.evidence if citation.source not in (COMMIT, DOCUMENT)]
    paths = [span.path for span in record.code] or record.paths
    present = {
        "a standing rule": record.kind in ("requirement", "preference") and record.by == "user",
        "in a decision record or a kept document": DOCUMENT in sources,
        "the user said or approved it": spoken and record.by == "user",
        "in the user's own words": any(citation.role == "user" for citation in spoken),
        "said in a chat and carried out in a commit": spoken and (record.sha or record.landed_in),
        "repeated in other chats": len({citation.conversation_id for citation in spoken}) > 1,
        "fought over": contested or record.linked("supersedes") or record.linked("revives"),
        "has a reason": record.rationale,
        "in the code": record.in_code == "present",
        "reaches several files": len({span.path for span in record.code}) > 1,
        "the assistant's own choice": record.by == "assistant",
        "changes only how things look": 3 * sum(path.endswith(_VIEWS) for path in paths) > 2 * len(paths),
        "a report and no choice": record.kind in ("learning", "outcome", "script"),
        "too long to take in": len(record.statement) > _LONG,
    }
    return (sign for sign, found in present.items() if found)


def _log_odds(chance: float) -> float:
    return log((chance + 0.01) / (1.01 - chance))
