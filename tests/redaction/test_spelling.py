"""What the user named is found however the text spaces, wraps or composes it."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.knowledge.settings.redaction import RedactionSettings
from onrecord.redaction import Redactor
from onrecord.redaction.forgotten import Forgotten, Trace
from onrecord.redaction.spelling import Spelling

KEY = bytes(32)


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def denying(*values):
    return Redactor(KEY, RedactionSettings(deny=values))


def forgetting(value):
    return Redactor(KEY, forgotten=Forgotten().with_value(KEY, value))


def shown(redactor, text):
    return re.sub(r"\[[A-Z]+_[0-9a-f]{6}\]", "§", redactor.text(text))


GAPS = ["  ", "\t", "\n", "\r\n", " \n    ", "\xa0", "\u2009", "\u3000", "\\n", "\\r\\n", "\n> ", "\n  // ", "&nbsp;"]
SPELLINGS = [
    *(("Blue Heron", f"blue{gap}HERON") for gap in GAPS),
    ("Blue  Heron", "Blue Heron"),
    ("Blue\nHeron", "Blue  Heron"),
    ("José Núñez", decomposed("JOSÉ\n NÚÑEZ")),
    (decomposed("José Núñez"), "José Núñez"),
    ("José Núñez", "José " + decomposed("Núñez")),
    ("김민준 팀장", decomposed("김민준  팀장")),
    ("Straße 9", "STRASSE 9"),
    ("O'Brien-Diaz", "O’Brien\u2011Diaz"),
    ("Kingfisher", "King\xad\ufb01sher"),
    ("Kingfisher", "Ｋｉｎｇfisher"),
    ("Kingfisher", "Kingfi\n  sher"),
    ("蓝鹭项目", "蓝鹭\n项目"),
]


@pytest.mark.parametrize("naming", [denying, forgetting])
def test_every_spelling_goes_and_nothing_beside_it(naming):
    around = decomposed("é  😀\r\nß ({}), 项目{}的\t é")
    for given_as, written in SPELLINGS:
        assert shown(naming(given_as), around.format(written, written)) == around.format("§", "§"), written


@pytest.mark.parametrize("naming", [denying, forgetting])
def test_spellings_share_a_tag_and_separate_texts_are_not_joined(naming):
    redactor = naming("Zoë Heron")
    assert len(set(redactor.texts(["Zoë Heron", "zoë\n> heron", decomposed("Zoë  Heron")]))) == 1
    assert redactor.texts(["Zoë", "Heron", "Zoë, Heron"]) == ["Zoë", "Heron", "Zoë, Heron"]
    assert shown(naming("Ravi"), r"CORP\ravi") == "CORP\\§"


def test_an_accent_is_part_of_its_word():
    text = decomposed("Zoëlle, José, éravi and Blue Herons")
    assert shown(denying("Zoë", "Jose", "ravi", "Blue Heron", "Blue"), text) == text.replace("Blue", "§")


def test_a_value_that_the_first_release_forgot_is_found_in_other_spellings():
    released = Forgotten((Trace(9, 30894, "938f8cc174a8133ddb4b"),))
    assert shown(Redactor(KEY, forgotten=released), decomposed("ask Zoë\r\nHeron")) == "ask §"


def test_a_value_is_let_back_in_by_another_spelling():
    forgotten = Forgotten().with_value(KEY, "Zoë Heron")
    assert forgotten.without_value(KEY, decomposed("Zoë  Heron")) == Forgotten()


@given(st.text(st.sampled_from("aB \n\t\\n>é\u0301ß\xad\ufb01İΣ한\u1100\u1161"), max_size=20), st.booleans())
def test_a_place_leads_back_to_the_same_characters(text, joined):
    spelling = Spelling(f"{text}(x){text}", joined=joined)
    start = spelling.text.index("(x")
    assert spelling.place(start, start + 2) == (len(text), len(text) + 2)
