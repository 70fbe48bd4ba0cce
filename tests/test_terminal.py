"""Nothing that a chat, a file's name or an argument holds can steer a terminal."""

import io
import json
import re
import sys
import unicodedata
from contextlib import redirect_stdout
from pathlib import Path
from threading import Event

import pytest
from support import conversation, onrecord, write_export

from onrecord.interfaces import console
from onrecord.interfaces.cli import main
from onrecord.interfaces.console import print_json_lines
from onrecord.interfaces.screen import Screen
from onrecord.interfaces.streams import filtered
from onrecord.text.controls import printable

ROOT = Path(__file__).parents[1]
_EXPLICIT = ("LRE", "RLE", "PDF", "LRO", "RLO", "LRI", "RLI", "FSI", "PDI")
STEERING = "\u061c\u200e\u200f" + "".join(
    c
    for c in map(chr, range(0x2100))
    if (unicodedata.category(c) in ("Cc", "Zl", "Zp") or unicodedata.bidirectional(c) in _EXPLICIT) and c not in "\t\n"
)


class Tty(io.TextIOWrapper):
    def __init__(self):
        super().__init__(io.BytesIO(), encoding="utf-8", newline="", write_through=True)

    def isatty(self):
        return True

    @property
    def shown(self):
        return self.buffer.getvalue().decode()


def test_words_of_every_script_stay_whole():
    words = "می\u200cخواهم क्\u200dष 👩\u200d💻 שלום\ttab\n"
    assert printable(words) == words
    assert printable("\x1b[31mred\x1b[0m\u2028line\r\n") == "red line\n"


def test_json_keeps_them_escaped(capsys):
    print_json_lines([row := {"text": f"é{STEERING}"}])
    line = capsys.readouterr().out
    assert json.loads(line) == row and "é" in line and set(line).isdisjoint(STEERING)


def test_no_command_prints_one(tmp_path):
    marks = "\x1b]0;x\x07\x9b2J\u202e\u200f"
    chat = conversation(f"We decided to use Postgres {marks} for the orders.", "Done.", id=marks, title=marks)
    onrecord("run", write_export(tmp_path / "in", chat), "--project", "shop\x9b\u202e")
    commands = ("export turns", "search Postgres --turns", "search Postgres --turns --json", "projects", "status")
    results = [onrecord(*command.split()) for command in commands]
    results += [onrecord("run", "gone\x9b\u202e", expect=1), onrecord("backup", "to\x9b\u202e.zip")]
    assert "\u202e" in results[0].rows[0]["text"]
    for result in results:
        assert (text := result.out + result.err) and set(text).isdisjoint(STEERING)


def test_a_screen_sends_only_its_own_colours(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    with redirect_stdout(terminal := Tty()), filtered():
        screen = Screen(sys.stdout)
        screen.print("a\x1b[8m\x9bb\u202e", style="bold")
    assert re.fullmatch(r"(\x1b\[1m)?ab(\x1b\[0m)?\n", terminal.shown)
    assert ("\x1b" in terminal.shown) == bool(screen.color_system)


@pytest.mark.parametrize(("terminal", "out"), [(True, "ab\n"), (False, "a\x9b\u202eb\r\n")])
def test_redact_keeps_a_files_bytes_but_spares_a_terminal(monkeypatch, terminal, out):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("a\x9b\u202eb\r\n".encode()), encoding="utf-8"))
    monkeypatch.setattr(Tty, "isatty", lambda self: terminal)
    with redirect_stdout(stream := Tty()):
        assert main(["redact"]) == 0
    assert stream.shown == out


def test_nothing_else_goes_round_the_filter():
    past = re.compile(r"\bConsole\(|\bunfiltered\(|std(?:out|err)\.buffer|__std(?:out|err)__")
    files = [file for package in ROOT.glob("*/__init__.py") for file in package.parent.rglob("*.py")]
    found = {file.relative_to(ROOT).as_posix() for file in files if past.search(file.read_text(encoding="utf-8"))}
    assert found == {"interfaces/streams.py", "interfaces/screen.py", "interfaces/commands/redact.py"}


def test_without_a_terminal_a_long_task_says_how_far_it_is(monkeypatch):
    said, heard, listener = [], Event(), console.Terminal()
    monkeypatch.setattr(listener, "tell", lambda line: (said.append(line), "3 of 1,200" in line and heard.set()))
    with listener.task("Quick"):
        pass
    assert not said
    monkeypatch.setattr(console, "QUIET_SECONDS", 0.01)
    with listener.task("Reading", 1200) as advance:
        advance(3)
        assert heard.wait(60)
    assert re.fullmatch(r"Reading: 3 of 1,200 \(\d+ s\)", said[-1])
