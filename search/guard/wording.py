"""Findings in words: for a terminal, an agent, and the annotations of GitHub and GitLab."""

from collections.abc import Iterator
from typing import Any

from ...knowledge.hashing import digest
from ...renderers.citations import day, short_id
from ...renderers.markdown import shorten
from ...text.echo import ANSWER
from .findings import Finding

_WIDTH = 300
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def one_line(finding: Finding) -> str:
    record = finding.record
    why = f" Why: {shorten(record.rationale, _WIDTH)}" if record.rationale else ""
    return f"{record.id}: {_statement(finding).rstrip('.')}.{why} (The change {finding.reason}; {ANSWER}.)"


def lines(finding: Finding) -> Iterator[str]:
    """Yields the record with its why and quote, and then what the change does to it."""
    record, said = finding.record, finding.record.evidence[0]
    yield f"{record.id}  {_statement(finding)}"
    if record.rationale:
        yield f"Why: {shorten(record.rationale, _WIDTH)}"
    yield f"> {shorten(said.quote, _WIDTH)}"
    yield f"— {said.role}, {shorten(said.title, 60)}, {day(said.at)}, {short_id(said.conversation_id)} turn {said.turn}"
    yield _reason(finding)


def row(finding: Finding) -> dict[str, Any]:
    place = {"level": finding.level, "path": finding.path, "line": finding.line}
    return place | {"reason": _reason(finding), "record": finding.record.model_dump(mode="json")}


def workflow_command(finding: Finding, strict: bool) -> str:
    """Returns an annotation for GitHub Actions, on one line whatever the record and the path hold."""
    kind = "notice" if finding.level == "touches" else "error" if strict and finding.fails else "warning"
    properties = {"file": finding.path, "line": str(finding.line), "title": f"{finding.level} {finding.record.id}"}
    listed = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{kind} {listed}::" + "\n".join(lines(finding)).translate(_IN_MESSAGE)


def code_quality(finding: Finding) -> dict[str, Any]:
    """Returns an entry of GitLab's Code Quality report."""
    return {
        "description": f"{finding.level.capitalize()} {' '.join(lines(finding))}",
        "check_name": f"onrecord-{finding.level}",
        "fingerprint": digest(finding.record.id, finding.level),
        "severity": "major" if finding.level == "undoes" else "info",
        "location": {"path": finding.path, "lines": {"begin": finding.line}},
    }


def _reason(finding: Finding) -> str:
    return f"The change {finding.reason}." + " A commit's message says that this is meant." * finding.meant


def _statement(finding: Finding) -> str:
    return "Turned down: " * (finding.record.status == "rejected") + shorten(finding.record.statement, 2 * _WIDTH)
