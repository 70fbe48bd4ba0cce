"""What holds of our own parsers for any input. tests/sources/test_properties.py and benchmarks/fuzz.py run these."""

import difflib
import io
import json
import shlex

from hypothesis import strategies as st

from onrecord.knowledge.conversation import Conversation
from onrecord.pipelines.ingest.identity import with_anchors_of
from onrecord.sources.formats import transcript
from onrecord.sources.git.changes import _edit
from onrecord.sources.json_stream import JsonObjects
from onrecord.sources.reader import Origin
from onrecord.sources.rebuilding import patches
from onrecord.text import shell

PROPERTIES = []


def holds_for(*inputs):
    def register(check):
        PROPERTIES.append((check, st.tuples(*inputs)))
        return check

    return register


def soup(*pieces, most=30):
    """Text made of a format's own marks, which reaches further into a parser than random characters do."""
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


def repeated(texts):
    """Shows patterns that take quadratic time, or worse."""
    return st.builds(lambda start, piece, times: start + piece * times, texts, texts, st.sampled_from([1, 2, 300]))


class Trickle(io.StringIO):
    def __init__(self, text, step):
        super().__init__(text, newline="")
        self.step = step

    def read(self, size=-1):
        return super().read(self.step)


JSON_MARKS = (*'{}[],:"\\\n \0', '"a"', '{"a":', "1e9", "-", "null", "NaN", "\\ud83d", '{"conversations":[', "é")
SCALARS = st.none() | st.booleans() | st.integers() | soup(*JSON_MARKS, "\ud83d", "😀", most=6)
VALUES = SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(st.sampled_from("ab"), SCALARS)
# Some are longer than the reader looks ahead, so that they lie across its reads.
OBJECTS = st.fixed_dictionaries({"id": st.integers(0, 9), "pad": st.sampled_from(["", "x" * 4080]), "value": VALUES})
STEPS = st.sampled_from([7, 61, 4099, 1 << 20])


@holds_for(st.lists(OBJECTS, max_size=4), st.sampled_from(["array", "lines", "packed", "wrapped"]), STEPS)
def json_objects_come_back_whole(objects, layout, step):
    text = {
        "array": json.dumps(objects, indent=1),
        "lines": "".join(f"{json.dumps(one)}\r\n" for one in objects),
        "packed": "".join(json.dumps([one]) for one in objects),
        "wrapped": json.dumps({"version": 1, "conversations": objects, "after": {"id": 0}}),
    }[layout]
    assert (list(stream := JsonObjects(Trickle(text, step))), stream.faults) == (objects, {})


@holds_for(st.lists(OBJECTS, min_size=2, max_size=4), st.integers(0, 3), st.integers(1, 5000), STEPS)
def a_json_line_cut_short_is_counted_and_costs_no_other(objects, victim, length, step):
    lines, victim = [json.dumps(one) for one in objects], victim % len(objects)
    lines[victim] = lines[victim][: 1 + length % (len(lines[victim]) - 1)]
    stream = JsonObjects(Trickle("\n".join(lines), step))
    found = [one for one in stream if "pad" in one]
    assert found == objects[:victim] + objects[victim + 1 :] and stream.faults


@holds_for(repeated(soup(*JSON_MARKS, most=12)), STEPS)
def any_json_gives_objects_however_it_arrives(text, step):
    whole = list(JsonObjects(Trickle(text, 1 << 20)))
    assert all(isinstance(one, dict) for one in whole)
    assert repr(list(JsonObjects(Trickle(text, step)))) == repr(whole)


LINES = st.lists(
    st.sampled_from(["a", "b", "c", "", " a", "a ", "-- a", "++ b", "@@ x", "\\ a", "*** a", "\f", "*** End of File"]),
    max_size=10,
)
DIFF_MARKS = ("\n", "+", "-", " ", "a", "@@", "@@ -1,2 +3 @@", "@@ -0,0 +1 @@", "@@ -99 +1 @@", "\\", "*** End of File")
PATCH_MARKS = ("\n*** Add File: ", "\n*** Update File: ", "\n*** Delete File: ", "\n*** Move to: ", "\n*** End Patch")


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


@holds_for(LINES, LINES, st.integers(0, 3))
def a_diff_turns_the_old_file_into_the_new(old, new, context):
    diff = joined(difflib.unified_diff(old, new, "a/f", "b/f", n=context, lineterm=""))
    assert patches.hunks(diff)(joined(old)) == joined(new)


@holds_for(LINES, LINES)
def a_diff_of_git_s_gives_the_lines_that_went_and_came(old, new):
    diff = joined(difflib.unified_diff(old, new, "a/f g\t", "b/f g\t", n=0, lineterm=""))
    changes = [step for step in difflib.SequenceMatcher(None, old, new).get_opcodes() if step[0] != "equal"]
    hunks = [([*map(str.encode, old[i:j])], [*map(str.encode, new[k:m])]) for _, i, j, k, m in changes]
    edit = _edit(f"a/f g b/f g\n{diff}".encode(), bool)
    assert (edit.path, edit.hunks) == ("f g", hunks) if hunks else edit is None


