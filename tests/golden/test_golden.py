"""A cached stage whose output changes needs a new version, or homes would keep what the old code gave them.

`pytest tests/golden --renew` records the outputs in outputs.json. It refuses a changed output under an unchanged
version. To cover more of a stage, add a case to it and renew.
"""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from golden.recording import Stage, check
from golden.stages import STAGES

FILE = Path(__file__).with_name("outputs.json")


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_output_changes_only_with_its_version(stage, request):
    if fault := check(stage, FILE, renew=request.config.getoption("--renew", False)):
        pytest.fail(fault, pytrace=False)


def test_no_recorded_stage_has_lost_its_test():
    assert json.loads(FILE.read_text(encoding="utf-8")).keys() == {stage.name for stage in STAGES}


SHOUTING = Stage("shouting", "redaction.redactor:RULES_VERSION", lambda: {"word": "oak", "sign": "?"}, str.upper)


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "outputs.json"
    file.write_text("{}", encoding="utf-8")
    assert check(SHOUTING, file, renew=True) is None
    return file


@pytest.mark.parametrize("renew", [False, True])
def test_a_changed_output_names_its_case_and_constant_and_is_never_recorded(file, renew):
    before = file.read_bytes()
    fault = check(replace(SHOUTING, run=str.title), file, renew)
    assert "shouting changed for: word. If that is meant, raise redaction.redactor:RULES_VERSION" in fault
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    "change", [{"run": str.title, "constant": "knowledge.records:SURE"}, {"cases": lambda: {"word": "ash"}}]
)
def test_another_version_or_an_edited_case_asks_for_renewal(file, change):
    stage = replace(SHOUTING, **change)
    assert "other cases for shouting: renew it" in check(stage, file)
    assert check(stage, file, renew=True) is None
    assert check(stage, file) is None
