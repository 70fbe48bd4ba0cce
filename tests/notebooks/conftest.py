import os

import pytest
import shortcuts
from filelock import FileLock
from support import onrecord

from onrecord.knowledge.home import Home


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    """Shared, also between pytest's workers, so a test that changes it works on a copy."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder, whole = shared / "notebooks-demo", shared / "notebooks-demo.whole"
    with FileLock(shared / "notebooks-demo.lock"), shortcuts.taken():
        if not whole.exists():
            onrecord("demo", "--dir", folder)
            whole.touch()
    return Home.find(folder / "home")
