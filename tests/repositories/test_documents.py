import pytest
from support import commit

from onrecord.knowledge.conversation import DOCUMENT, Conversation
from onrecord.sources.documents import kept
from onrecord.sources.documents.sections import date_in, sections, stated_date
from onrecord.sources.git.commits import read
from onrecord.text.echo import PAGE_START
from onrecord.text.markdown import headings

LIST = """# Decisions
Last updated: 2026-06-01

## D-11 Weigh in grams
**Date:** 3 March 2026

### Why
Floats lost a gram.

```sh
# not a heading
```

## D-12 Print on rolls
Sheets jam.
"""


def found_in(repo):
    return {c.id: c for c in read(repo, ()) if isinstance(c, Conversation) and c.source == DOCUMENT}


@pytest.mark.parametrize(
    ("path", "collection"),
    [
        ("docs/adr/0001-use-grams.md", "adr"),
        ("doc/architecture/decisions/0002-record-decisions.md", "adr"),
        ("docs/arch/ADR-003_labels.rst", "adr"),
        ("docs/adr/README.md", None),
        ("docs/adr/0000-template.md", None),
        ("DECISIONS.md", "decisions"),
        ("docs/decisions/DECISION_LOG.md", "decisions"),
        ("notes/Open Questions.md", "questions"),
        ("CURRENT.md", "current"),
        ("REQUIREMENTS.md", "requirements"),
        ("requirements.txt", None),
        ("dev-requirements.txt", None),
        ("WORKLOG.md", "log"),
        ("docs/log/2026-03-02.md", "log"),
        ("2026-03-02-worklog.md", "log"),
        ("logs/2026-03-02.txt", None),
        ("_posts/2026-03-02-hello.md", None),
        ("CHANGELOG.md", None),
        ("decisions.py", None),
    ],
)
def test_documents_are_told_by_their_path(path, collection):
    assert kept.collection_of(path) == collection


def test_an_adr_is_one_turn_with_its_own_date(tmp_path):
    text = "# 1. Use grams\n\nDate: 2025-01-09\n\n## Status\n\nAccepted\n\n## Scales\n\nThey report grams."
    commit(tmp_path / "orchard", "Add", {"docs/adr/0001-grams.md": text})
    adr = found_in(tmp_path / "orchard")["doc:orchard:docs/adr/0001-grams.md"]
    assert (adr.title, adr.collection, adr.repository) == ("1. Use grams", "adr", "orchard")
    assert [(t.anchor, t.role, t.text, t.at) for t in adr.turns] == [("text", "user", text, "2025-01-09T00:00:00Z")]
    assert [a.target for a in adr.activities] == ["docs/adr/0001-grams.md"]


def test_a_section_without_a_date_has_that_of_the_commit_that_added_it(tmp_path):
    repo = tmp_path / "orchard"
    commit(repo, "Add", {"my docs/DECISIONS.md": LIST}, day="2026-04-01")
    commit(repo, "More", {"my docs/DECISIONS.md": LIST + "\n## Ship weekly\nYes."}, day="2026-05-01")
    with (repo / "my docs/DECISIONS.md").open("a", encoding="utf-8") as file:
        file.write("\n## Not committed\n")
    (document,) = found_in(repo).values()
    assert [(t.text.split("\n")[0], t.at and t.at[:10]) for t in document.turns] == [
        ("# Decisions", "2026-04-01"),
        ("## D-11 Weigh in grams", "2026-03-03"),
        ("## D-12 Print on rolls", "2026-04-01"),
        ("## Ship weekly", "2026-05-01"),
        ("## Not committed", None),
    ]
    assert "Floats lost a gram" in document.turns[1].text


def test_moving_a_document_changes_no_date(tmp_path):
    repo = tmp_path / "orchard"
    commit(repo, "Add", {"DECISIONS.md": LIST}, day="2026-04-01")
    (repo / "DECISIONS.md").unlink()
    commit(repo, "Move", {"doc/decision-log.md": LIST + "\n## Ship weekly"}, day="2026-05-01")
    (repo / "doc").rename(repo / "docs")
    commit(repo, "Move again", day="2026-06-01")
    (document,) = found_in(repo).values()
    assert [turn.at[:10] for turn in document.turns] == ["2026-04-01", "2026-03-03", "2026-04-01", "2026-05-01"]


