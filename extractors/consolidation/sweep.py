"""Takes a project's mentions in the order in which they were said, and weaves them into threads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ...knowledge.records import Status
from ...text.terms import plain, terms
from .index import Index
from .judges.rules.closing import closes
from .judges.rules.contesting import contests, turns_down
from .judges.rules.restating import restates, takes_up
from .judges.rules.revising import as_it_stands, revises
from .mentions import WAITING, Mention
from .pairs import Judgement, Relation, ids_in
from .threads import Thread

_NEAR = 12
_RECENT = 3

# The statuses in which a thread can take in a mention of each status.
_JOINS: dict[Status, tuple[Status, ...]] = {
    "accepted": ("accepted", "proposed"),
    "proposed": ("accepted", "proposed"),
    "rejected": ("rejected", "proposed"),
    "superseded": ("superseded", "accepted", "proposed"),
    "open": ("open",),
    "closed": ("open", "closed"),
}


@dataclass(frozen=True)
class Found:
    earlier: Mention
    thread: Thread
    judgement: Judgement


@dataclass
class Sweep:
    verdicts: Mapping[str, Relation] = field(default_factory=dict)
    # From the user's review: mentions that nothing said before a time can end, and pairs that are to stay apart.
    pinned: Mapping[str, str] = field(default_factory=dict)
    apart: frozenset[frozenset[str]] = frozenset()

    def __post_init__(self) -> None:
        self.threads: list[Thread] = []
        self.thread_of: dict[str, Thread] = {}
        self.mentions: dict[str, Mention] = {}
        self.doubts: list[tuple[Mention, Mention, Judgement]] = []
        self._indexes: dict[str, Index[Mention]] = defaultdict(Index)
        self._indexed: set[tuple[object, ...]] = set()
        self._recent: dict[str, list[Mention]] = defaultdict(list)
        self._judged: dict[str, dict[str, Relation]] = defaultdict(dict)
        for key, relation in sorted(self.verdicts.items()):
            earlier, later = ids_in(key)
            self._judged[later][earlier] = relation

    def place(self, mention: Mention) -> None:
        if mention.from_host:
            self._follow_host(mention)
            return
        found = self._judge_all(mention) if mention.candidate.kind != "script" else []
        self.mentions[mention.id] = mention
        thread = None if mention.candidate.signal else self._settle(mention, found)
        self._close(mention, thread, [f for f in found if f.judgement.relation == "closes"])
        if thread and mention.sure and mention.candidate.kind not in WAITING:
            others = [f for f in found if f.thread is not thread and f.thread.sure]
            self._contest(mention, thread, [f for f in others if f.judgement.relation in ("supersedes", "conflicts")])
            for f in others:
                if f.judgement.relation == "same":
                    self._meet_again(mention, thread, f.thread)
            refined = next((f.thread for f in others if f.judgement.relation == "refines" and f.thread.current), None)
            if refined and mention.candidate.status == "accepted" and thread.mentions == [mention]:
                thread.link("refines", refined)

    def may_end(self, old: Thread, mention: Mention) -> bool:
        """The user's review and the user's word stand against anything less, and so does a live turn."""
        if any((mention.at or "") <= self.pinned[m.id] for m in old.mentions if m.id in self.pinned):
            return False
        return not mention.last.abandoned or all(m.last.abandoned for m in old.mentions)

    def kept_apart(self, a: Thread, mention: Mention) -> bool:
        return bool(self.apart) and any(frozenset((m.id, mention.id)) in self.apart for m in a.mentions)

    def conflict(self, a: Thread, b: Thread) -> None:
        a.link("conflicts_with", b)
        b.link("conflicts_with", a)

    def absorb(self, first: Thread, second: Thread, leading: Thread) -> None:
        """Makes the second a part of the first, which keeps its id and takes the status of `leading`."""
        other = second if leading is first else first
        history = list(leading.history)
        start = min(first.history[0], second.history[0], key=lambda change: change.at or "~")
        if start.status == history[0].status:
            history[0] = start
        elif start.status in ("proposed", "accepted", "open") and start != history[0]:
            history.insert(0, start)
        founder = first.founder
        rest = sorted((m for m in (*first.mentions, *second.mentions) if m is not founder), key=lambda m: m.order)
        first.mentions, first.history = [founder, *rest], history
        first.aftermath = [*leading.aftermath, *(c for c in other.aftermath if c.purpose != "supersedes")]
        own_commits = [] if founder.from_commit else [m.conversation.id for m in rest if m.from_commit]
        first.commits = list(dict.fromkeys([*first.commits, *second.commits, *own_commits]))
        first.links, first.successor = [*first.links, *second.links], leading.successor
        first.adopted, first.reviewed = first.adopted or second.adopted, first.reviewed or second.reviewed
        first.rationale, first.placement = first.rationale or second.rationale, first.placement or second.placement
        self.threads.remove(second)
        self.thread_of.update(dict.fromkeys((mention.id for mention in second.mentions), first))
        for thread in self.threads:
            thread.successor = first if thread.successor is second else thread.successor
            links, thread.links = thread.links, []
            for type, target in links:
                thread.link(type, first if target is second else target)

    def _follow_host(self, mention: Mention) -> None:
        """An output replaces the one before it from that host and script, and is compared with nothing else."""
        thread, earlier = Thread.opened_by(mention), self._recent[mention.conversation.id]
        self.threads.append(thread)
        self.mentions[mention.id], self.thread_of[mention.id] = mention, thread
        if earlier and not (old := self.thread_of[earlier[-1].id]).successor and thread.supersede(old):
            old.become("superseded", mention.at)
        earlier.append(mention)

    def _judge_all(self, later: Mention) -> list[Found]:
        """The best judgement for each earlier thread that there is one for, best first. A verdict beats any."""
        verdicts = self._judged.get(later.id, {})
        judged = [
            (self.mentions[id], Judgement(relation, 2)) for id, relation in verdicts.items() if id in self.thread_of
        ]
        for earlier in dict.fromkeys(self._near(later)):
            if earlier.id not in verdicts and (judgement := self._judge(earlier, later)):
                judged.append((earlier, judgement))
                if not judgement.sure:
                    self.doubts.append((earlier, later, judgement))
        judged.sort(key=lambda j: (j[1].score < 2, j[1].relation == "unrelated", not j[1].sure, -j[1].score))
        best: dict[Thread, Found] = {}
        for earlier, judgement in judged:
            thread = self.thread_of[earlier.id]
            if thread not in best and not self.kept_apart(thread, later):
                best[thread] = Found(earlier, thread, _fitting(judgement, earlier, later))
        return list(best.values())

    def _near(self, later: Mention) -> Iterator[Mention]:
        keys = later.keys
        if not later.candidate.signal:
            yield from self._indexes[later.family].near(keys, _NEAR)
            yield from (m for m in self._recent[later.conversation.id][-_RECENT:] if m.family == later.family)
        if can_close(later):
            keys |= terms(plain(later.nearby)) if later.candidate.signal else later.gist.words
            for kind in WAITING:
                yield from self._indexes[kind].near(keys, _NEAR // 2)

    def _judge(self, earlier: Mention, later: Mention) -> Judgement | None:
        thread = self.thread_of[earlier.id]
        if earlier.family != later.family:
            return closes(earlier, later) if thread.status == "open" else None
        same = restates(earlier, later)
        if same and same.relation == "same":
            # Checked against the first wording too, or small steps would lead a thread to another subject.
            first = thread.founder
            drifts = earlier is not first and first.candidate.status != "proposed" and not restates(first, later)
            return None if drifts else same
        if not (later.sure and earlier.sure) or later.family not in ("rule", "fact"):
            return None
        undecided = thread.status in ("proposed", "rejected") and later.candidate.status in ("accepted", "rejected")
        contest = (undecided and takes_up(earlier, later)) or contests(earlier, later)
        if thread.status == later.candidate.status == "accepted" and not (contest and contest.relation == "supersedes"):
            contest = revises(earlier, later) or contest
        return contest or same

    def _settle(self, mention: Mention, found: list[Found]) -> Thread:
        """Adds the mention to the thread that it restates, or opens one."""
        same = [f for f in found if f.judgement.relation == "same" and self._joins(f.thread, mention)]
        if same and (same[0].judgement.sure or len(same) == 1 or same[0].judgement.score > same[1].judgement.score):
            thread = same[0].thread
            thread.join(mention)
        else:
            thread = Thread.opened_by(mention)
            self.threads.append(thread)
        self.thread_of[mention.id] = thread
        self._recent[mention.conversation.id].append(mention)
        wording = (thread, mention.gist, mention.sure)
        if wording not in self._indexed:
            self._indexed.add(wording)
            self._indexes[mention.family].add(mention, mention.keys)
        return thread

    def _joins(self, thread: Thread, mention: Mention) -> bool:
        status = mention.candidate.status
        if not mention.sure:
            return status in (thread.status, "proposed") or (status, thread.status) == ("accepted", "superseded")
        if not thread.sure:
            return status == thread.status or thread.status == "proposed"
        if status != thread.status and status != "proposed" and not self.may_end(thread, mention):
            return False
        if (status, thread.status) == ("rejected", "accepted"):
            return mention.by_user and not thread.by_user and thread.kind == "decision"  # a veto
        if (status, thread.status) == ("superseded", "accepted"):
            return mention.by_user or not thread.by_user
        if (status, thread.status) == ("proposed", "rejected"):
            return thread.mentions[-1].same_turn(mention)
        return thread.status in _JOINS[status]

    def _close(self, mention: Mention, thread: Thread | None, found: list[Found]) -> None:
        found = [f for f in found if f.thread.status == "open" and self.may_end(f.thread, mention)]
        if not can_close(mention):
            return
        for f in found:
            rivalled = sum(other.judgement.score >= f.judgement.score for other in found) > 1
            if not f.judgement.sure and rivalled and f.judgement.score < 0.9:
                continue
            if f.thread.by_user and not mention.by_user and mention.family == "rule":
                continue  # the assistant's own choice does not answer what the user left open
            f.thread.end("closed", mention, "closes")
            if thread and mention.sure and f.thread.sure and mention.candidate.kind != "outcome":
                f.thread.link("settled_by", thread)

    def _contest(self, mention: Mention, thread: Thread, found: list[Found]) -> None:
        status = mention.candidate.status
        if status not in ("accepted", "proposed", "superseded"):
            return
        holding = [f for f in found if f.thread.current]
        shown = any(f.judgement.relation == "supersedes" and f.judgement.sure for f in holding)
        likely = [f for f in holding if f.judgement.relation == "supersedes" and not f.judgement.sure]
        for f in found:
            old, supersedes = f.thread, f.judgement.relation == "supersedes"
            if old.status in ("proposed", "rejected"):
                if supersedes and status == "accepted":
                    self._settle_option(f, mention, thread)
            elif old.status == "superseded":
                if supersedes and status != "proposed" and not old.successor and not old.reviewed:
                    thread.supersede(old)
            elif not f.judgement.sure and (shown or (supersedes and len(likely) > 1 and not mention.gist.dropped)):
                continue  # what seems to replace several records may only share their words
            elif supersedes and (f.judgement.sure or len(likely) == 1) and self._overrules(mention, old):
                self.replace(old, thread, mention)
                _carry_over(old, thread, mention)
            elif not (mention.from_dialogue or f.earlier.from_dialogue or f.judgement.sure) or not self.may_end(
                old, mention
            ):
                continue
            elif status == "accepted" or (status == "proposed" and old.by_user and supersedes):
                self.conflict(old, thread)

    def _settle_option(self, found: Found, mention: Mention, thread: Thread) -> None:
        option = found.thread
        if option.linked("settled_by") or not self.may_end(option, mention):
            return
        option.link("settled_by", thread)
        if option.status == "proposed" and mention.by_user and turns_down(found.earlier, mention):
            option.end("rejected", mention, "rejects")

    def _overrules(self, mention: Mention, old: Thread) -> bool:
        if mention.candidate.status == "proposed" or (old.by_user and not mention.by_user):
            return False
        latest = max(old.mentions, key=lambda m: (m.sure, m.candidate.status != "proposed", m.order))
        return self.may_end(old, mention) and (mention.surely_after(latest) or bool(mention.gist.dropped))

    def replace(self, old: Thread, new: Thread, mention: Mention) -> None:
        if new.supersede(old):
            old.end("superseded", mention, "supersedes")

    def _meet_again(self, mention: Mention, thread: Thread, old: Thread) -> None:
        """The same option as a thread that it could not join."""
        status = mention.candidate.status
        if status == "rejected" and old.current:
            if self._overrules(mention, old):
                self.replace(old, thread, mention)
            return
        given_up = old.status in ("rejected", "superseded") and not mention.same_turn(old.mentions[-1])
        if given_up and status in ("accepted", "proposed") and thread.mentions == [mention] and old.kind != "outcome":
            thread.link("revives", old)
            holds = old.line()[-1]
            if holds.current and holds is not thread and not self.kept_apart(holds, mention):
                self.conflict(holds, thread)


def _carry_over(old: Thread, new: Thread, mention: Mention) -> None:
    """What a change leaves of the old rule goes into the new record, with its quote. A model words this by itself."""
    if new.mentions != [mention] or mention.candidate.extractor != "offline" or not mention.from_dialogue:
        return
    stated = old.ranked()[0]
    whole = as_it_stands(old.statement or stated.candidate.statement, mention.candidate.statement)
    if whole and old.successor is new and new.statement is None:
        new.statement = whole
        new.aftermath += [c for c in old.aftermath if c.purpose == "explains"]
        new.quote(stated, "explains")


def can_close(mention: Mention) -> bool:
    candidate = mention.candidate
    if candidate.kind == "outcome":
        return True
    return mention.sure and candidate.status in ("accepted", "superseded") and candidate.kind != "script"


def _fitting(judgement: Judgement, earlier: Mention, later: Mention) -> Judgement:
    """A model may name a relation that the kinds of the pair cannot have."""
    relation = judgement.relation
    if earlier.candidate.kind in WAITING:
        if later.candidate.kind not in WAITING:
            relation = "closes" if relation in ("closes", "supersedes") else "unrelated"
        elif relation != "same" or earlier.family != later.family:
            relation = "unrelated"
    elif relation == "closes":
        relation = "supersedes" if earlier.candidate.status == "proposed" else "unrelated"
    elif relation == "same" and earlier.family != later.family:
        relation = "unrelated"
    return judgement._replace(relation=relation)
