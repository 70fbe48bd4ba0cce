"""The user's own lists and patterns, names, and `onrecord redact`."""

import os
import re
import subprocess
import time

import pytest
from redaction_samples import HARMLESS, PRIVATE, plant, rng
from support import COMMAND, conversation, onrecord

from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.home import Home
from onrecord.redaction import presidio, redactor_for
from onrecord.redaction.view import view_of


def configured(home, text):
    home.create()
    home.settings_file.write_text(f"[redaction]\n{text}", encoding="utf-8")
    return redactor_for(Home(home.path))


def kinds(text):
    return re.sub(r"_[0-9a-f]{6}\]", "]", text)


def test_denied_words_go_in_any_case_but_not_inside_other_words(home):
    redactor = configured(home, 'deny = ["Ravi", "Blue Heron", "Zoë", "private"]')
    clean = redactor.text("RAVI and ZOË run blue\n heron; gravity, ravine, raviClient")
    assert kinds(clean) == "[PRIVATE] and [PRIVATE] run [PRIVATE]; gravity, ravine, [PRIVATE]Client"
    assert redactor.text(clean) == clean


def test_allowed_values_stay(home):
    redactor = configured(home, 'allow = ["*@example.org", "10.0.4.17"]')
    text = "Help@Example.org, a@example.com, 10.0.4.17, 10.0.4.170"
    assert kinds(redactor.text(text)) == "Help@Example.org, [EMAIL], 10.0.4.17, [IP]"


def test_a_pattern_masks_its_first_group_or_its_whole_match(home):
    redactor = configured(home, "[redaction.patterns]\nfolio = 'folio (\\d+)'\nstaff = 'E\\d{5}'\nhex = '[a-f0-9]{6}'")
    clean = redactor.text("é folio 4471 of E12345x")
    assert kinds(clean) == "é folio [FOLIO] of [STAFF]x"
    assert redactor.text(clean) == clean


@pytest.mark.parametrize("pattern", ["a = '(?<=x)y'", "a = 'x*'", "'a b' = 'x'"])
def test_a_bad_pattern_is_one_clear_error(home, pattern):
    with pytest.raises(OnrecordError, match=r"redaction\.patterns"):
        configured(home, f"[redaction.patterns]\n{pattern}")


def test_settings_change_the_fingerprint(home):
    assert configured(home, "").fingerprint != configured(home, 'deny = ["heron"]').fingerprint


def test_settings_that_name_no_recognizer_hash_as_they_did_before_there_were_any(home):
    released = '{"deny":[],"allow":[],"patterns":{},"names":false,"names_model":"en_core_web_sm"}'
    assert configured(home, "recognizers = []").settings.model_dump_json() == released
    assert configured(home, "").fingerprint != configured(home, 'recognizers = ["UkNinoRecognizer"]').fingerprint


def test_named_recognizers_mask_what_passes_their_checks(home):
    redactor = configured(home, 'recognizers = ["UsSsnRecognizer", "UkNinoRecognizer"]\nallow = ["AB 12 34 56 A"]')
    clean = redactor.texts(["é 536 90 4399, not 000 90 4399", "JG 10 37 59 A or AB 12 34 56 A", "x\\n536.90.4399"])
    assert list(map(kinds, clean)) == ["é [US_SSN], not 000 90 4399", "[UK_NINO] or AB 12 34 56 A", "x\\n[US_SSN]"]
    assert redactor.texts(clean) == clean


def test_the_gates_lose_nothing_that_presidio_finds():
    from presidio_analyzer import PatternRecognizer, predefined_recognizers

    rng.seed(2)
    text = view_of("\n".join([*HARMLESS, *(plant(template, make()) for template, make in PRIVATE[::5])]))
    total = 0
    for name, kind in vars(predefined_recognizers).items():
        if isinstance(kind, type) and issubclass(kind, PatternRecognizer) and name != "IbanRecognizer":
            theirs = {(found.start, found.end) for found in kind().analyze(text, [])}
            assert theirs <= {span[:2] for span in presidio.find(name, text, time.thread_time() + 60)}, name
            total += len(theirs)
    assert total > 100


def test_a_recognizer_that_runs_out_of_time_fails_closed():
    with pytest.raises(TimeoutError):
        list(presidio.find("UrlRecognizer", "a.b-" * 5000 + " example.org", deadline=0))


@pytest.mark.parametrize("name", ["UsSocial", "AzureAILanguageRecognizer", "__doc__"])
def test_a_wrong_recognizer_stops_the_run(home, tmp_path, name):
    configured(home, f'recognizers = ["{name}"]')
    assert f"[redaction] names {name}," in onrecord("run", tmp_path, expect=1).err


def test_a_missing_names_model_stops_the_run(home, tmp_path):
    configured(home, 'names = true\nnames_model = "no_such_pipeline"')
    assert "spacy download" in onrecord("run", tmp_path, expect=1).err


def test_names_come_from_any_spacy_pipeline(home, tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": n} for n in ("Meera Nair", "Kafka")])
    pipeline.to_disk(tmp_path / "model")
    redactor = configured(home, f"names = true\nnames_model = '{tmp_path / 'model'}'")
    chat = redactor.conversation(conversation("Meera Nair chose Kafka.", "owner = f('Meera Nair');"))
    assert [kinds(turn.text) for turn in chat.turns] == ["[NAME] chose Kafka.", "owner = f('[NAME]');"]


@pytest.mark.skipif("ONRECORD_TEST_NAMES_MODEL" not in os.environ, reason="needs a downloaded spaCy pipeline")
def test_names_with_a_real_model(home):
    redactor = configured(home, f"names = true\nnames_model = '{os.environ['ONRECORD_TEST_NAMES_MODEL']}'")
    clean = redactor.text("Yesterday Sarah Thompson told Claude to move the CRM to Postgres.")
    assert kinds(clean) == "Yesterday [NAME] told Claude to move the CRM to Postgres."


def test_the_command_keeps_lines_as_they_are():
    text = "café\r\npassword: Monsoon#417\n\nno end"
    done = subprocess.run([*COMMAND, "redact"], input=text.encode(), capture_output=True, check=True)
    assert kinds(done.stdout.decode()) == "café\r\npassword: [PASSWORD]\n\nno end"
