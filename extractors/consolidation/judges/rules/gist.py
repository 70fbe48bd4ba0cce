"""What a statement says, as sets of terms: which option it takes, for what, and what it gives up.

"Switch tenant login from emailed links to SMS codes" has the subject {tenant, login} and the value {sms, code}, and
drops {email, link}. The grammar is shallow on purpose: what it cannot parse has no subject, and so contests nothing.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .....text.terms import NOTHING, Terms, all_terms, names, numbers, plain, terms
from .....text.wordlists import NEGATIONS
from .rivals import OPTIONS

_CHOOSE = (
    r"us(?:e|es|ing)|(?:go|goes|going|went|ahead|stick|sticking|stay|staying) with|go for|pick(?:ed)?|cho(?:ose|se)"
    r"|adopt(?:ed|ing)?|prefer|(?:settled?|decided|standardi[sz](?:e|ing)) on|opt(?:ed)? for"
    r"|(?:switch|mov|migrat|chang|revert|go)(?:e|ed|ing)?(?: back| over)? (?:in)?to(?= )(?<!going to)"
)
_ALTER = (
    r"(?:switch|mov|migrat|chang|swap|swapp|port|convert|rais|lower|bump|increas|reduc|decreas|extend|shorten"
    r"|upgrad|downgrad|renam|revert|rewrit)(?:e|es|s|ed|ing)?"
)
_GIVE_UP = (
    r"(?:drop|dropp|scratch|scrap|scrapp|ditch|abandon|forget|remov|delet|retir|kill|dump|cancel|undo|revert"
    r"|decommission)(?:e|ed|ing)?(?: about| using)?|get(?:ting)? rid of|no more|no longer"
    r"|stop(?:ped|ping)?(?: using)?|(?:mov|migrat|switch)(?:e|ed|ing)? (?:off|away from)(?: of)?|rip(?:ping)? out"
    r"|giv(?:e|ing) up on|roll(?:ed|ing)? back"
)
_FILLER = (
    r"(?:(?:ok|okay|so|and|but|then|now|also|actually|just|please|yes|yeah|no|right|well|hm+|oh|ugh|argh|fine|alright"
    r"|sorry|wait|nah|nope|anyway|we|i|you|let|lets|us|are|am|im|have|will|would|should|must|can|shall|to|want|need"
    r"|going to|decided|agreed|that|think|suggest|recommend|propose|always|finally|officially|from now on"
    r"|going forward|go ahead and)\b(?! more| longer) ?)*"
)
_LEAD = re.compile(_FILLER)
_CLAUSE = re.compile(
    r"(?P<why>,? (?:because|since|so that|as (?:it|they|we|this)|given that|due to|in order to|to avoid|which)\b.*?"
    r"(?=[.;!] |$))|(?P<stop>[.;:!?,](?: |$)| [-–—]+ |—| \(|\)(?: |$))"
    rf"| (?:and|but) (?={_FILLER}(?:{_CHOOSE}|{_GIVE_UP}|not|do not|never)\b)"
)
_OPERATIVE = re.compile(
    rf"\b(?:{_CHOOSE}|decided|agreed|must|should|will|shall|lets?|always|never|instead|from now on|going forward)\b"
    rf"|^{_FILLER}(?:{_ALTER}|{_GIVE_UP}|do not|store|keep|put|make|set|add|run|host|deploy|send|replace|build)\b"
)
_ASIDE = re.compile(r"(?:it|they|that|this|nobody|so)\b")
_SENTENCE = re.compile(
    r"^(?:it|they|that|this|we|i|nobody|everyone|there|too|so|less|fewer|cheaper|simpler|faster|easier)\b"
    r"|\b(?:is|are|was|were|has|have|keeps?|kept|not)\b|^(?!(?:and|or|but|with|except|only|unless|for|in|on)\b)"
    r"(?!.* (?:and|or) )(?:\S+ ){2}"
)
_RECAP = re.compile(
    r"(?:\w+ )?(?:(?:as|like) (?:we |i )?(?:agreed|said|decided|discussed|mentioned)|background|recap|reminder"
    r"|so you know|for the record|heads up|by the way|update|correction)\b(?: \w+){0,3}$"
)
_SCOPE = re.compile(
    r"^(?:as )?(?:for|in|on) (?!now\b|today\b|the record\b|second thought)(.+?)(?:$| (?=we\b|i\b|lets?\b|use\b|go\b))"
)
_GIVES_UP = re.compile(
    rf"^{_FILLER}(?:{_GIVE_UP}) (?!to )(.+)|(.+?) (?:is|are) (?:out|dead|gone|dropped|scrapped|retired|cancell?ed)$"
)
_REPLACE = re.compile(r"\b(?:replac|swap|swapp)(?:e|ed|ing)?(?: out)? (?P<old>.+?) (?:with|by|for) (?P<new>.+)")
_REPLACES = re.compile(r"(?P<new>.+?) (?:replaces|supersedes|will replace|to replace|takes over from) (?P<old>.+)")
_FROM = re.compile(
    rf"\b({_ALTER}\b.*?) (?:away from|from|off|out of) (.+?)(?: and)?(?= (?:to|onto|into) )"
    rf"|\b({_ALTER}\b.*? to .+?) from (?!now)(.+)"
)
_PASSED_OVER = re.compile(
    r"(?:^| )(?:instead of|rather than|in place of|as opposed to|without|^not(?! to)) (.+?)(?=$| for | use | we )"
)
_OVER = re.compile(r"\b((?:prefer|cho[os]+e|pick|with)\w* .+?) over (.+?)(?=$| for )")
_IN_FAVOUR = re.compile(r" in favou?r of ")
_NEGATION = re.compile(
    rf"\b(?:no longer|{NEGATIONS}|avoid|against|disabled?|disallow|forbid(?:den)?|ban(?:ned)?"
    r"|(?:turn|switch) off|nicht|kein\w*|nie|nunca|pas|jamais|nahi|nahin|não)\b"
)
_TAKES = re.compile(rf"^(?P<before>.*?)\b(?:{_CHOOSE}) (?P<value>.+?)(?: (?:for|as|to|in|on|when) (?P<after>.+))?$")
_ALTERS = re.compile(rf"^(?:{_ALTER}|set|cap|limit|cut|drop) (?P<subject>.+?) (?:to|onto|into|at) (?P<value>.+)")
_PLACE = re.compile(r"^mov.* (?:to|onto|into) (?:(?:the|its|their|a separate) |\S*/)")
_MAKES = re.compile(r"^make (?P<subject>(?:the |our )?.+?) (?P<value>an? .+|\d.*|\S+)$")
_PREPOSITIONS = r"as|in|into|on|with|via|through|over|using|at|by|from|every|after|to|for(?= \d)"
_PASSIVE = re.compile(
    rf"^(?P<subject>.+?) (?:is|are|be|gets?) (?P<verb>\w+ed|sent|kept|built|written|shown|run|taken|done|made) "
    rf"(?=(?:{_PREPOSITIONS})\b)"
)
_STATES = re.compile(rf"^(?P<subject>.+?) (?P<link>{_PREPOSITIONS}|is|are|be|stays?|becomes?)\b ?(?P<value>.+)")
_LINKS = {"is": "be", "are": "be", "stay": "be", "stays": "be", "to": "towards", "into": "in"}
_LINKS |= dict.fromkeys(["via", "through", "over", "using", "by"], "with")
_VERB = re.compile(
    r"^(?:\w+ (?=the |all |our |every |each |a |an |it |them )|(?:send|deploy|host|generate|render|show|export) )"
)
_FOR = re.compile(r"^(?P<value>.+?) for (?P<subject>\D.*)")
_QUANTITY = re.compile(
    r"(?:\b(?:to|at|of|is|are|be|for|every|after|within|under|than|most|least|max)|[=:]) [$€£₹]?\d|\d\.\d|[$€£₹]\d"
    r"|\d ?(?:%|[kmgt]i?b|ms|px|[ap]m|s\b|sec|min|h\b|hour|day|week|month|year|[a-z]{3,}s\b)"
)
_CHANGE = re.compile(
    rf"^{_FILLER}{_ALTER}\b|\b(?:switch|mov|migrat)(?:e|ed|ing|es)? (?:\w+ ){{0,4}}to\b|\binstead\b(?! of)"
    r"|\b(?:after all|any ?more|no longer|back to)\b"
)
_HENCEFORTH = re.compile(r"\b(?:(?<!for )(?<!right )now|from here on|from today|going forward|as of|starting)\b")
_ADDS = re.compile(
    r"\b(?:also|too|as well|in addition|additionally|alongside|another|fallback)\b"
    rf"|^{_FILLER}(?:add|added|adding|support|offer|accept|allow|export|import|include)\b"
)


class _Frame(NamedTuple):
    subject: Terms = NOTHING
    value: Terms = NOTHING
    action: Terms = NOTHING
    link: str = ""


@dataclass(frozen=True, slots=True)
class Gist:
    held: Terms  # all that the operative clauses say, without reasons and without what is given up
    subject: Terms
    value: Terms
    action: Terms  # the verb before the subject
    link: str  # "for" (use V for S), "to" (switch S to V), "onto" (move S to V), "be", another preposition, or none
    dropped: Terms  # named as given up, so it was in use
    passed_over: Terms  # named as the alternative, which may never have been in use
    names: Terms
    words: Terms  # of the whole statement
    negative: bool  # it rules `held` out
    changes: bool  # it is worded as a change
    henceforth: bool  # it holds "from now on", which a new rule says as readily as a changed one
    adds: bool  # it is worded as one more of something
    quantity: Terms  # its numbers, if they measure something and are not mere labels

    @property
    def terse(self) -> bool:
        """Subject and value account for the statement. In a longer one they are little better than guesses."""
        rest = self.held - self.subject - self.value - self.action
        return len(self.subject) <= 4 and len(self.value) <= 4 and len(rest) <= 1 and len(self.words) <= 14

    @property
    def against(self) -> Terms:
        return self.dropped | self.passed_over


@lru_cache(maxsize=20_000)
def gist_of(statement: str) -> Gist:
    text = plain(statement[:600])
    scope, clauses = _operative(text)
    kept: list[str] = []
    denied: list[str] = []
    dropped, passed_over = NOTHING, NOTHING
    for clause in clauses:
        clause, gone, other = _without_alternatives(clause)
        dropped, passed_over = dropped | gone, passed_over | other
        if given_up := _GIVES_UP.match(clause):
            denied.append(f"use {given_up[1] or given_up[2]}".replace(" from ", " for "))
            dropped |= _frame(denied[-1]).value
        elif _NEGATION.search(clause):
            denied.append(_NEGATION.sub("", clause).replace("  ", " ").strip())
        elif terms(clause):
            kept.append(clause)
    frames = [_frame(clause) for clause in kept or denied]
    subject, value, action, link = max(frames, key=lambda f: bool(f.subject and f.value), default=_Frame())
    if kept:
        for lost in map(_frame, denied):
            passed_over |= lost.value
            subject = subject or lost.subject
    held = terms(" ".join([scope, *(kept or denied)]))
    if kept:
        dropped, passed_over = dropped - held, passed_over - held
    measured = _QUANTITY.search(text) or held & OPTIONS
    return Gist(
        held=held,
        subject=(subject | terms(scope)) - value,
        value=value,
        action=action,
        link=link,
        dropped=dropped,
        passed_over=passed_over,
        names=names(statement[:600]) | (held & OPTIONS),
        words=all_terms(text),
        negative=not kept and bool(denied),
        changes=bool(dropped) or any(_CHANGE.search(clause) for clause in clauses),
        henceforth=bool(_HENCEFORTH.search(text)),
        adds=any(_ADDS.search(clause) for clause in kept),
        quantity=numbers(held) if measured else NOTHING,
    )


def _operative(text: str) -> tuple[str, list[str]]:
    """The leading "for X" or "X:", and the clauses that decide something, without lead-ins and reasons."""
    pieces: list[tuple[str, str]] = []
    position = 0
    for gap in _CLAUSE.finditer(text):
        pieces.append((text[position : gap.start()].strip(), (gap["stop"] or "").strip()))
        position = gap.end()
    pieces.append((text[position:].strip(), ""))
    pieces = [(clause, stop) for clause, stop in pieces if clause and not (stop in (":", ",") and _RECAP.match(clause))]
    operative = [bool(_OPERATIVE.search(clause)) and bool(terms(clause)) for clause, _ in pieces]
    opened = ["", *(stop for _, stop in pieces)]
    operative = [found and opened[n] != "(" for n, found in enumerate(operative)]
    scope, clauses = "", []
    for n, (clause, stop) in enumerate(pieces):
        if not clauses and (found := _SCOPE.match(clause)) and (found.end() < len(clause) or n + 1 < len(pieces)):
            scope, clause = found[1], clause[found.end() :]
        elif not clauses and stop == ":" and clause.count(" ") < 3 and n + 1 < len(pieces) and not operative[n]:
            scope, clause = clause, ""
        if not terms(clause):
            continue
        if not clauses:
            if operative[n] or not any(operative[n:]) or _PASSED_OVER.match(clause):
                clauses.append(clause)
        elif _PASSED_OVER.match(clause) or _decides_too(clause):
            clauses.append(clause)
        elif not (_ASIDE.match(clause) if opened[n] in ("(", ":") else _SENTENCE.search(clause)):
            clauses[-1] += f" {clause}"
    return scope, clauses


def _decides_too(clause: str) -> bool:
    """A later clause that gives an order of its own, unlike "it will be faster"."""
    return bool(_OPERATIVE.search(clause) or _GIVES_UP.match(clause)) and not _ASIDE.match(clause)


def _without_alternatives(clause: str) -> tuple[str, Terms, Terms]:
    """The clause without the options that it gives up or passes over, and the terms of those."""
    dropped = passed_over = NOTHING
    first, *favoured = _IN_FAVOUR.split(clause, 1)
    if favoured and (given_up := _GIVES_UP.match(first)):
        return f"use {favoured[0]}", terms(given_up[1] or given_up[2]), NOTHING
    if found := _REPLACE.search(clause) or _REPLACES.match(clause):
        old, *where = re.split(r" (?:for|in|on|as) ", found["old"], maxsplit=1)
        clause, dropped = " for ".join([f"use {found['new']}", *where]), terms(old)
    elif found := _FROM.search(clause):
        clause = clause[: found.start()] + (found[1] or found[3]) + clause[found.end() :]
        dropped = terms(found[2] or found[4])
    if found := _OVER.search(clause):
        clause, passed_over = clause[: found.end(1)] + clause[found.end() :], terms(found[2])
    elif found := _PASSED_OVER.search(clause):
        clause, passed_over = clause[: found.start()] + clause[found.end() :], terms(found[1])
    return clause.strip(), dropped, passed_over


def _frame(clause: str) -> _Frame:
    if found := _TAKES.match(clause):
        return _Frame(terms(f"{found['before']} {found['after'] or ''}"), terms(found["value"]), link="for")
    lead = _LEAD.match(clause)
    clause = clause[lead.end() :] if lead else clause
    verb_first = bool(lead and re.search(r"\b(?:will|let|lets|to|should|must)\b", lead[0]))
    if passive := _PASSIVE.match(clause):
        clause, verb_first = f"{passive['verb']} {passive['subject']} {clause[passive.end() :]}", True
    if found := _ALTERS.match(clause):
        link = "at" if _PLACE.match(clause) else "onto" if clause.startswith("mov") else "to"
        return _Frame(terms(found["subject"]), terms(found["value"]), link=link)
    if found := _STATES.match(clause):
        value, _, purpose = found["value"].partition(" for ")
        if numbers(terms(purpose)):
            value, purpose = found["value"], ""
        first, _, rest = found["subject"].partition(" ")
        action = all_terms(first) if rest and (verb_first or _VERB.match(clause)) else NOTHING
        subject = terms(f"{found['subject']} {purpose}") - action
        return _Frame(subject, terms(value), action, _LINKS.get(found["link"], found["link"]))
    if found := _MAKES.match(clause):
        return _Frame(terms(found["subject"]), terms(found["value"]), link="to")
    if found := _FOR.match(clause):
        return _Frame(terms(found["subject"]), terms(found["value"]), link="for")
    return _Frame(value=terms(clause))