@holds_for(repeated(soup(*DIFF_MARKS, *PATCH_MARKS, most=14)), LINES)
def any_diff_applies_or_is_refused(diff, lines):
    for body in (diff, *(change.body for change in patches.changes(diff))):
        result = patches.hunks(body)(joined(lines))
        written = {row[1:] for row in body.split("\n")}
        assert result is None or set(result.split("\n")) <= {"", *lines, *written}


SHELL_MARKS = (*"'\"\\`$(){}<>|&;#\n\r\t =-@", "$(", "${", "<<", "EOF", "\nEOF\n", "@'\n", "\n'@", "2>&1", "a", "é\xa0")
WORDS = st.lists(soup(*SHELL_MARKS, most=5), min_size=1, max_size=4)


def double_quoted(word):
    return '"' + "".join(f"\\{char}" if char in '"\\$`' else char for char in word) + '"'


@holds_for(st.lists(WORDS, min_size=1, max_size=3), st.sampled_from([";", " && ", "|", "\n"]), st.booleans())
def quoted_shell_words_come_back(commands, between, double):
    quote = double_quoted if double else shlex.quote
    found = shell.commands(between.join(" ".join(map(quote, words)) for words in commands))
    assert [[shell.unquoted(word) for word in command.words] for command in found] == commands
    assert not any(command.stray or command.redirects for command in found)
    assert all(shell.substitutions(word) == ([], True) for command in found for word in command.words)


@holds_for(soup(*SHELL_MARKS))
def a_shell_s_here_document_is_text(body):
    script = f"cat > f <<'END'\n{body}\nEND\nls"
    first, last = shell.commands(script)
    assert (first.document.text, script[slice(*first.document.span)], last.words) == (f"{body}\n", body, ["ls"])


@holds_for(repeated(soup(*SHELL_MARKS, most=10)))
def any_shell_script_gives_words_of_its_own(script):
    at = 0
    for word in (word for command in shell.commands(script) for word in command.words):
        at = script.index(word, at) + len(word)
        assert len(shell.unquoted(word)) <= len(word) and all(map(bool, shell.substitutions(word)[0]))


STYLES = [
    ("User: ", "Assistant: "),
    ("You said:\n", "ChatGPT said:\n"),
    ("## Prompt:\n", "## Response:\n"),
    ("**Benutzer:** ", "**Claude:** "),
    ("用户：", "助手："),
    ("आपने कहा:\n", "ChatGPT ने कहा:\n"),
]
FENCED = "\n```\nUser: no\n## Prompt:\nYou said:\n```\n"
SPEECH = soup("oak", " ", "\n", "木", "3", ": ", "# ", "- ", "\nTu: ", "\nIA\n", " User: ", FENCED, most=6)
TURNS = st.lists(SPEECH.map(lambda text: f"Use {text}."), min_size=2, max_size=6)
LABEL_MARKS = (*(label for pair in STYLES for label in pair), "\n", "\n", "---\n", "```\n", "> ", "oak", "ChatGPT\n")
PAGE_MARKS = ("### chat-1\n", "_Exported on 1/2/2026 from Cursor\n", "31/31/2026, 25:00\n", "Created: ", " ", "(", "*")


def chat_of(text):
    return next((one for one in transcript.read(text, Origin("", "")) if isinstance(one, Conversation)), None)


def written(turns, style):
    return "".join(f"{style[n % 2]}{turn}\n\n" for n, turn in enumerate(turns))


@holds_for(TURNS, st.sampled_from(STYLES))
def a_transcript_gives_each_speaker_their_own_words(turns, style):
    text = written(turns, style)
    assert transcript.matches(text)
    said = [(turn.role, turn.text) for turn in chat_of(text).turns]
    assert said == [("assistant" if n % 2 else "user", turn) for n, turn in enumerate(turns)]


@holds_for(TURNS, TURNS, st.integers(0, 6))
def a_transcript_s_next_version_takes_no_anchor_twice(turns, others, kept):
    stored, read = (chat_of(written(some, STYLES[0])) for some in (turns, turns[:kept] + others))
    now = with_anchors_of(b"key", stored, read).turns
    assert len({turn.anchor for turn in now}) == len(now)
    assert [turn.text for turn in now] == [turn.text for turn in read.turns]
    if kept >= len(turns):
        assert now[: len(turns)] == stored.turns


@holds_for(repeated(soup(*LABEL_MARKS, *PAGE_MARKS, most=12)))
def any_transcript_gives_only_words_that_it_holds(text):
    transcript.matches(text)
    for turn in chat.turns if (chat := chat_of(text)) else ():
        assert turn.text.strip() and all(word in text for word in turn.text.split())
