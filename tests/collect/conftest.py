import pytest
import sshd


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with sshd.serving(tmp_path_factory.mktemp("host")) as running:
        yield running
