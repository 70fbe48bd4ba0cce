"""Choices and rules that one sentence states outright."""

import re
from collections.abc import Iterator, Sequence

from ....knowledge.records import Kind
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, HEARSAY, HEDGE, is_chore, is_small_talk, without_quotations
from .finding import DOUBTFUL, EXPLICIT, LIKELY, Finding, Quote
from .phrasing import bare, claim_and_reason, reason_beside, unframed
from .wording import terms

_PICK = r"use|go with|stick (?:with|to)|stay (?:with|on)|switch|migrate|standardi[sz]e|adopt|settle on"
_SHAPE = (
    rf"{_PICK}|store|keep|move|drop|ditch|replace|host|pin|cap|limit|serve|charge|bill|require|support|default|retire|split"
    r"|cache|encrypt|allow|ban|disable|enable|rename|put|send|save|render|treat|stop (?:using|supporting)|get rid of|go back to"
)
_DECIDED = phrase(
    r"^(?:final )?(?:decision|decided|verdict|final call)(?= ?[:—–])|(?:I|we|the team)(?:'ve| have| has)? (?:finally |just |already |all )?"
    r"(?:decided|agreed (?:to|on|that)|settled on|opted|chose|chosen|picked|landed on|went with)|(?:our|my|the) decision is"
    r"|(?:we|I)(?:'re|'m|m| are| am) (?:now |definitely |just )?(?:going with|sticking (?:with|to)|staying (?:with|on)|switching|moving \S.* to"
    r"|moving to|migrating|dropping|ditching|standardi[sz]ing|adopting|(?:not )?going to (?:use|build|support)|not (?:doing|building|supporting))"
    rf"|we(?:'ll| will| shall) (?:just |now |only |not |never )*(?:{_SHAPE}|build|deploy|run|ship|write)|I(?:'ll| will) (?:just )?(?:go with|stick with)"
    rf"|we won't (?:be )?(?:{_SHAPE}|build|do|offer|ship)\w*|let'?s (?:just |not )?(?:{_PICK})|^going with|that'?s final|^\S+(?: \S+){{0,2}} it is(?=\W*$|,| for)"
)
_DIRECTS = phrase(
    rf"^(?:(?:for|in|on) [^,]{{3,40}}, )?(?:let'?s |we should |I want to |we need to )?(?:just |not |don't |do not |only )?(?:{_SHAPE})"
    r"|^let'?s (?:not )?(?:make|build|do|deploy|run|ship|set|remove|skip|leave|call|name|have|add)|^make \S.* (?:the default|optional|required|mandatory)"
    r"|^(?:deploy|run|build|write|set) \S.* (?:instead|from now on)|(?<=[,;] )(?:just )?(?:use|go with|stick with) (?!it|that|this|them)\w+"
)
_WITHDRAWS = re.compile(
    r"\b(?:scratch|scrap|forget(?: about)?|ditch|never ?mind|done with|no more|give up on) (?:the |using )?([^,.;:!?]{2,40})[,.;:!]?\s*",
    re.IGNORECASE,
)
_LASTING = phrase(
    r"^(?:hard |new |house |ground )?(?:rule|requirement|policy|constraint)s?(?=[^:]{0,20}:)|from (?:now|here) on|going forward|must (?:never|always)"
    r"|non-negotiable|under no circumstances|at all times|(?:legally|by law) required|hard requirement"
)
_MUST = phrase(
    r"^(?:never|always|don't ever|do not ever) (?!mind|seen|heard|had|been|thought|knew|used|happens?|fails?|gets?|the\b|a\b)\w+"
    r"|(?<!\bI )(?<!\byou )(?<!\bthat )(?<!\bit )(?<!\bthis )(?<!\bthere )(?<!\bsomething )"
    r"(?:must(?! (?:have|be (?:a|an|the|some\w*|why|wrong|broken|\w+ing))\b)|(?:should|can|may|shall) (?:never|always)|(?:has|have|needs?) to (?:always|work|stay|support|run|remain))"
)
_PREFERS = phrase(
    r"(?:I|we) (?:really |generally |usually |much |strongly |always )?(?:prefer|like \S.* (?:better|over|more than))|my preference"
    r"|(?:I|we) (?:always|never) (?:want|use|write)|I (?:hate|dislike|can't stand)|I'm not a fan of"
)
_CHOSE_ALONE = phrase(
    r"I(?:'ve| have)? (?:also |deliberately |intentionally )?(?:chose|chosen|picked|opted|decided|went with|gone with|settled on)"
    r"|I(?:'ve| have)? (?:used|kept|made|put|stored|set|left) \S.* (?:rather than|instead of)"
)
_ASKS = re.compile(
    r"\?\W*$|^(?:what|why|how|when|where|which|who|is|are|does|did|do (?:we|you|i)|should|shall|can|could|would|will)(?:'?s)?\b",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(r"[\w' ]{2,30}[:,] +|.{5,60}? and (?=(?:I|we)\b)", re.IGNORECASE)
# A preamble like this only changes the subject. Any other may be the subject, as in "Backups: keep 30 days".
_ASIDE = phrase(
    r"(?:un)?related|context|reminder|real work|business|back to \w+|heads up|(?:other|next|last|one|first) thing|thought|slept|thinking|talked|news"
)


def asks(text: str) -> bool:
    return bool(_ASKS.search(text))


def stated(chapter: Sequence[Sentence], foreign: set[tuple[int, int]]) -> Iterator[Finding]:
    for n, sentence in enumerate(chapter):
        if sentence.key in foreign or sentence.passage.kind != "prose" or sentence.act == "answer":
            continue
        found = _by_user(sentence) if sentence.user else _by_assistant(sentence)
        if not found:
            continue
        kind, text, confidence = found
        before, after = (
            chapter[m] if 0 <= m < len(chapter) and chapter[m].turn == sentence.turn else None for m in (n - 1, n + 1)
        )
        if (
            before
            and before.passage.line == sentence.passage.line
            and DAYDREAM.search(before.text)
            and sentence.position == 1
        ):
            confidence = DOUBTFUL
        claim, reason = claim_and_reason(sentence, text)
        quotes: list[Quote] = [(sentence, "states")]
        if not reason and (beside := reason_beside(sentence, before, after)):
            reason = beside.passage.text
            quotes.append((beside, "explains"))
        withdrawn = [
            (s, m[1].strip()) for s in (sentence, before, after) if s and s.user and (m := _WITHDRAWS.search(s.text))
        ]
        quotes += [(s, "states") for s, _ in withdrawn]
        role = "user" if sentence.user else "assistant"
        yield Finding(
            kind,
            claim,
            tuple(quotes),
            confidence,
            role,
            rationale=reason,
            replaces=tuple(name for _, name in withdrawn),
        )


def _by_user(sentence: Sentence) -> tuple[Kind, str, float] | None:
    said = without_quotations(sentence.text)
    text = bare(sentence.text)
    if (withdrawal := _WITHDRAWS.match(text)) and len(terms(text[withdrawal.end() :])) >= 1:
        text = bare(text[withdrawal.end() :])
    wording = without_quotations(text)
    preamble = _PREAMBLE.match(text)
    if preamble and not (
        _DIRECTS.match(text) or HEDGE.search(preamble[0]) or HEARSAY.search(preamble[0]) or asks(text)
    ):
        rest = bare(text[preamble.end() :])
        if _DECIDED.match(rest) or (_DIRECTS.match(rest) and preamble[0].rstrip().endswith(":")):
            text, wording = rest if _ASIDE.search(preamble[0]) else text, without_quotations(rest)
    cue = _LASTING.search(said) or _DECIDED.search(wording) or _DECIDED.search(said.lstrip("*# "))
    kind: Kind
    if _LASTING.search(said) and not _DECIDED.search(wording):
        kind, confidence = "requirement", EXPLICIT
    elif cue:
        kind, confidence = "decision", EXPLICIT
    elif cue := _PREFERS.search(wording):
        kind, confidence = "preference", LIKELY
    elif cue := _MUST.search(wording):
        kind, confidence = "requirement", LIKELY
    elif cue := _DIRECTS.search(wording):
        kind, confidence = "decision", LIKELY
    else:
        return None
    # What follows the first comma is often a reason, and may well hold a "might" or a "would".
    main = wording[: cue.end()] + re.split(r"[,;]| because | since | so ", wording[cue.end() :])[0]
    question = wording.rstrip().endswith("?") or (asks(wording) and not wording.lower().startswith("when"))
    if question or DAYDREAM.search(said) or HEDGE.search(main) or HEARSAY.search(wording[: cue.end()]):
        return None
    if (confidence < EXPLICIT or kind == "decision") and is_chore(unframed(main)):
        return None
    subject = terms(wording) - terms(cue[0] if len(cue[0].split()) <= 4 and " it is" not in cue[0] else "")
    if not subject or is_small_talk(text):
        return None
    return kind, text, confidence if len(subject) >= 2 or confidence == EXPLICIT else DOUBTFUL


def _by_assistant(sentence: Sentence) -> tuple[Kind, str, float] | None:
    if (
        sentence.act != "speech"
        or "I" not in sentence.text
        or not (cue := _CHOSE_ALONE.search(without_quotations(sentence.text)))
    ):
        return None
    text = bare(sentence.text)
    if asks(text) or HEDGE.search(sentence.text[: cue.end()]) or len(terms(text)) < 3:
        return None
    return "decision", text, LIKELY
