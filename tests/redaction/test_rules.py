"""What is masked and what is left alone."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from redaction_samples import HARMLESS, PRIVATE, aadhaar, email, mobile, plant, rng, shows

from onrecord.redaction import Redactor


def test_no_planted_value_shows(redactor):
    rng.seed(1)
    planted = [(template, make()) for template, make in PRIVATE for _ in range(3)]
    assert [t for t, value in planted if shows(value, t, redactor.text(plant(t, value)))] == []


@pytest.mark.parametrize("line", HARMLESS)
def test_talk_and_code_about_secrets_stay_readable(redactor, line):
    assert redactor.text(line) == line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use Postgres; the password is Monsoon#417 for now.", "Use Postgres; the password is [PASSWORD] for now."),
        ("postgres://crm:p@ss/w0rd@db1.example.org:5432/crm", "postgres://crm:[PASSWORD]@db1.example.org:5432/crm"),
        ("Server=db1;Password=Monsoon#417;User Id=sa", "Server=db1;Password=[PASSWORD];User Id=sa"),
        ('{"password":"a\\"b9x","next":1}', '{"password":"[PASSWORD]","next":1}'),
        ("é 😀 Ravi <ravi@corp.internal> at 10.2.3.44:22", "é 😀 Ravi <[EMAIL]> at [IP]:22"),
        ("9876543211 9123456781", "[PHONE] [PHONE]"),
    ],
)
def test_only_the_value_goes(redactor, text, expected):
    assert re.sub(r"_[0-9a-f]{6}\]", "]", redactor.text(text)) == expected


def test_one_value_has_one_tag_in_a_home_and_another_elsewhere(redactor):
    number, phone, address = aadhaar(), mobile(), email()
    assert redactor.text(number) == redactor.text(f"{number[:4]} {number[4:8]} {number[8:]}") != number
    assert redactor.text(phone) == redactor.text(f"+91 {phone[:5]}-{phone[5:]}") != phone
    assert redactor.text(address) == redactor.text(address.upper()) != redactor.text(email())
    assert redactor.text(address) != Redactor(b"x" * 32).text(address)


def test_a_number_with_a_wrong_checksum_needs_its_label(redactor):
    number = aadhaar()
    wrong = number[:-1] + str((int(number[-1]) + 1) % 10)
    assert redactor.text(f"row {wrong}") == f"row {wrong}"
    assert wrong not in redactor.text(f"Aadhaar {wrong}")


_PIECES = st.one_of(
    st.sampled_from([*HARMLESS, "password", " is ", "token=", "@", ":", '"', "\n", " ", "[", "]", "+91", "\\n", "\0"]),
    st.builds(lambda pair: plant(pair[0], pair[1]()), st.sampled_from(PRIVATE)),
    st.text(st.characters(), max_size=8),
)


@given(st.lists(_PIECES, max_size=12).map("".join))
def test_redacting_twice_equals_redacting_once(redactor, text):
    once = redactor.text(text)
    assert redactor.text(once) == once
    assert not redactor.leaks(once)
    assert b"\0" not in once.encode()


def test_broken_text_is_repaired_before_it_is_judged(redactor):
    assert redactor.text("half \ud83d pair \ud83d\ude00") == "half \ufffd pair 😀"
    assert redactor.text("\0".join("password=Monsoon#417")).startswith("password=[PASSWORD_")


def test_neighbouring_texts_neither_hide_a_value_nor_make_one(redactor):
    rng.seed(1)
    planted = [(template, make()) for template, make in PRIVATE]
    clean = redactor.texts(plant(*pair) for pair in planted)
    assert [t for (t, value), text in zip(planted, clean, strict=True) if shows(value, t, text)] == []
    assert redactor.texts(HARMLESS) == HARMLESS
