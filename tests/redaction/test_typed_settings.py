"""onrecord.toml as people type and save it: the same result as a clean one, or a message that names the cause."""

import pytest

from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.settings import load_settings
from onrecord.redaction import Redactor

LISTS, PATTERNS = "[redaction]\n", "[redaction.patterns]\n"


@pytest.fixture
def load(tmp_path):
    def load(text, name="onrecord.toml"):
        (tmp_path / name).write_bytes(text.encode())
        return load_settings(tmp_path / "onrecord.toml")

    return load


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (PATTERNS + r'staff = "\bE[0-9]{5}\b"', PATTERNS + r"staff = '\bE[0-9]{5}\b'"),
        (LISTS + r'deny = ["CORP\bob"]', LISTS + r"deny = ['CORP\bob']"),
        (LISTS + 'deny = "Acme"\nallow = "*@example.org"', LISTS + 'deny = ["Acme"]\nallow = ["*@example.org"]'),
        (LISTS + 'deny = ["Acme", 40417]', LISTS + 'deny = ["Acme", "40417"]'),
        ('sources = "in"\n[llm]\rexclude = "crm"', 'sources = ["in"]\n[llm]\nexclude = ["crm"]'),
        ('[nightly]\nweekly_on = "Friday"', '[nightly]\nweekly_on = "friday"'),
    ],
)
def test_what_has_one_meaning_is_read_so(load, typed, clean):
    assert load(typed) == load(clean)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (LISTS + 'deny = "Acme, Globex"', 'written ["one", "two"]'),
        (LISTS + "deny = [“Acme”]", "straight quotes"),
        (LISTS + "deny = [Acme]", "need quotes"),
        (LISTS + 'deny = ["Acme" "Globex"]', "comma"),
        (LISTS + 'deny: ["Acme"]', "name = value"),
        (LISTS + "names = True", "lower case"),
        (LISTS + 'denylist = ["Acme"]', "nearest is `deny`"),
        ('deny = ["Acme"]', "belongs under [redaction]"),
        (LISTS + 'sources = ["in"]', "above the first heading"),
        (PATTERNS + 'deny = "Acme"', "belongs under [redaction]"),
        (PATTERNS + "a = '(Acme'", "pattern: missing )."),
        (PATTERNS + "a = '[Acme'", "pattern: missing ]."),
        (PATTERNS + "a = 'Acme(?!x)'", "lookaround"),
        (PATTERNS + r"a = '(Acme)\1'", "backreferences"),
        (PATTERNS + r'a = "Acme\d+"', "patterns in 'single quotes'"),
        (PATTERNS + r"a = 'Acme\\d+'", "doubled backslashes"),
        (PATTERNS + "a = '/Acme/gi'", "no slashes"),
        (r'sources = "C:\temp\new"', "'single quotes'"),
        ('[projects.crm]\nrepo = "D:\\repos\\backend"', "'single quotes'"),
    ],
)
def test_a_slip_is_named_and_no_value_is_quoted(load, typed, cause):
    with pytest.raises(OnrecordError) as caught:
        load(typed)
    assert cause in str(caught.value)
    assert "Acme" not in str(caught.value).partition("onrecord.toml")[2]


@pytest.mark.parametrize("name", ["onrecord.toml.txt", "onrecord.toml.toml", "onrecord.txt", "onrecord (1).toml"])
def test_settings_under_another_name_are_not_passed_over(load, name):
    with pytest.raises(OnrecordError, match=r"rename it to onrecord\.toml"):
        load(LISTS + 'deny = ["Acme"]', name)
    with pytest.raises(OnrecordError, match="Move its settings"):
        load("")


def test_a_copy_that_was_put_aside_is_left_alone(load):
    assert load(LISTS + 'deny = ["Acme"]', "onrecord.toml.bak").redaction.deny == ()


def test_a_pattern_masks_the_group_that_took_part(load):
    settings = load(PATTERNS + r"ref = 'folio (\d+)|docket (\d+)|X\d+'").redaction
    assert Redactor(bytes(32), settings).text("folio 1 docket 2 X3").count("[REF_") == 3


@pytest.mark.parametrize("name", ["UK_NINO", "uknino"])
def test_a_recognizer_can_be_named_by_what_it_finds(load, name):
    settings = load(LISTS + f'recognizers = "{name}"').redaction
    assert Redactor(bytes(32), settings).text("JG 10 37 59 A").startswith("[UK_NINO_")
