"""Gives one project's records what the checks against its repositories found."""

import re
from collections.abc import Mapping, Sequence

from ....knowledge.conversation import COMMIT, Conversation
from ....knowledge.errors import OnrecordError, describe
from ....knowledge.records import Record
from ....knowledge.store import code
from ....knowledge.store.working import Store
from ....redaction import Redactor
from ...progress import Progress
from . import Heads
from .cache import Cache
from .checking import Check, Finding
from .undone import Undone

_KINDS = ("decision", "requirement", "preference", "learning", "outcome", "legacy_fact", "data_source")
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})", re.MULTILINE)


def with_code(
    store: Store,
    redactor: Redactor,
    progress: Progress,
    records: Sequence[Record],
    conversations: Mapping[str, Conversation],
    heads: Heads,
    before: Sequence[Record],
) -> tuple[list[Record], list[Record]]:
    """Returns one project's records with `in_code`, `code` and `removed_in`, and apart those that now need review."""
    checked = [record for record in records if record.kind in _KINDS and not record.collected]
    if not checked:
        return list(records), []
    project, commits = checked[0].project, [c for c in conversations.values() if c.source == COMMIT and c.turns]
    titles = {commit.id: commit.title for commit in commits}
    reverts = {sha: commit.id for commit in commits for sha in _REVERTS.findall(commit.turns[0].text)}
    reverts = {sha: by for sha, by in reverts.items() if by not in reverts}
    # A repository that cannot be read today brings nothing back to life.
    known = {r.id: Finding("gone", (), r.removed_in, quote=r.undoing) for r in before if r.removed_in in titles}
    cache, found = Cache(redactor.key, code.load(store, project)), [] if heads else [known]
    for repository, head in heads.items():
        try:
            own = Check(repository, head, cache, titles, reverts).findings(checked)
            undone = Undone(repository, head, cache, commits, reverts).of(checked, {r.removed_in or "" for r in before})
            found.append(own | {id: Finding("gone", (), c.conversation_id, quote=c) for id, c in undone.items()})
        except (OnrecordError, OSError) as error:
            progress.warn(f"Records of {project} were not checked against one of its repositories ({describe(error)}).")
            found.append(known)
    added = {key: value for key, value in cache.used.items() if key not in cache.stored}
    code.save(store, project, added, cache.stored.keys() - cache.used.keys())
    findings = [_agreed([one.get(record.id, Finding()) for one in found]) for record in records]
    labels = {path: redactor.label(path) for path in {span.path for finding in findings for span in finding.code}}
    linked = {id for r in records for link in r.links if link.type != "implemented_by" for id in (r.id, link.target)}
    kept: list[Record] = []
    doubtful: list[Record] = []
    for record, finding in zip(records, findings, strict=True):
        spans = tuple(span.model_copy(update={"path": labels[span.path]}) for span in finding.code)
        update = {"in_code": finding.in_code, "code": spans, "removed_in": finding.removed_in}
        update |= {"evidence": (*record.evidence, finding.quote)} if finding.quote else {}
        # Either the chat went back on it or the names changed, so it is shown neither as holding nor as gone.
        waits = finding.doubtful and not (record.reviewed or record.id in linked or record.model)
        (doubtful if waits else kept).append(record.model_copy(update=update))
    return kept, doubtful


def _agreed(findings: Sequence[Finding]) -> Finding:
    """Code in any repository is present. That it never landed takes the word of all."""
    return min(
        findings,
        key=lambda one: (one.in_code != "present", not one.removed_in, one.in_code == "gone", not one.doubtful),
    )
