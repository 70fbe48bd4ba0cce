"""Whole conversations: every field, bare secrets, ids, digests and failure."""

import pickle
import subprocess
import sys
from dataclasses import fields, replace

import pytest
from redaction_samples import email, key
from support import conversation

from onrecord.knowledge.conversation import Activity, Artefact, Conversation, Turn
from onrecord.knowledge.hashing import content_digest
from onrecord.redaction import RedactionError, masking, rules

SECRET = "Monsoon#417"


def texts(chat):
    return [turn.text for turn in chat.turns]


def filled(kind, text, /, **fixed):
    return kind(**{field.name: text for field in fields(kind) if "str" in str(field.type)} | fixed)


def test_every_string_is_redacted(redactor):
    text = f"from {email()}"
    turn = filled(Turn, text, role="user", act="speech")
    activity = filled(Activity, text, kind="command")
    artefact = filled(Artefact, text, origin="tool", earlier=(text,), digest=None)
    chat = filled(Conversation, text, source="codex", turns=(turn,), activities=(activity,), artefacts=(artefact,))
    clean = redactor.conversation(chat)
    assert "example.org" not in repr(clean)
    assert clean.turns[0].anchor == clean.activities[0].turn_anchor == clean.artefacts[0].turn_anchor
    assert redactor.conversation(clean) == clean


def test_a_secret_goes_wherever_it_stands_bare(redactor):
    chat = conversation(
        f"try {SECRET} first",
        "and then?",
        title=f"About {SECRET}",
        activities=(Activity("a1", "command", "cat .env", output=f"DB_PASSWORD={SECRET}"),),
        artefacts=(Artefact("a.py", "tool", "connect('Monsoon%23417', 'marigold')", earlier=("pwd = 'marigold'",)),),
    )
    clean = redactor.conversation(chat)
    assert "Monsoon" not in repr(clean)
    assert "marigold" not in repr(clean)
    assert texts(clean)[0] == f"try {clean.activities[0].output.removeprefix('DB_PASSWORD=')} first"


def test_a_stock_password_does_not_take_the_word_with_it(redactor):
    clean = redactor.conversation(conversation("POSTGRES_PASSWORD=postgres", "Then we keep postgres."))
    assert texts(clean)[0].startswith("POSTGRES_PASSWORD=[PASSWORD_")
    assert texts(clean)[1] == "Then we keep postgres."


@pytest.mark.parametrize(
    ("question", "answer", "gone"),
    [
        ("What's the password for the staging box?", "marigold", "marigold"),
        ("I need the database password to go on.", f"sure, it's {SECRET}", SECRET),
        ("Please paste your API key:", "0a1b2c3d4e5f60718293a4b5", "0a1b2c"),
        ("Can you share the account number?", "30412345678", "30412345678"),
        ("Which password hashing do you want?", "scrypt", None),
        ("What should we do with the token?", "Doppler", None),
        ("What is the password?", "I don't know, ask Meera.", None),
    ],
)
def test_an_answer_is_read_with_its_question(redactor, question, answer, gone):
    said = texts(redactor.conversation(conversation(("assistant", question), ("user", answer))))[1]
    assert gone not in said if gone else said == answer


def test_ordinary_ids_stay_and_masked_ones_stay_apart(redactor):
    ids = ["3f2b8c1e-5d4a-4e7b-9c6d-1a2b3c4d5e6f", "1433521234.000012", "C024BE91L:1433521234.000012", "9876543211"]
    ids += [f"toolu_01{key()}", f"call_{key()}", key() + key(), "crm#9876543211"]
    address = email()
    turns = tuple(Turn(id, "user", "hello") for id in (*ids, address, address.upper()))
    anchors = [turn.anchor for turn in redactor.conversation(Conversation("c", "slack", "t", turns)).turns]
    assert anchors[:-2] == ids
    assert len(set(anchors)) == len(turns)
    assert "@" not in "".join(anchors)


def test_files_keep_the_hashes_of_their_true_content(redactor):
    content = f"password = '{SECRET}'\r\n"
    clean = redactor.conversation(conversation("hi", artefacts=(Artefact("a.py", "tool", content, earlier=("x",)),)))
    assert clean.artefacts[0].digest == content_digest(redactor.key, content)
    assert clean.artefacts[0].earlier == (content_digest(redactor.key, "x"),)
    assert redactor.conversation(clean) == clean


@pytest.mark.parametrize("padding", [560, 580, 595])
def test_output_is_cut_after_redaction_and_never_through_a_tag(redactor, padding):
    output = "." * padding + f" password={SECRET} " + "line\n" * 900 + "the end"
    chat = conversation("hi", activities=(Activity("a1", "command", "env", output=output),))
    cut = redactor.conversation(chat).activities[0].output
    assert len(cut) < 1300
    assert cut.endswith("the end")
    assert "Mon" not in cut
    assert cut.count("[") == cut.count("]")


def test_a_time_out_fails_closed(redactor, monkeypatch):
    monkeypatch.setattr(masking, "_SECONDS", -1)
    with pytest.raises(RedactionError, match="out of time"):
        redactor.conversation(conversation(f"password={SECRET}"))
    assert redactor.leaks("password: none")
    assert SECRET not in redactor.label(f"password={SECRET}")


def test_another_librarys_error_is_passed_on_without_its_text(redactor, monkeypatch):
    def fail(view, deadline):
        raise ValueError(view)

    monkeypatch.setattr(rules, "find", fail)
    with pytest.raises(RedactionError) as caught:
        redactor.text(SECRET)
    assert SECRET not in str(caught.value)
    assert caught.value.__suppress_context__


def test_a_used_redactor_can_go_to_another_process(redactor):
    chat = conversation(f"password={SECRET}")
    clean = redactor.conversation(chat)
    assert pickle.loads(pickle.dumps(redactor)).conversation(chat) == clean
    assert replace(redactor).fingerprint == redactor.fingerprint


def test_presidio_is_loaded_only_for_a_number_that_needs_it():
    script = (
        "import sys; from onrecord.redaction import Redactor; r = Redactor(bytes(32)); r.fingerprint;"
        "print('re2' in sys.modules); r.text('mail a@example.org'); print('presidio_analyzer' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stdout.split() == [b"False", b"False"]
