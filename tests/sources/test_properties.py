import pytest
from hypothesis import given, settings
from properties import PROPERTIES


@pytest.mark.parametrize(("check", "inputs"), PROPERTIES, ids=[check.__name__ for check, _ in PROPERTIES])
def test_it_holds(check, inputs):
    settings(max_examples=25)(given(inputs)(lambda arguments: check(*arguments)))()
