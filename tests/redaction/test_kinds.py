"""Secrets in several words or pieces, those that a neighbour gives away, and what only looks like them."""

import base64
import re

import pytest
from redaction_kinds import DOUBLES, KINDS, encoded, mixed, planted
from redaction_samples import rng, shows


def kinds(text):
    return re.sub(r"_[0-9a-f]{6}\]", "]", text)


@pytest.mark.parametrize("kind", KINDS)
def test_no_piece_shows_and_a_second_pass_changes_nothing(redactor, kind):
    rng.seed(1)
    for template, make in KINDS[kind]:
        text, pieces = planted(template, make)
        clean = redactor.text(text)
        assert not any(shows(piece, template, clean) for piece in pieces), text
        assert redactor.text(clean) == clean


def test_verdicts_paths_and_talk_stay_readable(redactor):
    assert [redactor.text(line) for line in DOUBLES] == DOUBLES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the password is Blue Sky42! for the router", "the password is [PASSWORD] for the router"),
        ("the password is Monsoon#417 on the old box", "the password is [PASSWORD] on the old box"),
        ("DB_PASSWORD=Monsoon#417 alembic upgrade", "DB_PASSWORD=[PASSWORD] alembic upgrade"),
        ("password: Monsoon#417 port 5432", "password: [PASSWORD] port 5432"),
        ("token: KEY\nThanks\n", "token: [SECRET]\nThanks\n"),
        ("token: KEY\nREGION=eu1", "token: [SECRET]\nREGION=eu1"),
        ("token: KEY\nKEY\n", "token: [SECRET]\n[SECRET]\n"),
        ("backup codes: 7304-1182, 9921-5540. Keep 2 spare.", "backup codes: [SECRET], [SECRET]. Keep 2 spare."),
        ("NEFT/HDFC0001234/50100123456781/rent/12500.00", "NEFT/[IFSC]/[ACCOUNT]/rent/12500.00"),
        ("kind: Secret\ndata:\n  a: DATA\ntype: Opaque", "kind: Secret\ndata:\n  a: [SECRET]\ntype: Opaque"),
        ("请拨13812345677联系", "请拨[PHONE]联系"),
    ],
)
def test_only_the_value_goes(redactor, text, expected):
    rng.seed(1)
    assert kinds(redactor.text(text.replace("KEY", mixed(24)).replace("DATA", encoded()))) == expected


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("[KEY_0a1b2c]\nx7Qm2Lp9Zk\n", "[KEY]\n[SECRET]\n"),
        ('"[SECRET_0a1b2c]" + "x7Qm2Lp9Zk"', '"[SECRET]" + "[SECRET]"'),
        ("[PHONE_0a1b2c]/9123456781", "[PHONE]/[PHONE]"),
        ("NEFT/[IFSC_0a1b2c]/50100123456781", "NEFT/[IFSC]/[ACCOUNT]"),
        ("[EMAIL_0a1b2c]:marigold42", "[EMAIL]:[PASSWORD]"),
        ("password: [PASSWORD_0a1b2c] Sky42!", "password: [PASSWORD][PASSWORD]"),
    ],
)
def test_what_earlier_rules_masked_by_half_is_finished(redactor, stored, expected):
    assert kinds(redactor.text(stored)) == expected


def test_a_manifests_value_also_goes_where_it_is_not_encoded(redactor):
    manifest = f"kind: Secret\ndata:\n  a: {base64.b64encode(b'marigold42').decode()}"
    assert kinds(redactor.texts(["echo -n marigold42 | base64", manifest])[0]) == "echo -n [SECRET] | base64"
