import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2
import psutil
import pytest
from support import COMMAND, onrecord

from onrecord import notebooks
from onrecord.knowledge import extras
from onrecord.notebooks import NOTEBOOKS


@pytest.fixture
def stored(demo_home, home):
    shutil.copytree(demo_home.snapshots, home.snapshots)


@contextmanager
def serving(tmp_path, *arguments):
    """The command's process, and the address that it prints. The user's marimo settings are as careless as can be."""
    (tmp_path / "marimo").mkdir()
    (tmp_path / "marimo" / "marimo.toml").write_text(
        '[server]\nhost = "127.0.0.2"\ntoken = false\nbase_url = "/elsewhere"\n', encoding="utf-8"
    )
    folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"), str(tmp_path))
    command = [*COMMAND, "notebook", "--no-browser", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=os.environ | folders) as process:
        try:
            yield process, httpx2.URL(process.stdout.readline().strip())
        finally:
            process.kill()


def browser():
    return httpx2.Client(follow_redirects=True, trust_env=False, timeout=60)


def test_it_serves_every_notebook_on_loopback_to_whoever_has_the_token(stored, tmp_path):
    with serving(tmp_path, "ageing") as (process, address), browser() as client:
        sockets = psutil.Process(process.pid).net_connections()
        assert [tuple(s.laddr) for s in sockets if s.status == psutil.CONN_LISTEN] == [("127.0.0.1", address.port)]

        assert client.get(address.copy_remove_param("access_token")).url.path == "/auth/login"
        assert client.get(address.copy_set_param("access_token", "wrong")).url.path == "/auth/login"
        assert "<title>Questions, promises and blockers</title>" in client.get(address).text
        for name in NOTEBOOKS:
            assert client.get(address.copy_with(params={"file": f"{name}.py"})).status_code == 200
        assert client.get(address.copy_with(params={"file": "serving.py"})).status_code != 200

        if os.name == "posix":
            process.send_signal(signal.SIGINT)
            assert process.wait() == 0
        else:
            process.terminate()
            process.wait()
        with pytest.raises(httpx2.ConnectError):
            client.get(address)


def test_the_editor_gets_copies_and_keeps_the_users_changes(stored, home, tmp_path):
    installed = Path(notebooks.__file__).parent
    mine = home.path / "notebooks" / "lost.py"
    mine.parent.mkdir()
    changed = (installed / "lost.py").read_text(encoding="utf-8").replace("Lost files and gaps", "My own")
    mine.write_text(changed, encoding="utf-8")
    with serving(tmp_path, "lost", "--edit") as (_, address), browser() as client:
        page = client.get(address).text
    assert "<title>My own</title>" in page
    assert '"mode": "edit"' in page
    assert mine.read_text(encoding="utf-8") == changed
    assert (mine.parent / "search.py").read_bytes() == (installed / "search.py").read_bytes()


def test_without_the_extra_it_names_the_extra(stored, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    assert 'pip install ".[notebooks]"' in onrecord("notebook", expect=1).err


def test_with_nothing_stored_it_says_how_to_start():
    assert "onrecord run PATH" in onrecord("notebook", expect=1).err


def test_an_unknown_name_gets_the_list_of_names(stored):
    assert ", ".join(NOTEBOOKS) in onrecord("notebook", "../serving", expect=2).err


def test_a_port_in_use_is_one_line(stored):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (line,) = onrecord("notebook", "--port", port, expect=1).err.splitlines()
    assert f"Cannot listen on port {port}" in line
