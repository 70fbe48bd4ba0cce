"""Requests for a model's verdict on the pairs that consolidation is unsure of."""

from collections.abc import Iterator, Sequence

from ...knowledge.hashing import digest
from ...knowledge.records import Candidate
from ..consolidation import Pair
from .exchange import Request, Sheet

_PAIRS_IN_A_REQUEST = 30
_QUOTES = 3


def pair_requests(pairs: Sequence[Pair], size: int) -> Iterator[Request]:
    pack: list[Pair] = []
    used = 0
    for pair in pairs:
        its = len(_shown(pair))
        if pack and (len(pack) == _PAIRS_IN_A_REQUEST or used + its > size):
            yield _request(pack)
            pack, used = [], 0
        pack.append(pair)
        used += its
    if pack:
        yield _request(pack)


def _request(pairs: Sequence[Pair]) -> Request:
    numbered = list(enumerate(pairs, 1))
    middle = len(pairs) // 2
    return Request(
        f"pairs-{digest([pair.key for pair in pairs], length=20)}",
        "pairs",
        "\n\n".join(f"PAIR {number}\n{_shown(pair)}" for number, pair in numbered),
        tuple(Sheet(pair.later.evidence[0].conversation_id, number, pair=pair.key) for number, pair in numbered),
        lambda: [_request(pairs[:middle]), _request(pairs[middle:])] if middle else [],
    )


def _shown(pair: Pair) -> str:
    return "\n".join([*_entry("Earlier", pair.earlier), *_entry("Later", pair.later)])


def _entry(label: str, claim: Candidate) -> list[str]:
    first = claim.evidence[0]
    what = "remark" if claim.signal else f"{claim.kind}, {claim.status}"
    rows = [f'{label} ({what}; {(first.at or "undated")[:10]}, in "{first.title[:80]}"): {claim.statement}']
    rows += [f"> {citation.role}: {citation.quote[:450]}" for citation in claim.evidence[:_QUOTES]]
    return [" ".join(row.split()) for row in rows]
