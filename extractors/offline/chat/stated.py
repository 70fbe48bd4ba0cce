"""Choices and rules that one sentence states outright."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from ....knowledge.records import Kind
from ....text.terms import chat_terms
from ...entities.technologies import technologies_in
from .acts import LIKELIER_THAN_NOT, SHORT_TURN, reply_act, replying, responding, responds
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, HEDGE, is_chore, is_hearsay, is_small_talk, without_quotations
from .finding import DOUBTFUL, EXPLICIT, LIKELY, Finding, Quote, quoting
from .intents import SETTLING, SURE_INTENT, Intent
from .phrasing import bare, claim_and_reason, reason_beside, unframed

_PICK = r"use|go with|stick (?:with|to)|stay (?:with|on)|switch|migrate|standardi[sz]e|adopt|settle on"
_SHAPE = (
    rf"{_PICK}|store|keep|move|drop|ditch|replace|host|pin|cap|limit|serve|charge|bill|require|support|default|retire"
    r"|split|cache|encrypt|allow|ban|disable|enable|rename|put|send|save|render|treat|stop (?:using|supporting)"
    r"|get rid of|go back to"
)
_DECIDED = phrase(
    r"^(?:final )?(?:decision|decided|verdict|final call)(?= ?[:—–])"
    r"|(?:I|we|the team)(?:'ve| have| has)? (?:finally |just |already |all )?(?:decided|agreed (?:to|on|that)"
    r"|settled on|opted|chose|chosen|picked|landed on|went with)|(?:our|my|the) decision is"
    r"|(?:we|I)(?:'re|'m|m| are| am) (?:now |definitely |just )?(?:going with|sticking (?:with|to)"
    r"|staying (?:with|on)|switching|moving \S.* to|moving to|migrating|dropping|ditching|standardi[sz]ing|adopting"
    r"|(?:not )?going to (?:use|build|support|host|offer|store)|not (?:doing|building|supporting))"
    rf"|we(?:'ll| will| shall) (?:just |now |only |not |never )*(?:{_SHAPE}|build|deploy|run|ship|write)"
    rf"|I(?:'ll| will) (?:just )?(?:go with|stick with)|we won't (?:be )?(?:{_SHAPE}|build|do|offer|ship)\w*"
    rf"|let(?:'?s| us) (?:just |not )?(?:{_PICK})|let'?s not (?:support|build|offer|store)|^going with"
    r"|made up (?:my|our) minds?|that'?s final|^\S+(?: \S+){0,2} it is(?=\W*$|,| for)"
)
_DIRECTS = phrase(
    r"^(?:(?:for|in|on) [^,]{3,40}, )?(?:let'?s |we should |I want to |we need to )?(?:just |not |don't |do not "
    rf"|only )?(?:{_SHAPE})|^let'?s (?:not )?(?:make|build|do|deploy|run|ship|set|remove|skip|leave|call|name|have"
    r"|add)|^make \S.* (?:the default|optional|required|mandatory)"
    r"|^(?!(?:it|this|that|I|you|they)\b)(?:[\w-]+ ){1,4}will (?:now )?(?:use|be (?:hosted|stored|kept|sent))"
    r"|^(?:deploy|run|build|write|set) \S.* (?:instead|from now on)"
    r"|(?<=[,;] )(?:just )?(?:use|go with|stick with) (?!it|that|this|them)\w+"
)
_INTENDS = phrase(
    r"we(?:'ll| will|'re going to| are going to) (?!need|have|see|look|try|get|talk|be\b)\w+"
    r"|(?:we're|we are) replacing|change(?= .* to )|let'?s \w+(?=.* (?:in|with|using|as) (?-i:[A-Z]))"
)
_WITHDRAWS = re.compile(
    r"\b(?:scratch|scrap|forget(?: about)?|ditch|never ?mind|changed (?:my|our) minds? (?:about|on)|no more"
    r"|give up on) (?:the |using )?([^,.;:!?]{2,40})[,.;:!]?\s*",
    re.IGNORECASE,
)
_LASTING = phrase(
    r"^(?:hard |new |house |ground )?(?:rule|requirement|policy|constraint)s?(?=[^:]{0,20}:)|from (?:now|here) on"
    r"|going forward|must (?:never|always)|non-negotiable|under no circumstances|at all times"
    r"|(?:legally|by law) required|hard requirement"
)
_MUST = phrase(
    r"^(?:never|always|don't ever|do not ever) (?!mind|seen|heard|had|been|thought|knew|used|happens?|fails?|gets?"
    r"|the\b|a\b)\w+|(?<!\bI )(?<!\byou )(?<!\bthat )(?<!\bit )(?<!\bthis )(?<!\bthere )(?<!\bsomething"
    r" )(?:must(?! (?:have|be (?:a|an|the|some\w*|why|wrong|broken|\w+ing))\b)"
    r"|(?:should|can|may|shall) (?:never|always)|(?:has|have|needs?) to (?:always|work|stay|support|run|remain"
    r"|keep \w+ing))"
)
_PREFERS = phrase(
    r"(?:I|we) (?:really |generally |usually |much |strongly |always )?(?:prefer|like \S.* (?:better|over|more than))"
    r"|my preference|(?:I|we) (?:always|never) (?:want|use|write)|I (?:hate|dislike|can't stand)|I'm not a fan of"
)
_CHOSE_ALONE = phrase(
    r"I(?:'ve| have)? (?:also |deliberately |intentionally )?(?:chose|chosen|picked|opted|decided|went with|gone with"
    r"|settled on)|I(?:'ve| have)? (?:used|kept|made|put|stored|set|left) \S.* (?:rather than|instead of)"
)
_CHOSEN_OPTION = phrase(
    r"(?:chose|chosen|picked|went with|opted for|used) (?:an? |the )?(.{2,40}?)(?= for | as | to | rather | instead "
    r"| over |[,.]|$)"
)
_OBJECTS = phrase(
    r"^no|nope|won't (?:do|work)|instead|rather|wrong|don't|do not|not (?:ok|good|acceptable)|undo|revert"
)
# The intent model also likes plain descriptions of a project. A choice shows in the grammar too: a word of will or
# duty, of choosing, of contrast with what was not chosen, or of what stays and what changes.
_CHOOSING = phrase(
    r"will|\w+'ll|won'?t|shall|should|must|ha(?:s|ve) to|needs?|g(?:onna|otta)|going|can(?:'?t|not)|let'?s|required"
    r"|deci\w+|cho[os]s\w+|choice|pick\w*|opt(?:ed|ing)|agree\w*|settl\w+|verdict|final|official\w*|ruled?|approved"
    r"|sign(?:ed)? off|green light|lock(?:ed|ing) in|adopt\w*|wins|prefer\w*|likes?|liked|the (?:plan|call)|it is\W*$"
    r"|not|no|never|always|only|instead|rather|over|out of scope|(?:is|are|'s) out|stay\w*|remain\w*|stick\w*"
    r"|becomes?|go(?:es)? (?:to|on|in|with)|mov(?:e|es|ing)|switch\w*|replac\w+|drop\w*|retir\w+|abandon\w*"
    r"|from (?:now|here|today|next|this)|henceforth|starting|we'?re \w+ing|we are \w+ing|I'?m \w+ing"
)
_DEFINES = phrase(r"\W*(?:\S+ ){1,3}is an?(?!.*\b(?:we|our|I)\b)")
_ASKS = re.compile(
    r"\?\W*$|^(?:what|why|how|when|where|which|who|is|are|does|did|do (?:we|you|i)|should|shall|can|could|would"
    r"|will)(?:'?s)?\b",
    re.IGNORECASE,
)
_IMPERATIVE = re.compile(
    r"(?:just|only|simply|instead,?|let'?s|we'll|we will|don'?t|do not) \w+ \S"
    r"|(?!(?:it|that|this|there|all|in|on|at|for|with|of|to|and|is|was|not|what|such|like|too)\b|\w+(?:s|ed|ing)\b)"
    r"\w+ (?:the|an?|all|every\w*|each|our|it|them) \S",
    re.IGNORECASE,
)
_THEN_ASKS = re.compile(r", (?:so )?(?:how|what|where|why|which)(?:'?s| do| does| is| can| should)\b", re.IGNORECASE)
_SEALS = re.compile(r"(?i)(?:that|this|it)(?:'?s| is) (?:decided|final|the (?:decision|rule))\W*")
_PREAMBLE = re.compile(r"[\w' ]{2,30}[:,] +|.{5,60}? and (?=(?:I|we)\b)", re.IGNORECASE)
# What the intent model must give a sentence that the assistant then takes as settled.
_BACKED_INTENT = 0.35
_TAKEN_INTENT = 0.6  # and one that has no word of choosing, either
_SURE_ACT = 0.7


def asks(text: str) -> bool:
    return bool(_ASKS.search(text))


def stated(
    chapter: Sequence[Sentence], foreign: set[tuple[int, int]], intents: Mapping[tuple[int, int], Intent]
) -> Iterator[Finding]:
    answers = [list(turn) for user, turn in groupby(chapter, key=lambda sentence: sentence.user) if not user]
    noted = {turn[0].exchange for turn in answers if len(turn) <= 3 and responds(turn[:1], "notes") > _SURE_ACT}
    choices = {}
    for n, sentence in enumerate(chapter):
        if sentence.key not in foreign and sentence.passage.kind == "prose" and sentence.act != "answer":
            before, backed = _in_turn(chapter, n - 1, sentence.turn), sentence.exchange in noted
            intent = intents.get(sentence.key)
            if intent and (after := _in_turn(chapter, n + 1, sentence.turn)) and _SEALS.fullmatch(bare(after.text)):
                intent, backed = Intent(intent.kind if intent.kind in SETTLING else "decision", 1, 0), True
            if found := _by_user(sentence, before, intent, backed) if sentence.user else _by_assistant(sentence):
                choices[n] = found
    for n, found in choices.items():
        sentence = chapter[n]
        # A neighbour that makes a choice of its own, on another subject, is neither its reason nor its evidence.
        before, after = (
            None if m in choices and not _one_subject(chapter[m], sentence) else _in_turn(chapter, m, sentence.turn)
            for m in (n - 1, n + 1)
        )
        kind, text, confidence = found
        if before and sentence.position == 1 and DAYDREAM.search(before.text) and confidence < EXPLICIT:
            confidence = DOUBTFUL
        claim, reason = claim_and_reason(sentence, text)
        quotes: list[Quote] = [(sentence, "states")]
        if not reason and (beside := reason_beside(sentence, before, after)):
            reason = beside.passage.text
            quotes.append((beside, "explains"))
        near = (s for s in (sentence, before, after) if s and s.user)
        withdrawn = {s: withdrawal[1].strip() for s in near if (withdrawal := _WITHDRAWS.search(s.text))}
        quotes += quoting("states", *withdrawn)
        role = "user" if sentence.user else "assistant"
        yield Finding(kind, claim, tuple(quotes), confidence, role, rationale=reason, replaces=(*withdrawn.values(),))


def with_vetoes(findings: Sequence[Finding], chapter: Sequence[Sentence]) -> Iterator[Finding]:
    """When the user objects to what the assistant just chose, and chooses on the same subject, that replaces it."""
    objections = {s.exchange for s in chapter if s.user and s.position <= 1 and _OBJECTS.search(s.text)}
    chosen = {f.quotes[0][0].exchange + 1: f for f in findings if f.settles and f.by == "assistant"}
    for finding in findings:
        exchange = finding.quotes[0][0].exchange
        vetoed = chosen.get(exchange) if finding.settles and finding.by == "user" and exchange in objections else None
        option = vetoed and _CHOSEN_OPTION.search(vetoed.statement)
        if (
            vetoed
            and option
            and chat_terms(vetoed.statement) & chat_terms(finding.statement)
            and not chat_terms(option[1]) <= chat_terms(finding.statement)
        ):
            finding = replace(finding, replaces=(*finding.replaces, option[1]))
        yield finding


def directs(text: str) -> bool:
    """Whether it gives an order that shapes the project."""
    return bool(_DIRECTS.match(_past_preamble(text)[1]))


def is_instruction(text: str) -> bool:
    """Whether it has the form of an order, whatever its verb."""
    return bool(_IMPERATIVE.match(text)) and not (asks(text) or HEDGE.search(_main_clause(text)) or is_chore(text))


def _one_subject(neighbour: Sentence, sentence: Sentence) -> bool:
    withdrawal = _WITHDRAWS.search(neighbour.text)
    only_withdraws = withdrawal and not chat_terms(neighbour.text[withdrawal.end() :])
    return bool(only_withdraws or chat_terms(neighbour.text) & chat_terms(sentence.text))


def _in_turn(chapter: Sequence[Sentence], n: int, turn: int) -> Sentence | None:
    return chapter[n] if 0 <= n < len(chapter) and chapter[n].turn == turn else None


def _by_user(
    sentence: Sentence, before: Sentence | None, intent: Intent | None, backed: bool
) -> tuple[Kind, str, float] | None:
    """`backed`: the assistant answers with no more than an acknowledgement, as it does when told of a choice."""
    said = without_quotations(sentence.text)
    text = bare(sentence.text)
    if wondering := _THEN_ASKS.search(text):  # what comes before is background to the question
        text = re.sub(r"(?i)^(?:since|as|given(?: that)?|now that) ", "", text[: wondering.start()])
    withdrawal = _WITHDRAWS.match(text)
    if withdrawal and chat_terms(text[withdrawal.end() :]):
        text = bare(text[withdrawal.end() :])
    text, wording = _past_preamble(text)
    kind, confidence, cue = _by_phrase(said, wording)
    if backed and not cue and not (intent and intent.kind == "promise"):
        cue = _INTENDS.match(wording)
    changes_course = withdrawal or sentence.act == "rejection" or (before and _WITHDRAWS.search(before.text))
    amending = replying(said, "amends") if sentence.siblings <= SHORT_TURN and reply_act(text) != "undoes" else 0
    amends = amending > (LIKELIER_THAN_NOT if backed else _SURE_ACT)
    if not cue and not (changes_course and is_instruction(wording)):
        if withdrawal or not intent:
            return None
        chooses = not _DEFINES.match(wording) and (_CHOOSING.search(wording) or _IMPERATIVE.match(wording))
        likely = intent.kind in SETTLING and intent.chance >= (_BACKED_INTENT if backed else SURE_INTENT)
        if not (amends or (likely and (chooses or (backed and intent.chance >= _TAKEN_INTENT)))):
            return None
        kind = intent.kind if intent.kind in SETTLING else "decision"
    elif confidence < EXPLICIT and intent and intent.nothing > 0.9 and not (changes_course or amends):
        confidence = confidence if _names_a_product(text) or (backed and _INTENDS.match(wording)) else DOUBTFUL
    end = cue.end() if cue else 0
    main = wording[:end] + _main_clause(wording[end:])
    question = (
        wording.rstrip().endswith("?")
        or (confidence < EXPLICIT and wondering)
        or (not cue and wording.endswith(":"))
        or (asks(wording) and not wording.lower().startswith("when"))
    )
    if question or DAYDREAM.search(said) or HEDGE.search(main) or is_hearsay(said):
        return None
    plainly = backed and intent and intent.kind in SETTLING and intent.chance > 0.9
    if (confidence < EXPLICIT or kind == "decision") and is_chore(unframed(main)) and not plainly:
        return None
    subject = chat_terms(wording) - chat_terms(
        cue[0] if cue and len(cue[0].split()) <= 4 and " it is" not in cue[0] and kind != "requirement" else ""
    )
    if not subject or (
        is_small_talk(text)
        and not (intent and intent.nothing < (0.5 if backed else 0.1) and reply_act(said) != "chats")
    ):
        return None
    return kind, text, confidence if len(subject) >= 2 or confidence == EXPLICIT else DOUBTFUL


def _past_preamble(text: str) -> tuple[str, str]:
    """The text for the statement, and the part of it in which to look for a set phrase."""
    preamble = _PREAMBLE.match(text)
    doubted = preamble and (HEDGE.search(preamble[0]) or is_hearsay(preamble[0]) or asks(text))
    if preamble and not doubted and not _DIRECTS.match(text):
        rest = bare(text[preamble.end() :])
        if _DECIDED.match(rest) or (_DIRECTS.match(rest) and preamble[0].rstrip().endswith(":")):
            # It may be the subject, as in "Backups: keep 30 days", unless the rest names its own.
            aside = preamble[0].endswith("and ") or (_DECIDED.match(rest) and re.search(r" (?:for|as) ", rest))
            return rest if aside else text, without_quotations(rest)
    return text, without_quotations(text)


def _by_phrase(said: str, wording: str) -> tuple[Kind, float, re.Match[str] | None]:
    if cue := _DECIDED.search(wording) or _DECIDED.search(said.lstrip("*# ")):
        return "decision", EXPLICIT, cue
    if cue := _LASTING.search(said):
        picks = technologies_in(wording) and not re.search(r"(?i)\b(?:must|never|always|rule|all|every)\b", said)
        return "decision" if picks else "requirement", EXPLICIT, cue
    if cue := _PREFERS.search(wording):
        return "preference", LIKELY, cue
    if cue := _MUST.search(wording):
        return "requirement", LIKELY, cue
    return (
        "decision",
        LIKELY,
        _DIRECTS.search(wording) or (_INTENDS.match(wording) if _names_a_product(wording) else None),
    )


def _names_a_product(text: str) -> bool:
    return bool(technologies_in(text) or re.search(r" (?:with|using) [A-Z]\w+\W*$", text))


def _main_clause(text: str) -> str:
    """What follows the first comma is often a reason, and may well hold a "might" or a "would"."""
    return re.split(r"[,;]| because | since | so ", text)[0]


def _by_assistant(sentence: Sentence) -> tuple[Kind, str, float] | None:
    cue = _CHOSE_ALONE.search(without_quotations(sentence.text)) if "I" in sentence.text else None
    short = sentence.last_word and sentence.siblings <= SHORT_TURN
    if sentence.act != "speech" or not (cue or (short and responding(sentence.text, "chose") > _SURE_ACT)):
        return None
    text = bare(sentence.text)
    if (
        asks(text)
        or HEDGE.search(sentence.text[: cue.end()] if cue else _main_clause(text))
        or len(chat_terms(text)) < 3
    ):
        return None
    return "decision", text, LIKELY
