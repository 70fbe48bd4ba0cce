"""Requests for a model's verdict on the pairs that consolidation is unsure of."""

from collections.abc import Iterator, Sequence

from ...knowledge.records import Candidate
from ..consolidation import Pair
from .tasks import PAIRS, NumberedRequest, pair_request

_PAIRS_IN_A_REQUEST = 30
_QUOTES = 3


def pair_requests(pairs: Sequence[Pair], size: int) -> Iterator[NumberedRequest]:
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


def _request(pairs: Sequence[Pair]) -> NumberedRequest:
    return pair_request(PAIRS, [(pair.key, pair.later.evidence[0].conversation_id, _shown(pair)) for pair in pairs])


def _shown(pair: Pair) -> str:
    return "\n".join([*_entry("Earlier", pair.earlier), *_entry("Later", pair.later)])


def _entry(label: str, claim: Candidate) -> list[str]:
    first = claim.evidence[0]
    what = "remark" if claim.signal else f"{claim.kind}, {claim.status}"
    rows = [f'{label} ({what}; {(first.at or "undated")[:10]}, in "{first.title[:80]}"): {claim.statement}']
    rows += [f"> {citation.role}: {citation.quote[:450]}" for citation in claim.evidence[:_QUOTES]]
    return [" ".join(row.split()) for row in rows]
