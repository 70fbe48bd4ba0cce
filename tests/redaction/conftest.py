import pytest

from onrecord.redaction import Redactor


@pytest.fixture(scope="session")
def redactor():
    return Redactor(b"k" * 32)
