import pytest
from support import onrecord

from onrecord.knowledge.home import Home


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    """Shared, so a test that changes it works on a copy."""
    folder = tmp_path_factory.mktemp("notebooks") / "demo"
    onrecord("demo", "--dir", folder)
    return Home.find(folder / "home")
