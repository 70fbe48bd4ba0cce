"""What a project's commits show of its chats: decisions carried out and promises kept."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta

from ...knowledge.conversation import COMMIT, Conversation
from ...knowledge.records import Candidate
from ...text.passages import Passage
from ...text.terms import numbers, plain, share, stems, terms
from ..citing import cite
from .index import Index
from .judges.rules.closing import closes
from .judges.rules.rivals import OPTIONS
from .mentions import Mention
from .references import adr_of
from .sweep import Sweep
from .threads import Thread

_PREFIX = re.compile(r"^(?:\w+(?:\([^)]*\))?!?: |\[[^\]]+\] )+| \(#\d+\)$")
_NO_WORK = re.compile(r"(?:Revert|Merge|WIP|fixup!|squash!)\b", re.IGNORECASE)
_CITES_ADR = re.compile(r"\badr[-_ #]*(\d{1,4})\b", re.IGNORECASE)
_FOLLOWS = re.compile(
    r"\b(?:implement\w*|in line with|as per|(?:decided|agreed) in)\b[^.\n]{0,40}\badr\b", re.IGNORECASE
)
_PROSE = (".md", ".markdown", ".rst", ".adoc")
_ABOUT_IT = stems("test document describe explain propose plan todo comment typo investigate prepare adr")
_WITHIN = timedelta(days=60)
_MOST = 3


def follow_commits(sweep: Sweep, conversations: Mapping[str, Conversation]) -> None:
    wanting = [t for t in sweep.threads if t.sure and t.kind in ("decision", "requirement", "promise")]
    wanting = [t for t in wanting if t.status not in ("proposed", "rejected") and not t.founder.from_commit]
    if not wanting:
        return
    commits = sorted(
        (c for c in conversations.values() if c.source == COMMIT), key=lambda c: (c.started_at or "", c.id)
    )
    reverted = {sha for mention in sweep.mentions.values() for sha in mention.candidate.replaces}
    index: Index[Mention] = Index()
    citing: dict[int, list[Mention]] = defaultdict(list)
    for subject in _subjects(commit for commit in commits if commit.id not in reverted):
        index.add(subject, terms(plain(subject.candidate.statement)))
        for number in {int(number) for number in _CITES_ADR.findall(subject.conversation.turns[0].text)}:
            citing[number].append(subject)
    for thread in wanting:
        said = thread.ranked()[0]
        thread.commits += [
            m.conversation.id for m in thread.mentions if m.from_commit and m.conversation.id not in reverted
        ]
        if (adr := adr_of(said)) and thread.kind == "decision":
            for subject in [s for s in citing.pop(adr[1], []) if _follows(said, s)][:_MOST]:
                _implement(thread, subject)
        near = sorted(index.near(said.gist.held, 30), key=lambda subject: subject.order)
        for subject in (subject for subject in near if _in_time(thread, subject)):
            if thread.kind == "promise":
                _keep_promise(sweep, thread, said, subject)
            elif len(thread.commits) < _MOST and _carries_out(said, subject):
                _implement(thread, subject)


def _implement(thread: Thread, subject: Mention) -> None:
    if subject.id not in thread.commits:
        thread.commits.append(subject.id)
        thread.quote(subject, "implements")


def _subjects(commits: Iterable[Conversation]) -> Iterator[Mention]:
    """Each commit's first line, as a report of work done."""
    for commit in commits:
        turn = commit.turns[0] if commit.turns else None
        line = turn.text.partition("\n")[0].rstrip() if turn else ""
        if turn and line and len(line) <= 200 and turn.act != "automated" and not _NO_WORK.match(line):
            report = Candidate(
                kind="outcome",
                status="accepted",
                by=turn.role,
                statement=_PREFIX.sub("", line),
                extractor="offline",
                confidence=1,
                evidence=(cite(commit, 0, Passage(0, 0, len(line), "prose", line, 0)),),
                signal=True,
            )
            yield Mention(commit.id, report, commit)


def _in_time(thread: Thread, subject: Mention) -> bool:
    """From when it was first said until a while after it was last said, and not once it had been given up."""
    times = [mention.at for mention in thread.mentions if mention.at]
    if not (times and subject.at) or subject.at < times[0]:
        return False
    if thread.status == "superseded" and subject.at >= (thread.history[-1].at or ""):
        return False
    return datetime.fromisoformat(subject.at) - datetime.fromisoformat(times[-1]) <= _WITHIN


def _keep_promise(sweep: Sweep, thread: Thread, promise: Mention, subject: Mention) -> None:
    if thread.status == "open" and sweep.may_end(thread, subject):
        judgement = closes(promise, subject)
        if judgement and judgement.relation == "closes":
            thread.end("closed", subject, "closes")
            thread.commits.append(subject.conversation.id)


def _only_prose(subject: Mention) -> bool:
    paths = [activity.target.lower() for activity in subject.conversation.activities]
    return bool(paths) and all(path.endswith(_PROSE) for path in paths)


def _follows(decision: Mention, subject: Mention) -> bool:
    """A change to the code that cites a decision record, and says that it follows it."""
    if _only_prose(subject) or subject.conversation.repository != decision.conversation.repository:
        return False
    return bool(_FOLLOWS.search(subject.conversation.turns[0].text))


def _carries_out(decision: Mention, subject: Mention) -> bool:
    """The subject names what was chosen, and little else."""
    a, b = decision.gist, subject.gist
    if _only_prose(subject):
        return False
    if a.negative != b.negative or (b.words - a.words) & _ABOUT_IT or (not a.negative and b.against & a.value):
        return False
    if not a.negative and a.against & b.value:
        return False
    if subject.conversation.title.lower().startswith(("fix", "test", "docs")) and not a.words & stems("fix"):
        return False
    shared = a.held & b.held
    # A long statement has more detail than any subject line. Then the same day must make up for it.
    same_day = (decision.at or "")[:10] == (subject.at or "")[:10]
    if same_day and not a.terse and len(a.words & b.held) >= 3 and share(b.held, a.words) >= 0.7 and len(shared) >= 2:
        return True
    if len(shared) < (2 if shared & OPTIONS or a.held == b.held else 3) or numbers(b.held) - a.words:
        return False
    if a.subject and b.subject and not (a.subject & b.held and b.subject & a.held):
        return False
    return share(a.value, b.held) >= 0.6 and share(a.held, shared) >= 0.6 and share(b.held, a.words) >= 0.7