def test_only_imported_adrs_are_dated_by_the_month_that_they_open_with(tmp_path):
    repo = tmp_path / "orchard"
    imported = ["In March 2019, we chose grams.", "We chose rolls. In May 2018 sheets jammed.", "In June 2030 we stop."]
    commit(repo, "Import", {f"adr/{n}.md": f"# T\n\n{text}" for n, text in enumerate(imported)}, day="2026-04-01")
    commit(repo, "Decide", {"adr/3.md": "# T\n\nIn March 2019 we chose grams. Now: ounces."}, day="2026-05-01")
    dates = [adr.started_at[:10] for adr in found_in(repo).values()]
    assert dates == ["2019-03-01", "2026-04-01", "2026-04-01", "2026-05-01"]


def test_anchors_survive_new_sections_above_even_where_headings_look_alike():
    def day(n):
        return f"## 2026-03-0{n}\n### Done\nStep {n}.\n## D-1{n} Use grams\nYes.\n"

    before = {s.anchor: s.text for s in sections(day(2) + day(1))}
    after = {s.anchor: s.text for s in sections(day(3) + day(2) + day(1))}
    assert (len(before), len(after)) == (6, 9)
    assert before.items() <= after.items()


def test_equal_headings_get_different_anchors():
    assert len({s.anchor for s in sections("## Note\nSame.\n## Note\nSame.\n## Note\nAnother one.")}) == 3


def test_a_date_in_a_heading_holds_for_what_is_below_it():
    found = sections("Log\n===\n\nMarch 2, 2026\n---\n### Done\nx\n## Later\ny")
    assert [s.at and s.at[:10] for s in found] == [None, "2026-03-02", "2026-03-02", None]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("20260302-notes", "2026-03-02"),
        ("2nd Sept 2026", "2026-09-02"),
        ("25/03/2026", "2026-03-25"),
        ("03/04/2026", None),
        ("2026-13-45", None),
    ],
)
def test_dates_are_read_only_when_they_are_certain(text, date):
    assert date_in(text) == (date and f"{date}T00:00:00Z")


def test_a_date_in_prose_is_not_the_documents_date():
    assert stated_date("Accepted by the team after the outage of 2020-01-02") is None
    assert stated_date("| Updated | 2026-05-05 |\n| Date | 2026-01-02 |") == "2026-01-02T00:00:00Z"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    text = "# Décisions\n\n## Use “grams”\nYes."
    (tmp_path / "DECISIONS.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    (document,) = kept.read(tmp_path, "orchard", lambda paths: {})
    assert "\n\n".join(turn.text for turn in document.turns) == text


def test_own_pages_and_other_peoples_files_are_not_read(tmp_path):
    repo = tmp_path / "orchard"
    foreign = ("node_modules/x/DECISIONS.md", "tests/fixtures/DECISIONS.md", ".venv/DECISIONS.md")
    page = {"docs/knowledge/DECISIONS.md": f"{PAGE_START} -->\n# Decisions"}
    commit(repo, "Add", {**dict.fromkeys(foreign, LIST), **page, ".claude/CURRENT.md": "Labels next."})
    commit(repo / "nested", "Add", {"DECISIONS.md": LIST})
    assert list(found_in(repo)) == ["doc:orchard:.claude/CURRENT.md"]


def test_an_oversized_document_is_refused_aloud(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "MAX_BYTES", 10)
    (tmp_path / "DECISIONS.md").write_text(LIST, encoding="utf-8")
    (skip,) = kept.read(tmp_path, "orchard", lambda paths: {})
    assert skip.warning and "larger than" in skip.reason


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("---\ntitle: A\n---\n# One #\n- item\n\n  ```\n  # code\n  ```\n> # quoted\n", [(3, 1, "One")]),
        ("<details>\n## One\n</details>\n\nTwo\n---\n\nA wrapped\nline\n---\n", [(1, 2, "One"), (4, 2, "Two")]),
        ("= One\n\n=== Two\n", [(0, 1, "One"), (2, 3, "Two")]),
        ("=====\nOne\n=====\n\n**Bold**\n---\n", [(1, 1, "One")]),
    ],
    ids=["code", "underlines", "asciidoc", "rst"],
)
def test_headings_are_found_with_their_lines(text, found):
    assert list(headings(text)) == found
