"""Open questions, promises, blockers and facts: kinds that a sentence's wording gives away."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ....knowledge.records import Kind
from ....text.dates import SHORT_MONTHS, WEEKDAYS
from ....text.terms import chat_terms
from ....text.wordlists import NUMBERS
from ...entities import entities_in
from .acts import LIKELIER_THAN_NOT, SHORT_TURN, replying
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, HEDGE, is_chore, is_hearsay, is_small_talk, without_quotations
from .finding import DOUBTFUL, EXPLICIT, LIKELY, Finding, Quote, quoting
from .intents import SETTLING, SURE_INTENT, Intent
from .offers import offer_in
from .phrasing import bare, standing, unframed
from .stated import asks, directs, is_instruction

_OPEN = phrase(
    r"open question|undecided|(?:still |yet |remains? )(?:unresolved|to be decided)|tbd"
    r"|(?:haven't|have not|not yet|can'?t|cannot) (?:yet )?(?:decided?|settled?|worked out|figured out)"
    r"|(?:still )?(?:need|have|got) to (?:(?:decide|settle) (?:if|how|what|who|where|when|on)"
    r"|(?:decide|settle|work out|figure out) (?:whether|which))|(?:not sure|don'?t know) yet"
    r"|still (?:not sure|don'?t know|unsure|torn)|up in the air|torn between"
)
_LEFT_OPEN = phrase(
    r"(?:is|remains?|are) (?:still )?(?:an )?open (?:question|design)|out of scope (?:for|here)|not yet decided"
    r"|^\W*open questions?(?=\W{0,3}:.{20})"
)
# An agent that says this has often done the thing two turns later, so it is only put up for review.
_FOR_LATER = phrase(
    r"(?:as|for|in|to) a (?:separate |future |later )?follow-?up|still open|deferred"
    r"|needs? (?:a|your) (?:decision|call)|(?:a|for) (?:separate|future|later) (?:pr|change|refactor|issue|ticket)"
)
_WHEN = (
    rf"(?:by|before|on|this|next|until) (?:the )?(?:{'|'.join(WEEKDAYS)}|week(?:end)?|month"
    r"|sprint|quarter|eod|end of \w+|release|launch|evening|afternoon|morning|session|\d+(?:st|nd|rd|th|[ap]m)"
    rf"|(?:{'|'.join(SHORT_MONTHS)})\w* \d+)|tomorrow|tonight|later(?: today)?"
    r"|after (?:the )?(?:release|launch|lunch)|in (?:a follow-?up|the morning|a separate pr)"
)
_PROMISE = phrase(
    r"(?:I|we)(?:'ll| will|'m going to| am going to| promise to)(?! not| be\b| need| see| know| have to| probably"
    rf"| think| try) \w+ .*(?:{_WHEN})|(?:{_WHEN}),? I(?:'ll| will) \w+|I promised? (?:\w+ )?to|I owe \w+"
)
_BLOCKED = phrase(
    r"(?:we|I)(?:'re|'m| are| am) (?:still |completely )?(?:blocked|stuck (?:waiting|.* until))"
    r"|(?:is|are) (?:still )?blocked(?= on\b| until\b|[,:;])|^(?:still )?blocked (?:on|by|until)|^blocker(?=:)"
    r"|(?:^|(?:we|I)(?:'re|'m| are| am) )(?:still )?waiting (?:on|for) \S.* (?:to|before|from)"
    r"|(?:can'?t|cannot) (?:\w+ ){1,5}until (?!you\b)\w+"
)
_LIVES = phrase(
    r"(?:still )?(?:runs?|running|lives?|sits?|listens?|is hosted|are hosted|is stored|are stored|is (?:on|at)|hosts"
    r"|serves|writes to|kicks off|fires)"
)
_INSTALLATION = phrase(
    r"cron\w*|legacy|old|nightly|scheduled (?:task|job)"
    r"|(?:prod(?:uction)?|staging) (?:database|db|server|box|host)|mainframe|on-?prem\w*"
)
_COMES_FROM = phrase(
    r"(?:comes?|come in|arrives?|(?:is|are|gets?) (?:\w+ly )?(?:pulled|fetched|sourced|imported|scraped|downloaded"
    r"|synced|loaded|exported|taken)) (?:\w+ )?from|we (?:get|pull|fetch|scrape|import|download|source|take"
    r"|buy) (?:\S+ ){1,5}from|(?:data source|source of truth) (?:for \S.* )?is"
    r"|is (?:the|our) (?:data source|source of truth)"
)
_FEED = phrase(
    r"feeds?|api|csv|xlsx?|spreadsheets?|sheets?|exports?|dumps?|data(?:set|base)?|warehouse|bucket|portal"
    r"|website|registry|vendor|provider|endpoint"
)
_NOT_DATA = phrase(r"errors?|warnings?|bugs?|failures?|messages?|output|this|that|it|problem|issue")
_LEARNT = phrase(
    r"(?:it )?turn(?:s|ed) out|lessons? learn(?:ed|t)|^(?:lesson|gotcha|til|note to self)(?= ?:)"
    r"|(?:the )?root cause (?:was|is)|^root cause(?=\W{0,3}:)|(?:I|we) (?:learn(?:ed|t)|found out|discovered) that"
    r"|the (?:culprit|cause) was"
)
_FIGURE = r"(?:~|about |under |over )?\d[\d,.]* ?(?:ms|s|secs?|seconds?|min(?:ute)?s?|hours?|[KMG]i?B|%)"
_MEASURED = phrase(
    rf"(?:went|dropped|fell|down|cut|reduced|improved|rose|up) (?:\S+ ){{0,5}}from {_FIGURE} (?:down )?to {_FIGURE}"
)
_SHIPPED = phrase(
    r"went live|results are in|made no difference|(?:is|are) (?:now )?(?:live|in production)"
    r"|(?:we|I) (?:shipped|launched|released)|(?:migration|rollout|cutover) (?:is |was )?(?:done|complete|finished)"
)
_PAST = phrase(r"\w{2,}ed")
_UNKNOWN = phrase(r"wh(?:o|at|ich|ere|en|ether)|how|or|if|yet|still|open|question|un\w+ed|(?:decid|decis|settl)\w+")
_LABELLED = re.compile(r"(?i)[^:]*(?:un\w+ed|open|still|yet)\b[^:]{0,35}: (.+\?)")
_MAY_FINISH = 0.15  # such a remark is only a signal, and consolidation looks for what it could close
_LOOKS_BACK = 12


def remarks(
    chapter: Sequence[Sentence], foreign: set[tuple[int, int]], intents: Mapping[tuple[int, int], Intent]
) -> Iterator[Finding]:
    for n, sentence in enumerate(chapter):
        if sentence.key in foreign or sentence.passage.kind != "prose" or sentence.act in ("answer", "question"):
            continue
        if not (sentence.user or sentence.last_word):
            continue
        said = without_quotations(sentence.text)
        intent = intents.get(sentence.key)
        guess = intent.kind if intent and intent.chance >= SURE_INTENT and intent.kind not in SETTLING else None
        if guess == "open_question":  # unless it asks nothing, or is an answer, which repeats its question
            answers = any(_finishes(s) for s in chapter[n : n + 2] if s.turn == sentence.turn)
            guess = guess if _UNKNOWN.search(said) and not answers else None
        if not sentence.user:
            yield from _of_assistant(sentence, said)
        elif DAYDREAM.search(said):
            continue
        elif _OPEN.search(said):
            yield from _left_open(chapter, n, EXPLICIT)
        elif _puts_off(sentence) and guess not in ("blocker", "promise"):
            yield from _left_open(chapter, n, LIKELY, named=guess == "open_question")
        elif guess == "open_question":
            yield from _left_open(chapter, n, LIKELY)
        elif not asks(text := bare(sentence.text)) and len(chat_terms(text)) >= 2:
            finishes = replying(said, "finishes") if sentence.siblings <= 12 else 0
            found = _kind_of(said, without_quotations(text))
            lifted = finishes > LIKELIER_THAN_NOT and guess in ("blocker", "promise")
            if not (found or lifted) and guess and not directs(text) and len(chat_terms(text)) >= 3:
                found = guess, LIKELY
            if found and not is_small_talk(text):
                doubted = standing(sentence) <= 0.2 or (intent and intent.nothing > 0.97)
                yield Finding(found[0], text, ((sentence, "states"),), DOUBTFUL if doubted else found[1])
            figure = sentence.siblings <= 3 and re.search(rf"\b(?:\d+|{'|'.join(NUMBERS)}) [a-z]", said)
            may_finish = finishes > _MAY_FINISH or _PAST.search(said) or figure
            if finishes > LIKELIER_THAN_NOT or (may_finish and not is_instruction(text)):
                yield Finding("outcome", text, ((sentence, "states"),), DOUBTFUL, signal=True)


def _puts_off(sentence: Sentence) -> bool:
    return sentence.siblings <= SHORT_TURN and replying(sentence.text, "defers") > LIKELIER_THAN_NOT


def _finishes(sentence: Sentence) -> bool:
    return replying(sentence.text, "finishes") > LIKELIER_THAN_NOT


def _kind_of(said: str, text: str) -> tuple[Kind, float] | None:
    if HEDGE.search(text) or len(chat_terms(text)) < 3:
        return None
    if _BLOCKED.search(said) or _BLOCKED.search(text):
        return "blocker", EXPLICIT if re.search(r"block", said, re.IGNORECASE) else LIKELY
    if (promise := _PROMISE.search(text)) and not is_hearsay(text) and len(chat_terms(promise[0])) >= 3:
        return "promise", EXPLICIT
    if (origin := _COMES_FROM.search(text)) and _FEED.search(text) and not _NOT_DATA.search(text[: origin.start()]):
        return "data_source", EXPLICIT
    if (
        _LIVES.search(text)
        and not is_chore(text)
        and not re.match(r"(?:let'?s|we should|make|add|use)\b", text, re.IGNORECASE)
    ):
        named = {entity.type for entity in entities_in(text)}
        if _INSTALLATION.search(text) and (named - {"concept"} or re.search(r"\d|\bstill\b", text)):
            return "legacy_fact", EXPLICIT if "host" in named else LIKELY
        if "host" in named:
            return "legacy_fact", LIKELY
    if _LEARNT.search(said):
        return "learning", EXPLICIT
    shipped = _SHIPPED.search(re.split(r"\b(?:when|once|until|before|after)\b", text)[0])
    return ("outcome", EXPLICIT) if shipped or _MEASURED.search(text) else None


def _of_assistant(sentence: Sentence, said: str) -> Iterator[Finding]:
    kind: Kind
    confidence = LIKELY
    if _LEARNT.search(said):
        kind, confidence = "learning", EXPLICIT
    elif _MEASURED.search(said):
        kind, confidence = "outcome", EXPLICIT
    elif _LEFT_OPEN.search(said):
        kind = "open_question"
    elif _FOR_LATER.search(said):
        kind, confidence = ("promise", LIKELY) if _PROMISE.search(said) else ("open_question", DOUBTFUL)
    else:
        return
    if standing(sentence) >= 0.5 and not HEDGE.search(said.split(",")[0]):
        yield Finding(kind, bare(sentence.text), ((sentence, "states"),), confidence, "assistant")


def _left_open(chapter: Sequence[Sentence], n: int, confidence: float, named: bool = True) -> Iterator[Finding]:
    """Words that only put something off take their subject from the question that they follow."""
    sentence = chapter[n]
    text = bare(sentence.text)
    cue = _OPEN.search(sentence.text)
    subject = (
        chat_terms(re.split(r" (?:until|till|after|for later)\b", text)[0])
        - chat_terms(cue[0] if cue else "")
        - {"question"}
    )
    earlier = [
        s
        for s in chapter[max(0, n - _LOOKS_BACK) : n]
        if s.exchange >= sentence.exchange - 1 and len(chat_terms(s.text)) >= 2
    ]
    questions = [s for s in earlier if s.text.endswith("?") or (s.user and asks(bare(s.text)))]
    choices = [
        s
        for s in questions
        if re.search(r"\b(?:or|should|which|shall|whether)\b", s.text, re.IGNORECASE) or chat_terms(s.text) & subject
    ]
    just_asked = bool(questions) and questions[-1] is chapter[n - 1] and questions[-1].turn == sentence.turn
    puts_off = re.match(r" (?:it|this|that)\b", sentence.text[cue.end() :]) if cue else _puts_off(sentence)
    names_it = named and len(subject) >= 2 and not just_asked and not (choices and puts_off)
    spelt_out = text.endswith("?") or names_it
    question = sentence if spelt_out else (questions if just_asked else choices or questions or [None])[-1]
    if (
        question is None
        or is_small_talk(question.text)
        or (question is not sentence and is_chore(unframed(bare(question.text))))
    ):
        return
    if asks(text) and not (":" in sentence.text[:40] and (cue or named)):
        return
    quotes: tuple[Quote, ...] = ((question, "states"), (sentence, "states"))
    last_turn = [s for s in chapter[:n] if s.exchange == sentence.exchange - 1 and s.last_word]
    offer = offer_in(last_turn) if last_turn and question is not sentence else None
    options = offer.options if offer else ()
    advice = offer.proposal if offer and offer.firm else None
    quotes += quoting("proposes", *options, advice)
    yield Finding(
        "open_question",
        label[1] if (label := _LABELLED.match(bare(question.text))) else bare(question.text),
        quotes,
        confidence,
        options=tuple(bare(option.text) for option in options),
        recommendation=advice and unframed(bare(advice.text)),
    )
