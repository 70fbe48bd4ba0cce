"""Picks the sentence that says why. It is quoted as it stands, and when none is worded as a reason there is none."""

import re
from collections.abc import Sequence

from ....text.terms import Terms, topic_words
from . import LEANS_BACK, Sentence, cues, joined, labelled, plain, reason_strength, with_antecedent
from .labels import REASON_LABELS

STAKES = cues(
    r"performance|faster|slow\w*|latency|memory|load|throughput|downtime|outages?|incidents?|secur\w+"
    r"|vulnerab\w+|privacy"
    r"|personal\w*|injection|attack\w*|costs?|cheaper|expensive|money|data loss|los[et]|corrupt\w*"
    r"|duplicate (?!code)\w+"
    r"|race|(?:dead)?lock(?:s|ed|ing)?|atomic\w*|transactions?|time(?:s|d)? ?outs?|retr(?:y|ies|ied|ying)|idempoten\w+"
    r"|concurren\w+|thread-safe\w*|resilien\w+|reliabl\w+|availability|licen[sc]\w+|compliance|legal|GDPR"
    r"|risk\w*|leak\w*"
    r"|(?:un|not )?safe(?:r|ty)?|limits?|capacity|scal(?:e|ing)|disk space|crash\w*"
)
CONSTRAINT = cues(
    r"(?:doesn't|does not|don't|do not|didn't|won't|only|not|no longer) (?:currently |yet )?(?:support\w*|work|allow\w*"
    r"|accept|scale|compatible)|can't|cannot|(?:not |im)possible|no way|by default|limitations?|unsupported"
    r"|turn(?:s|ed) out"
    r"|incompatible|unmaintained|end.of.life|work.?around"
)
HOUSEKEEPING = cues(
    r"(?:no longer|not|isn't|aren't|never) (?:be(?:ing)? )?(?:needed|used|necessary|required|need|in use)|unused"
    r"|cleaner|clearer|tid(?:y|ier|ies)|readab\w+|consisten\w+|convention\w*|confusing|forg[oe]t\w*|mistake\w*|missed"
    r"|accidentally|(?:previous|next|following|later|subsequent) commits?|tests? (?:was|were|fail\w*|pass\w*)"
)
_DESCRIBES = re.compile(
    r"(?:This|The|It) (?:commit |change |PR |code )?(?:also )?(?:adds|removes|changes|updates|moves|uses"
    r"|replaces|contains)\b"
)
_SETS_THE_SCENE = re.compile(
    r"Previously|Currently|At the moment|At present|Before this|Until now|We(?:['’]re| are) seeing"
)
# Side remarks, doubts, and the price of a change, which is the opposite of its reason.
_ASIDE = cues(
    r"^\W*(?:note|NB|also|additionally|in addition|finally|for now|while|although|ideally|unfortunately)|this also"
    r"|I(?:'ve| have)? also|not sure|hopefully|I (?:think|believe|guess|don't)|I'm (?:thinking|not)|downsides?|caveats?"
    r"|drawbacks?|we lose|to lose|in (?:the )?future|follow[ -]?up|not completely|^we will not"
)


def weight_as_reason(text: str) -> int:
    """How much a sentence matters as a reason, beyond being worded as one."""
    return bool(STAKES.search(text)) + bool(CONSTRAINT.search(text)) - bool(HOUSEKEEPING.search(text))


def best_reason(subject: str, body: Sequence[Sentence], least: float = 1.0) -> Sentence | None:
    """The first paragraph is favoured, since later ones tend to explain details of the work and not the choice."""
    topic, paragraph = topic_words(subject), 0
    weights: list[float] = []
    for n, sentence in enumerate(body):
        label, rest = labelled(sentence)
        if label in REASON_LABELS and rest.text:
            return rest
        if plain(sentence.text).lower().rstrip("?:") in REASON_LABELS and n + 1 < len(body):
            return body[n + 1]
        paragraph += n > 0 and body[n - 1].gap_to(sentence).count("\n") > 1
        weights.append(_weight(sentence, topic) - bool(label) - min(paragraph, 3) - 0.2 * min(n, 5))
    if not weights or max(weights) < least:
        return None
    best = weights.index(max(weights))
    found = with_antecedent(body, best)
    goes_on = best + 1 < len(body) and LEANS_BACK.match(body[best + 1].text) and weights[best + 1] >= 1
    return (joined(found, body[best + 1]) if goes_on and found is body[best] else None) or found


def _weight(sentence: Sentence, topic: Terms) -> float:
    text = sentence.text
    if (
        sentence.kind != "prose"
        or len(text.split()) < 4
        or text.endswith("?")
        or (sentence.marker and not reason_strength(text))
    ):
        return -9
    worded = min(reason_strength(text), 4) + bool(_SETS_THE_SCENE.match(text)) + weight_as_reason(text)
    on_topic = 0.5 * min(len(topic & topic_words(text)), 2) if worded > 0 else 0
    if not reason_strength(text) and worded < 2:
        return min(worded, 0.9)
    return worded + on_topic - bool(_DESCRIBES.match(text)) - 2 * text.endswith(":") - 3 * bool(_ASIDE.search(text))
