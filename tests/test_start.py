import re
import runpy
import sys
import tomllib
from pathlib import Path

import pytest
from support import onrecord

from onrecord.interfaces import api

START = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "start.py"))
REMEDY = "run: python tools/start.py install"


@pytest.fixture
def left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    path = tmp_path / START["LEFT_OUT"].name
    path.write_text("openai\nnever-installed", encoding="utf-8")
    return path


def test_the_demo_leaves_out_just_the_named_dependencies():
    required = tomllib.loads(START["PROJECT"])["project"]["dependencies"]
    absent = {re.split("[<>=]", line)[0] for line in {*required} - {*START["demo_requirements"]()}}
    assert absent == set(START["NOT_FOR_THE_DEMO"])


@pytest.mark.parametrize("command", ["init", "run", "mcp", "redact"])
def test_the_demos_install_refuses_what_needs_more_in_one_line(home, left_out, command):
    [line] = onrecord(command, expect=1).err.splitlines()
    assert line.endswith(REMEDY)
    assert not home.path.exists()


def test_the_demos_install_says_what_search_lacks_and_refuses_the_api(left_out):
    said = onrecord("search", "--help")
    assert "QUERY" in said.out
    assert "no search model" in said.err
    with pytest.raises(api.OnrecordError, match=REMEDY):
        api.open_memory()


def test_packages_that_pip_has_added_count(left_out):
    left_out.write_text("openai\npresidio-analyzer", encoding="utf-8")
    assert onrecord("run", "--help").err == ""
