"""Whether a later remark answers a question, delivers a promise or lifts a blocker."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .....text.dates import MONTHS, WEEKDAYS
from .....text.terms import LIGHT, NOTHING, Terms, all_terms, numbers, plain, qualifiers, share, stem, stems, terms
from ....offline.chat.acts import LIKELIER_THAN_NOT, replying
from ...mentions import Mention
from ...pairs import Judgement, doubt
from .rivals import OPTIONS, asked_for, families, labels

_TIME = stems(f"""
    tomorrow tonight yesterday morning afternoon evening night weekend week month year day next last soon later end eod
    asap sprint {" ".join((*WEEKDAYS, *MONTHS))}
""")
_WAITING = stems("""
    open unresolved undecided tbd todo defer unknown unsure unclear idea know ask figure yet until block
    blocker blocked wait stuck pending promise user assistant owe long many much often best better remind follow
""")
_DONE = (
    r"done|finished|completed?|shipped|merged|deployed|delivered|landed|sorted|implemented|added|wrote|written|built"
    r"|created|did|set up|taken care of|went (?:out|live)|(?:is|are) (?:now )?(?:live|ready|in|up|out|running|working)"
)
_LIFTED = (
    r"unblocked|no longer|arrived|came|got|received|approved|granted|fixed|resolved|cleared|lifted|signed|sent|gave"
    r"|issued|restored|finally|works?|working|back|have (?:the|our|(?:\w+ )?access)"
)
_ANSWERED = (
    r"answer(?:ed|s)?|settled|resolved|confirmed|decided|replied|turns? out|turned out|found out"
    r"|says|said|told"
)
_CUES = {
    "promise": re.compile(rf"\b(?:{_DONE})\b"),
    "blocker": re.compile(rf"\b(?:{_LIFTED}|{_DONE})\b"),
    "open_question": re.compile(rf"\b(?:{_ANSWERED})\b"),
}
_CUE_TERMS = stems(re.sub(r"\W+", " ", f"{_DONE} {_LIFTED} {_ANSWERED} complete work answer turn"))
_UNFINISHED = re.compile(
    r"\b(?:not|never|nothing|nobody|no (?!longer)|still|yet|will|going to|need to|needs|have to|should|must|if"
    r"|once|until|almost|nearly|half\w*|partly|partial\w*|start(?:ed|ing)|began|working on|waiting|in progress"
    r"|wip|todo|next|tomorrow|failed|forgot|denied|refused|rejected|postponed?|remains?|except)\b|\?"
)
_PUT_OFF = re.compile(
    r"\b(?:defer(?:red)?|postponed?|undecided|tbd|revisit|not yet|still (?:open|waiting|not|no)"
    r"|not (?:sure|know|decided?|heard|answered|replied|settled|confirmed)"
    r"|(?:decide|discuss)\b.* later)\b|\?"
)
_CLAUSES = re.compile(r"(?<=[.;!?,]) | [-–—] | (?:but|though|although|while) | and (?=i |we |still |will |have not )")
_AWAITED = re.compile(r"^(?!.*\?).*\b(?:waiting (?:on|for)|(?:blocked|stuck) (?:on|by|until)) (.+)")
_MAY_FINISH = 0.15
_ORDINAL = re.compile(r"\b\d+(?:st|nd|rd|th)\b")
_WORD = re.compile(r"\w+")
_PAST = re.compile(r"\b(?:\w+ed|sent|paid|bought|built|wrote|written|set|put|cut|split|shut|rewrote)\b")
_WHICH = re.compile(r"\bwhich (\w+)")
_PROMISED = re.compile(r"\b(?:will|shall|to|me) (?:\w+ly |also |then |go |just )?(\w+)")
# Finishing a thing is not the same as doing one of these to it.
_OWN_VERB = stems("review test check verify audit delete translate benchmark rotate renew rewrite update document")
_ALTERNATIVES = re.compile(r"(.+) (?:or|vs\.?|versus) (.+?)(?: for (.+?))?(?:[?,.]|$)")
_DURATION = stems("second minute hour day week month year forever indefinitely permanently")
_FITS = (
    (re.compile(r"\bhow long\b"), _DURATION, False),
    (re.compile(r"\bhow often\b"), _DURATION | stems("hourly daily nightly weekly monthly yearly annually"), False),
    (re.compile(r"\bhow (?:many|much|big|large)\b"), stems("free unlimited"), True),
    (re.compile(r"^(?:\w+ ){0,2}\W*when\b"), _TIME | stems("after before"), True),
)


def closes(waiting: Mention, later: Mention) -> Judgement | None:
    if waiting.same_turn(later) or not later.surely_after(waiting):
        return None
    reports = later.candidate.kind == "outcome" or later.from_commit
    if waiting.candidate.kind != "open_question":
        return _reported(waiting, later) if reports else None
    if later.candidate.kind == "outcome":
        return _reported(waiting, later)
    return _answered(waiting, later)


def _readings(waiting: Mention) -> Iterator[str]:
    """A statement may be "park the pricing question", and the question itself only a quote."""
    yield plain(waiting.candidate.statement)
    if waiting.candidate.kind == "open_question":
        yield from (plain(citation.quote) for citation in waiting.own[:3] if "?" in citation.quote)


@lru_cache(maxsize=4096)
def _topic(reading: str) -> Terms:
    """What is waited for: the first clause that names something, without deadlines and words of waiting."""
    reading = _ORDINAL.sub("", reading)
    awaited = _AWAITED.search(reading)
    clauses = (terms(part) - _WAITING - _TIME for part in _CLAUSES.split(awaited[1] if awaited else reading))
    topics = [topic for topic in clauses if topic != numbers(topic)]
    return next((topic for topic in topics if len(topic) > 1), topics[0] if topics else NOTHING)


def _contrary(reading: str, clause: str) -> bool:
    """ "The staging key" is not "the production key"."""
    mine, theirs = qualifiers(reading), qualifiers(clause)
    asked, said = all_terms(reading), all_terms(clause)
    if numbers(asked) and numbers(said) and not numbers(asked) & said:
        return True
    return any(
        mine[term] not in said | _WAITING | {_verb(reading)} and theirs[term] not in asked | _CUE_TERMS
        for term in mine.keys() & theirs.keys()
    )


@lru_cache(maxsize=4096)
def _verb(reading: str) -> str:
    found = re.search(r"\b(?:will|shall|going to|promised? to|need to|have to)\b", reading)
    verb = _PROMISED.search(reading, found.start()) if found else re.match(r"(?:todo\W+)?(\w+)", reading)
    return stem(verb[1]) if verb else ""


def _reported(waiting: Mention, later: Mention) -> Judgement | None:
    """A report of something done, answered or unblocked."""
    asks = waiting.candidate.kind == "open_question"
    report = plain(later.candidate.statement)
    if later.candidate.signal and (asks or len(terms(report) - _CUE_TERMS) < 2):
        report = plain(later.nearby)  # "so that is settled" leans on its neighbour
    if asks and _PUT_OFF.search(report):
        return None
    clauses = [report] if asks else _CLAUSES.split(report)
    # A clause with nothing but a cue, such as "finally done", speaks for the others.
    remarks = " ".join(clause for clause in clauses if len(terms(clause) - _CUE_TERMS - _TIME) <= 1)
    judgements = [
        judgement
        for reading in _readings(waiting)
        for clause in clauses
        if (judgement := _reported_in(waiting, reading, later, clause, remarks))
    ]
    return max(judgements, key=lambda j: (j.relation == "closes", j.sure, j.score), default=None)


def _reported_in(waiting: Mention, reading: str, later: Mention, clause: str, remarks: str) -> Judgement | None:
    kind = waiting.candidate.kind
    verb = _verb(reading) if kind == "promise" else ""
    topic, said = _topic(reading) - {verb}, terms(clause)
    shared, covered = topic & said, share(topic, said)
    if not shared or _contrary(reading, clause):
        return None
    acted = any(stem(word) == verb for word in (_WORD if later.from_commit else _PAST).findall(clause))
    if kind == "promise" and _PAST.search(clause):
        remarks = ""  # a clause with a verb of its own says what was done
    told = _CUES[kind].search(f"{clause} {remarks}") or _tells(kind, reading, clause, covered == 1 and len(shared) >= 2)
    cued = acted or (verb not in _OWN_VERB and (later.from_commit or bool(told)))
    if kind == "open_question":
        cued = cued and _fits(reading, said - all_terms(reading))
    elif _UNFINISHED.search(f"{clause} {remarks}"):
        return None
    bare = all_terms(clause) - _CUE_TERMS - _TIME - {verb} <= all_terms(reading)
    enough = covered >= (0.5 if kind == "blocker" else 0.66) and (len(shared) >= 2 or bare or acted)
    if later.from_commit:
        enough = enough and len(shared) + acted >= 2 and share(said, topic | {verb}) >= 0.5
    if cued and enough:
        return Judgement("closes", covered, sure=covered == 1 and len(shared) >= 2)
    if cued and bare and covered >= 0.33 and not later.from_commit:
        return Judgement("closes", covered / 2, sure=False)  # "the runbook is done"
    return _doubt(topic, covered) if covered >= 0.4 else None


def _tells(kind: str, reading: str, clause: str, whole: bool) -> bool:
    """Whether a clause with no word of finishing is still such news. `whole`: it names all that was waited for."""
    if kind == "open_question" and whole and any(asks.search(reading) for asks, _, _ in _FITS):
        return True  # `_fits` then demands the sort of thing that was asked for
    if kind == "promise" and stem(clause.split()[0]) == _verb(reading):
        return False  # an order to do it
    return replying(clause, "finishes") > (_MAY_FINISH if whole else LIKELIER_THAN_NOT)


def _doubt(topic: Terms, covered: float) -> Judgement:
    """All of a one-word topic says less than most of a long one."""
    return doubt(covered * min(len(topic), 4) / 4)


def _fits(question: str, news: Terms) -> bool:
    """Whether the new words are the sort of thing asked for: "how long" wants a duration."""
    for asks, words, or_number in _FITS:
        if asks.search(question):
            return bool(news & words or (or_number and numbers(news)))
    return True


def _answered(question: Mention, later: Mention) -> Judgement | None:
    """A choice or a fact that gives what a question asks for."""
    gist = later.gist
    if _PUT_OFF.search(plain(later.candidate.statement)):
        return None
    best = None
    for reading in _readings(question):
        if _picks(question, reading, later):
            return Judgement("closes", 0.9, sure=False)
        # The gist may have taken a lead-in for the point, and an amount answers "how long" wherever it stands.
        amount = any(asks.search(reading) for asks, _, _ in _FITS)
        held = gist.words if amount or not (gist.held & _topic(reading) or gist.subject) else gist.held
        topic, news = _topic(reading), held - all_terms(reading)
        sort = asked_for(topic)
        which = _WHICH.search(reading)
        if which and not asked_for(terms(which[1])) and gist.link == "for" and gist.subject == topic - terms(which[1]):
            topic = gist.subject or topic  # "which font for headings" is answered by "Inter for headings"
        given = families(gist.value) & sort
        covered = share(topic, held | labels(topic, given))
        if covered < 0.4 or _contrary(reading, plain(later.candidate.statement)):
            continue
        best = _doubt(topic, covered)
        if covered < 0.66 or not _fits(reading, news) or (len(topic) < 2 and gist.subject - topic):
            continue
        if any(asks.search(reading) for asks, _, _ in _FITS) or (given and covered == 1):
            answers = True
        elif re.search(r"\b(?:which|what|where|who|how)\b", reading) or sort:
            other_sort = sort and families(news) and not given
            answers = (covered == 1 or len(topic) >= 3) and not other_sort and _fills_in(question, reading, later)
        else:
            answers = covered >= 0.75 and len(topic) >= 2 and len(news) <= len(topic)
            answers = answers and not (news & gist.value and topic <= gist.subject)
        if answers and (not later.from_commit or (covered == 1 and len(topic) >= 3)):
            return Judgement("closes", covered, sure=False)
    return best


def _fills_in(question: Mention, reading: str, later: Mention) -> bool:
    """Whether the new words stand where the question has its "who", "what" or "where"."""
    gist, asked = later.gist, all_terms(reading)
    news = gist.held - asked
    if not news or gist.negative or not gist.action - LIGHT <= asked:
        return False
    if re.search(r"\bwho\b", reading):
        said = plain(later.candidate.statement)
        ordered = [term for word in said.split() for term in sorted(terms(word) & gist.held)]
        return " by " in said or ordered[0] in news if ordered else False
    if not gist.subject <= question.setting:
        return False
    if gist.link == "be":
        return bool(news & gist.names or gist.quantity) and bool(re.search(r"\b(?:what|which)\b", reading))
    return not gist.quantity or gist.link == "to" or bool(re.search(r"\b(?:what|which)\b", reading) and gist.action)


def _picks(question: Mention, reading: str, later: Mention) -> bool:
    """Whether it takes one of the options that the question lists."""
    options = [terms(plain(option)) for option in question.candidate.options]
    purpose = NOTHING
    if found := _ALTERNATIVES.match(reading):
        right, purpose = terms(found[2]), terms(found[3] or "")
        left = [term for word in found[1].split() for term in sorted(terms(word))]
        options += [right, frozenset(left[-len(right) :])] if right else []
    gist = later.gist
    for option in options:
        if not option or not option <= gist.held or gist.negative:
            continue
        subject = gist.subject - option - labels(gist.subject, families(option))
        about = (terms(reading) - _WAITING).difference(*options)
        if subject:
            if subject <= question.setting or (len(option) > 1 and not purpose and not option & OPTIONS):
                return True
        elif gist.held <= question.setting | labels(gist.held, families(option)) and (
            len(option) > 1 or question.same_chat(later) or not about or about & later.setting
        ):
            return True
    return False
