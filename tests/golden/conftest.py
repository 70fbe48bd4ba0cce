import os

import pytest


def pytest_addoption(parser):
    parser.addoption("--renew", action="store_true", help="Record the golden outputs, where their versions allow it.")


@pytest.fixture(autouse=True)
def plain_git(monkeypatch):
    """A user's own git settings could change a commit's hash."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
