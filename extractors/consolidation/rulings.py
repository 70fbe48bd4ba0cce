"""Applies a model's rulings to the woven threads, as far as time, statuses and the user's word allow.

A ruling is about whole records, so it comes after the sweep, which sees one mention at a time.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ...knowledge.records import AFTERMATH, STATUSES, Citation
from ...knowledge.rulings import Ruling
from ..faithfulness import unsupported
from .mentions import REFERENCE, WAITING, Mention, family
from .sweep import Sweep, can_close
from .threads import Thread

_TOO_EARLY = "a record that is not the later one"
_OUTRANKED = "the user's word against it"
_UNFIT = "records whose kinds or statuses do not allow it"


def follow_rulings(sweep: Sweep, rulings: Sequence[Ruling]) -> Counter[str]:
    """Applies them in order, and counts the reasons for which any were refused."""
    court = _Court(sweep)
    for (relation, id, text), group in groupby(rulings, lambda r: (r.relation, r.record, r.text)):
        earlier = [ruling.earlier for ruling in group if ruling.earlier in sweep.thread_of]
        if relation == "closes" and id in sweep.mentions:
            for old in court.threads(earlier):
                court.close(old, id)
        elif id not in sweep.thread_of or not earlier:
            continue
        elif relation == "same":
            court.merge(id, earlier)
        elif relation == "amends":
            court.amend(sweep.thread_of[id], court.threads(earlier), text)
        else:
            for old in court.threads(earlier):
                (court.unlink if relation == "unrelated" else court.replace)(old, sweep.thread_of[id])
    return court.refused


class _Court:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.refused: Counter[str] = Counter()
        self._whole: set[Thread] = set()  # whose statement takes in a rule that they amended

    def threads(self, ids: Sequence[str]) -> list[Thread]:
        return [thread for thread in dict.fromkeys(self.sweep.thread_of[id] for id in ids) if thread.sure]

    def merge(self, best: str, others: Sequence[str]) -> None:
        for id in others:
            kept, other = self.sweep.thread_of[best], self.sweep.thread_of[id]
            if kept is other or not (kept.sure and other.sure):
                continue
            first, second = sorted((kept, other), key=lambda thread: thread.founder.order)
            if self._apart(first, second):
                self._refuse(_OUTRANKED)
            elif family(first.kind) != family(second.kind):
                self._refuse(_UNFIT)
            elif not self._level(first, second):
                self._meet_again(first, second)
            elif leading := self._leading(first, second):
                worded = max((kept, other), key=lambda t: (t.reviewed and bool(t.statement), t in self._whole))
                statement = worded.statement or worded.ranked()[0].candidate.statement
                self.sweep.absorb(first, second, leading)
                first.statement = statement
                self._whole |= {first} if worded in self._whole else set()
            else:
                self._meet_again(first, second)

    def replace(self, old: Thread, new: Thread) -> bool:
        """Returns whether `new` is now what holds in its place."""
        if old is new or old.successor:
            return old.successor is new
        if old.kind in WAITING:
            self.close(old, new.founder.id)
            return False
        later = [mention for mention in _stating(new) if _follows(mention, old)]
        allowed = [m for m in later if self.sweep.may_end(old, m) and (m.by_user or not old.by_user)]
        if new.kind in WAITING or new.status == "proposed" or (new.status == "rejected" and not old.current):
            return self._refuse(_UNFIT)
        if not later or old in new.line():
            return self._refuse(_TOO_EARLY)
        if self._apart(old, new) or (old.reviewed and not old.current):
            return self._refuse(_OUTRANKED)
        if old.status in ("proposed", "rejected"):
            old.link("settled_by", new)
            return False
        if old.status == "superseded":
            return new.supersede(old)
        if not allowed:
            if any(self.sweep.may_end(old, mention) for mention in later):
                self.sweep.conflict(old, new)
            return self._refuse(_OUTRANKED)
        self.sweep.replace(old, new, allowed[0])
        return True

    def amend(self, new: Thread, olds: Sequence[Thread], rule: str) -> None:
        """The earlier records give way only to a wording of the whole rule that the quotes of all bear out."""
        olds = [old for old in olds if old is not new]
        if any(thread.kind in WAITING for thread in (new, *olds)) or new.status not in ("accepted", "superseded"):
            self._refuse(_UNFIT)
            return
        if not all(any(_follows(mention, old) for mention in _stating(new)) for old in olds):
            self._refuse(_TOO_EARLY)
            return
        replaced = [old for old in olds if self.replace(old, new)] if self._may_word(new, olds, rule) else []
        for old in olds:
            if old not in replaced and not self._apart(old, new):
                self.unlink(old, new)
                new.link("refines", old)
        if replaced:
            new.statement = (new.reviewed and new.statement) or rule
            new.aftermath += [c.model_copy(update={"purpose": "amended"}) for old in olds for c in _quoted(old)]
            self._whole.add(new)

    def close(self, old: Thread, id: str) -> None:
        """`id` is that of a record, or of a remark that is none."""
        new = self.sweep.thread_of.get(id)
        said = [m for m in (_stating(new) if new else [self.sweep.mentions[id]]) if can_close(m)]
        later = [mention for mention in said if _follows(mention, old)]
        allowed = [
            mention
            for mention in later
            if self.sweep.may_end(old, mention) and not self.sweep.kept_apart(old, mention)
            if mention.by_user or not old.by_user or mention.family != "rule"
        ]
        if old.kind not in WAITING or not allowed:
            self._refuse(_UNFIT if old.kind not in WAITING or not said else _OUTRANKED if later else _TOO_EARLY)
        elif old.status == "open":
            old.end("closed", allowed[0], "closes")
            if new and new.kind != "outcome":
                old.link("settled_by", new)

    def unlink(self, old: Thread, new: Thread) -> None:
        """Takes back what was inferred between the two, but not what a chat, a revert or a review states."""
        for one, other in ((old, new), (new, old)):
            one.links = [link for link in one.links if link != ("conflicts_with", other)]
            if one.successor is not other:
                continue
            stated = any(m.candidate.status == "superseded" for m in one.mentions) or any(
                m.conversation.title.startswith("Revert") or any(map(REFERENCE.fullmatch, m.candidate.replaces))
                for m in other.mentions
            )
            if stated or one.reviewed or other in self._whole:
                self._refuse("a stated replacement against it")
                continue
            one.successor = None
            one.aftermath = [citation for citation in one.aftermath if citation.purpose != "supersedes"]
            if len(one.history) > 1:
                one.history.pop()

    def _level(self, first: Thread, second: Thread) -> bool:
        """Whether neither succeeds the other, once a guess that one did is taken back."""
        self.unlink(first, second)
        return first not in second.line() and second not in first.line()

    def _leading(self, first: Thread, second: Thread) -> Thread | None:
        """Returns the one whose status both would take, or None if they tell of different events."""
        if first.status == second.status:
            return second if second.successor and not first.successor else first
        for ahead, behind in ((first, second), (second, first)):
            if behind.reviewed or ahead.status not in STATUSES[first.kind]:
                continue
            last = ahead.history[-1].at or ""
            before_its_end = (_latest(behind).at or "~") < last
            if behind.status == "proposed" and (ahead.status == "accepted" or before_its_end):
                return ahead
            if behind.current and ahead.status in ("superseded", "closed") and before_its_end:
                ended_by_user = any(c.role == "user" for c in _ending(ahead))
                if ended_by_user or not behind.by_user or ahead.status == "closed":
                    return ahead
        return None

    def _meet_again(self, first: Thread, second: Thread) -> None:
        """The same option at two times, between which it was given up or taken up again."""
        if first.current and second.status == "rejected":
            self.replace(first, second)
        elif first.status in ("rejected", "superseded") and second.status in ("accepted", "proposed"):
            second.link("revives", first)
        else:
            self._refuse(_UNFIT)

    def _may_word(self, new: Thread, olds: Sequence[Thread], rule: str) -> bool:
        if not (rule and olds):
            return False
        confirmed = new.reviewed and any(mention.candidate.statement == new.statement for mention in new.mentions)
        outranked = confirmed or any(old.by_user and not new.by_user for old in olds)
        quotes = [citation.quote for thread in (new, *olds) for citation in _quoted(thread)]
        titles = " ".join(mention.conversation.title for thread in (new, *olds) for mention in thread.mentions)
        fault = _OUTRANKED if outranked else unsupported(rule, quotes, titles)
        return self._refuse(fault) if fault else True

    def _apart(self, a: Thread, b: Thread) -> bool:
        return any(self.sweep.kept_apart(a, mention) for mention in b.mentions)

    def _refuse(self, reason: str) -> bool:
        self.refused[f"model's ruling with {reason}"] += 1
        return False


def _stating(thread: Thread) -> list[Mention]:
    return [m for m in thread.mentions if m.sure and m.candidate.status != "proposed"]


def _latest(thread: Thread) -> Mention:
    """When it was last said. A commit may be squashed or merged long after what it says was given up."""
    said = [mention for mention in _stating(thread) if not mention.from_commit]
    return max(said or [thread.founder], key=lambda mention: mention.order)


def _follows(mention: Mention, old: Thread) -> bool:
    latest = _latest(old)
    return mention.surely_after(latest) or (not (mention.at and latest.at) and bool(mention.gist.dropped))


def _quoted(thread: Thread) -> list[Citation]:
    """All that its statement may rest on."""
    own = [citation for mention in thread.ranked() if mention.sure for citation in mention.own]
    return [*own, *(citation for citation in thread.aftermath if citation.purpose == "amended")]


def _ending(thread: Thread) -> list[Citation]:
    cited = [*thread.aftermath, *(citation for mention in thread.mentions for citation in mention.candidate.evidence)]
    return [c for c in cited if c.purpose in AFTERMATH and c.purpose not in ("implements", "amended")]
