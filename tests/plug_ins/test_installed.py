"""The main job through diary.py, which pip installs as a separate package."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from chat_files import save, zipped
from redaction_samples import password
from support import onrecord

from onrecord.knowledge import ledger, registry

ENTRY_POINTS = """
[onrecord.readers]
diary = onrecord_diary:READER
[onrecord.providers]
parrot = onrecord_diary:Parrot
[onrecord.extractors]
henceforth = onrecord_diary:Henceforth
[onrecord.judges]
latest = onrecord_diary:Latest
[onrecord.trackers]
slate = onrecord_diary:Slate
"""
BOOK, TABLET = "Henceforth visitors sign the paper book.", "Henceforth guests check themselves in on a tablet."
RUN = ("run", "in", "--out", "out")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diary")
    about = {
        "METADATA": "Metadata-Version: 2.1\nName: onrecord-diary\nVersion: 1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
        "entry_points.txt": ENTRY_POINTS,
    }
    files = {f"onrecord_diary-1.dist-info/{name}": text for name, text in about.items()}
    wheel = folder / "onrecord_diary-1-py3-none-any.whl"
    wheel.write_bytes(zipped(files | {"onrecord_diary.py": Path(__file__).with_name("diary.py").read_bytes()}))
    pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir", "install"]
    subprocess.run([*pip, "--no-index", "--target", folder / "site", wheel], check=True, capture_output=True)
    return folder / "site"


@pytest.fixture(autouse=True)
def installed(site, home, monkeypatch):
    home.create()
    monkeypatch.syspath_prepend(site)
    registry._installed.cache_clear()
    yield
    registry._installed.cache_clear()


def write(*entries, day=2):
    save(f"in/desk/{day}.json", json.dumps({"diary": f"day-{day}", "day": f"2026-03-0{day}", "entries": entries}))


def configure(home, toml):
    home.settings_file.write_text(toml, encoding="utf-8")


def records(*fields):
    return sorted(tuple(row[name] for name in fields) for row in onrecord("export", "records").rows)


def log(kind):
    return Path(f"{kind}.log").read_text(encoding="utf-8")


def test_a_reader_and_a_provider_get_redaction_the_ledger_and_the_cache(home):
    secret = password()
    write(f"The router password is {secret}", BOOK)
    configure(home, "[llm.parrot]\nword = 'Henceforth'")
    onrecord(*RUN, "--extractor", "parrot")
    assert (BOOK, "parrot") in records("statement", "extractor")
    assert f"> {BOOK}" in Path("out/desk/DECISIONS.md").read_text(encoding="utf-8")
    assert {row["source"] for row in onrecord("export", "turns").rows} == {"diary"}
    sent = log("provider")
    assert "router" in sent and secret not in sent + onrecord("export", "turns").out
    onrecord(*RUN, "--extractor", "parrot")
    assert log("provider") == sent
    assert [(charge.model, charge.usd) for charge in ledger.charges(home)] == [("parrot-1", 0.001)]


def test_an_extractor_passes_the_gate_and_sees_a_chat_once_for_each_version(monkeypatch):
    write(BOOK, "Perhaps a bell.")
    write("It rained.", day=3)
    for _ in range(2):
        onrecord(*RUN, "--extractor", "henceforth")
    assert records("statement", "extractor") == [(BOOK, "henceforth")]
    assert "a quote that is not in its turn" in onrecord("status", "--skipped").out
    assert log("extractor").splitlines() == [BOOK, "It rained."]
    monkeypatch.setattr("onrecord_diary.Henceforth.version", "2")
    onrecord(*RUN, "--extractor", "henceforth")
    assert log("extractor").count(BOOK) == 2


def test_an_extractor_that_raises_is_named_and_the_pages_are_still_written(monkeypatch):
    write(BOOK, "We decided to use Postgres because SQLite keeps locking.")
    monkeypatch.setenv("DIARY_FAULT", "extractor")
    said = onrecord(*RUN, "--extractor", "henceforth", expect=1).err
    assert "The extractor henceforth failed (ValueError)" in said and "paper" not in said
    assert "Postgres" in Path("out/desk/DECISIONS.md").read_text(encoding="utf-8")
    monkeypatch.delenv("DIARY_FAULT")
    onrecord(*RUN, "--extractor", "henceforth")
    assert records("statement") == [(BOOK,)]


@pytest.fixture
def unjudged(home, once):
    @once
    def _():
        write(BOOK)
        write(TABLET, day=3)
        onrecord(*RUN, "--extractor", "henceforth")

    assert records("status") == [("accepted",), ("accepted",)]
    configure(home, "judge = 'latest'")


@pytest.mark.parametrize("planned", [False, True])
def test_a_judge_is_asked_once_about_an_unsure_pair(home, unjudged, planned):
    if planned:  # a model's run has nominated the pairs before there was a judge
        configure(home, "[llm.parrot]\nword = 'Henceforth'")
        onrecord(*RUN, "--extractor", "parrot")
        configure(home, "judge = 'latest'")
    for _ in range(2):
        onrecord(*RUN)
    assert records("statement", "status") == [(TABLET, "accepted"), (BOOK, "superseded")]
    assert log("judge") == f"{BOOK}\n"
    assert "eplaces" in Path("out/desk/DECISIONS.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("variable", "value"), [("DIARY_FAULT", "judge"), ("DIARY_RELATION", "outranks")])
def test_a_judge_that_fails_is_asked_again(unjudged, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    said = onrecord(*RUN, expect=1).err
    assert "The judge latest failed" in said and "paper" not in said
    monkeypatch.delenv(variable)
    onrecord(*RUN)
    assert (BOOK, "superseded") in records("statement", "status")


def test_an_unknown_judge_is_a_wrong_setting(home):
    write(BOOK)
    configure(home, "judge = 'lates'")
    assert "judge: it should be one of latest" in onrecord(*RUN, expect=1).err


def test_a_tracker_is_given_an_issue_once(home):
    write(BOOK)
    configure(home, "[issues]\ntracker = 'slate'")
    onrecord(*RUN)
    onrecord("review", "add", "Do we open on Sundays?", "--kind", "open_question", "--project", "desk")
    for _ in range(2):
        onrecord("issues", "sync", "--apply")
    (body,) = log("tracker").splitlines()
    assert "Sundays" in body
