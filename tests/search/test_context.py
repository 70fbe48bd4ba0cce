import io
import subprocess
import sys

import pytest
from search_support import citation, id_of, record, stock
from support import conversation, onrecord

from onrecord.knowledge.records import CodeSpan
from onrecord.search.context import pack
from onrecord.search.context.amending import CHANGED, amendments
from onrecord.search.context.asking import context_for, opening
from onrecord.search.context.sections import weighty_sections
from onrecord.text import echo, passages

QUIET = "Reminder texts are never sent between 21:00 and 08:00; they must be queued until the morning instead."
RECAP = f"Done. In short:\n\n- Renamed the helper.\n\n{QUIET}\n\nCommitted and pushed the changes to the main branch."
LOANS = "Overdue loans must be written off after 60 days, and the borrower is never charged more than 40 euros."
SHORTER = "Overdue loans must now be written off after 45 days. The rest stays as it is."
SQLITE = "Always keep the catalogue of tools in one SQLite database, never in a server."
EXPORT = "Export the membership ledger as CSV, never as a spreadsheet"
ABOUT_TEXTS = "reminder texts are sent at night and not queued until the morning"
OTHERS = [
    "Invoices must always be numbered without gaps, since the auditor requires it.",
    "Passwords must be hashed with Argon2, never with a fast hash.",
    "The public map must never show a member's home address.",
]


def chat(id, *texts, day="2026-03-02", project="shed"):
    return conversation(*texts, id=id, day=day, title="Work", project=project)


@pytest.fixture
def shed(home):
    def fill():
        tied = {"code": (CodeSpan(path="src/export.py", start=1, end=9),), "importance": 0.6}
        dead = {"status": "superseded", "ended": "2026-04-01", "evidence": (citation(SQLITE, "db"),)}
        stock(
            home,
            chat("texts", "Tidy the sender.", RECAP),
            chat("loans", LOANS),
            chat("shorter", SHORTER, day="2026-06-01"),
            chat("db", SQLITE),
            chat(
                "elsewhere", "Always water the greenhouse ferns with rainwater, never from the tap.", project="garden"
            ),
            *(chat(f"other-{n}", text) for n, text in enumerate(OTHERS)),
            records=[record(EXPORT, project="shed", **tied), record(SQLITE, project="shed", **dead)],
        )
        return lambda prompt="", **options: context_for(home.path, prompt, **{"project": "shed", **options})

    return fill


def command(monkeypatch, prompt, *arguments, expect=0):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(prompt), encoding="utf-8"))
    return onrecord("context", *arguments, expect=expect)


def test_a_rule_is_cited_marked_as_data_and_said_once(home, shed):
    ask = shed()
    head, entry = ask(ABOUT_TEXTS, conversation="a").split("\n")
    assert echo.ANSWER in head
    assert entry == f"- {QUIET} (said by the assistant, 2026-03-02; texts 1)"
    assert QUIET in onrecord("show", "texts", 1).out
    assert SQLITE in onrecord("show", id_of(SQLITE)).out
    assert {passage.kind for passage in passages.split(f"{head}\n{entry}")} == {"echo"}
    assert ask(ABOUT_TEXTS, conversation="a") == ""
    assert QUIET in ask(ABOUT_TEXTS, conversation="b")
    assert EXPORT in opening(home.path, project="shed", conversation="a")
    assert ask(paths=["src/export.py"], conversation="a") == ""
    assert QUIET in ask(ABOUT_TEXTS, conversation="a")

    for prompt in ("", "yes", "commit this and push the changes", 'what is a "monad" OR NEAR(', "\ud800"):
        assert ask(prompt) == ""
    assert ask("water the greenhouse ferns with rainwater from the tap") == ""
    assert "garden" in ask("water the greenhouse ferns with rainwater from the tap", project=None)
    assert "SQLite" not in ask("keep the catalogue of tools in one SQLite database or a server").replace(
        f"RULED OUT: {SQLITE}", ""
    )

    said = ask("overdue loans are written off and the borrower is charged")
    assert said.index(SHORTER) < said.index(f"written off after {CHANGED}") < said.index("40 euros")
    assert "60" not in said

    assert id_of(EXPORT) in ask(paths=["C:\\work\\shed\\src\\export.py"])
    assert ask(paths=["tests/export.py"]) == ""
    sizes = [len(ask(ABOUT_TEXTS, max_chars=room)) + 1 - room for room in range(1, 400, 7)]
    assert max(sizes) <= 0
    assert "…" in ask(ABOUT_TEXTS, max_chars=240)


def test_the_model_finds_a_rule_in_other_words(transformer, shed):
    ask = shed()
    assert QUIET in ask("a member was woken by our reminder SMS in the middle of the night")
    assert ask("explain how a bloom filter works, with a small example") == ""


def test_the_command_names_what_is_wrong_and_mends_its_pack(home, shed, monkeypatch, tmp_path):
    assert "Nothing is stored" in command(monkeypatch, b"hello", expect=1).err
    shed()
    assert "No project has that name" in command(monkeypatch, b"hello", "--project", "nope", expect=2).err
    assert command(monkeypatch, b"\xff\x00" * 200_000).out == ""
    pack.files(home.path)[0].write_bytes(b"damaged")
    assert QUIET in command(monkeypatch, ABOUT_TEXTS.encode("utf-16")).out
    for name, expect in (("shed", 0), ("stranger", 1)):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
        monkeypatch.chdir(tmp_path / name)
        said = command(monkeypatch, ABOUT_TEXTS.encode(), expect=expect)
        assert (QUIET in said.out, "--project" in said.err) == (not expect, bool(expect))


def test_what_is_forgotten_is_in_no_byte_of_the_pack(home, shed):
    ask = shed()
    assert b"rainwater" in pack.files(home.path)[0].read_bytes()
    onrecord("forget", "--conversation", "elsewhere", "--yes")
    (file,) = pack.files(home.path)
    assert b"rainwat" not in file.read_bytes()
    assert QUIET in ask(ABOUT_TEXTS, project=None)


def test_asking_loads_no_slow_library():
    code = "import sys, onrecord.search.context.asking; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout
    assert {"duckdb", "numpy", "pydantic", "typer"}.isdisjoint(loaded.split())


def test_sections_keep_a_short_list_together_and_leave_out_logs_and_questions():
    text = """Limits:
- uploads must never exceed 20 MB
- only PDF files are accepted

Should we always keep the originals in cold storage instead?

12:00:01 the worker must never be restarted while it holds the lock"""
    ((section,),) = weighty_sections([text])
    assert (section.text, section.lead) == ("uploads must never exceed 20 MB; only PDF files are accepted", "Limits")


@pytest.mark.parametrize(
    ("later", "old_label", "rest"),
    [
        ("Overdue loans are no longer written off, and no borrower is charged.", "said by the user", [""]),
        ("Overdue loans are written off after 45 days.", "decision by the user, confirmed", []),
        ("Gift vouchers expire after 45 days.", "said by the user", []),
        ("Overdue loans are now written off after 60 days, charged at 40 euros.", "said by the user", []),
    ],
)
def test_what_takes_the_place_of_a_rule(later, old_label, rest):
    texts = [(LOANS, old_label), (later, "said by the user"), *((text, "in a commit") for text in OTHERS * 8)]
    notes = [
        pack.Note(f"{n:012}", "shed", text, "", label, f"2026-0{1 + (n == 1)}-01", str(n), 0, None, 0.5)
        for n, (text, label) in enumerate(texts)
    ]
    assert [left for _, _, left in amendments(notes, None)] == rest
