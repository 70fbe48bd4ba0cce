"""Finds the commits that undid records: by what their messages say, and by what the guard makes of their changes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ....extractors.consolidation.undoing import Undoing, may_declare, named_by, restates, undoing_in
from ....knowledge.conversation import Conversation
from ....knowledge.hashing import digest
from ....knowledge.records import Citation, Record
from ....search.guard.change import FileChange
from ....search.guard.findings import Finding, findings
from ....search.guard.lines import spelling, words_in
from ....search.guard.reading import text_of
from ....search.guard.whole import is_product
from ....sources.git import changes
from ....sources.git.changes import Edit
from ....sources.git.repositories import Repository
from ....text.terms import plain, terms
from .cache import Cache

_KINDS = ("decision", "requirement", "preference")
_LATEST = 300  # commits whose changes are read
_SAID = 0.3  # of a statement's words, in the message
_MOST_FILES = 30
_SLIGHT_FILES, _SLIGHT_LINES = 3, 12  # the most that a commit changes whose message says nothing


class _Rule(NamedTuple):
    record: Record
    said: str  # last; a later word for it, or a person's confirmation, outweighs a commit
    commits: set[str | None]  # its own
    version: str

    @classmethod
    def of(cls, record: Record) -> "_Rule":
        said = max((c.at for c in record.evidence if c.at and c.purpose != "supersedes"), default="")
        commits = [record.sha, *record.landed_in, *record.linked("implemented_by")]
        version = digest(record.id, record.status, record.statement, record.rationale, commits, length=8)
        return cls(record, said, set(commits), version)


class Undone:
    def __init__(
        self,
        repository: Repository,
        head: str,
        cache: Cache,
        commits: Sequence[Conversation],
        reverts: Mapping[str, str],
    ) -> None:
        """Only commits under HEAD count, and not once they are reverted."""
        self._repository, self._head, self._cache = repository, head, cache
        self._history = history = changes.commits(repository, "--date-order", head)
        read = {commit.id: commit for commit in commits if reverts.get(commit.id) not in history}
        self._commits = [read[sha] for sha in history if sha in read]

    def of(self, records: Sequence[Record], known: Collection[str]) -> dict[str, Citation]:
        """Returns by record the words of the first commit that undid it. `known` commits are read however old."""
        rules = [_Rule.of(r) for r in records if r.kind in _KINDS and r.status in ("accepted", "superseded")]
        first = min((rule.said for rule in rules), default="~")
        named: dict[str, list[str]] = {}
        read: dict[str, tuple[Undoing, list[Record]]] = {}
        wanted: dict[str, object] = {}
        for n, commit in enumerate(self._commits):
            sha, at, recent = commit.id, commit.started_at or "", n < _LATEST or commit.id in known
            if at < first or not (recent or may_declare(commit)) or not (undoing := undoing_in(commit)):
                continue
            earlier = [rule for rule in rules if "" < rule.said <= at and sha not in rule.commits]
            read[sha] = undoing, [rule.record for rule in earlier if rule.record.status == "accepted"]
            named[sha] = [rule.record.id for rule in rules if rule.record.id in undoing.ids and rule.said <= at]
            if undoing.ids or not earlier:
                continue
            if undoing.declares and (record := named_by(undoing, [rule.record for rule in earlier])):
                named[sha].append(record.id)
            if recent and 0 < len(commit.activities) <= (_MOST_FILES if undoing.goes_back else _SLIGHT_FILES):
                now = [self._tree.get(file.target) for file in commit.activities]
                wanted[sha] = sha, commit.turns[0].text, now, "".join(rule.version for rule in earlier)
        shown = self._cache.values("undone", wanted, lambda new: dict(self._by_changes({s: read[s] for s in new})))
        holding = {rule.record.id for rule in rules if rule.record.status == "accepted"}
        return {id: read[sha][0].quote for sha in read for id in (*named[sha], *shown.get(sha, ())) if id in holding}

    @cached_property
    def _tree(self) -> dict[str, str]:
        return changes.tree(self._repository, self._head)

    def _by_changes(self, read: Mapping[str, tuple[Undoing, list[Record]]]) -> Iterator[tuple[str, list[str]]]:
        for sha, edits in list(
            changes.edits(self._repository, {sha: self._history[sha][1] for sha in read}, is_product)
        ):
            undoing, records = read[sha]
            worth = any(_shared(undoing, record) for record in records) if undoing.goes_back else False
            if not (worth or _exchanges_a_word(edits, records)):
                yield sha, []
                continue
            names = [
                name for edit in edits for name in (edit.old_blob, f"{sha}:{edit.path}", f"{self._head}:{edit.path}")
            ]
            texts = [text_of(content) or "" for _, content in changes.blobs(self._repository, names)]
            files = [
                FileChange(edit.path, texts[3 * n], texts[3 * n + 1], edit.old_path) for n, edit in enumerate(edits)
            ]
            now = {edit.path: texts[3 * n + 2] for n, edit in enumerate(edits)}
            found = findings(self._repository, self._history[sha][1], files, records)
            yield sha, [one.record.id for one in found if _settles(undoing, one) and _stands(one, now[one.path])]


def _shared(undoing: Undoing, record: Record) -> bool:
    stated = terms(plain(record.statement))
    return len(undoing.words & stated) >= max(2, _SAID * len(stated))


def _exchanges_a_word(edits: Sequence[Edit], records: Sequence[Record]) -> bool:
    """A quick look: whether a slight change drops a statement's number, or puts one of its words for another."""
    hunks = [hunk for edit in edits for hunk in edit.hunks]
    if sum(len(went) + len(came) for went, came in hunks) > _SLIGHT_LINES:
        return False
    went, came = (
        _spellings(b"\n".join(b"\n".join(h[side]) for h in hunks).decode(errors="replace")) for side in (0, 1)
    )
    return any(
        (lost := own & (went - came)) and (own & (came - went) or any(word[0].isdigit() for word in lost))
        for own in (_spellings(record.statement) for record in records)
    )


def _spellings(text: str) -> set[str]:
    return set(map(spelling, words_in(text)))


def _settles(undoing: Undoing, finding: Finding) -> bool:
    """The change must leave no doubt, or the message must bear it out."""
    if finding.level != "undoes" or restates(undoing, finding.record):
        return False
    return finding.certain or (undoing.goes_back and _shared(undoing, finding.record))


def _stands(finding: Finding, now: str) -> bool:
    """Whether HEAD still has the lines that came, and lacks one that went."""
    rows = set(map(str.strip, now.split("\n")))
    went, came = ({row.strip() for row in side.acting} for side in (finding.piece.went, finding.piece.came))
    if finding.certain:
        return came <= rows and not went <= rows
    return bool(went - came - rows) if went - came else came <= rows
