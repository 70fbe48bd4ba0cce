import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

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


def test_with_no_name_it_opens_the_start_page(stored, monkeypatch):
    from onrecord.notebooks import serving

    monkeypatch.setattr(serving.runpy, "run_module", lambda *_, **__: None)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(serving, "Thread", lambda target, args, daemon: SimpleNamespace(start=args[1]))
    assert "/?file=start.py&access_token=" in onrecord("notebook", "--no-browser", "--port", "0").out
    assert str(Path(notebooks.__file__).with_name("start.py")) in sys.argv


@pytest.mark.slow
def test_in_a_browser_filters_survive_and_a_hit_opens(stored, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with serving(tmp_path) as (_, address), playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.set_viewport_size({"width": 390, "height": 800})
        page.set_default_timeout(90_000)

        def find(words):
            page.get_by_placeholder("Words").fill(words)
            page.keyboard.press("Enter")

        def shows_locking():
            page.locator("summary mark", has_text="locking").first.wait_for()
            assert page.get_by_placeholder("Words").input_value() == "locking"
            assert page.locator("select").first.input_value() == "toolshed"

        page.goto(str(address))
        page.locator("select").first.select_option("toolshed")
        page.get_by_role("heading", name="lists of toolshed").wait_for()
        page.locator("nav a", has_text="Search").click()
        find("locking")
        shows_locking()
        page.locator("summary", has_text="locking").last.click()
        page.locator("marimo-lazy mark").first.wait_for()
        assert page.evaluate("[...document.querySelectorAll('#App, html')].every(e => e.scrollWidth <= 390)")

        page.reload()
        shows_locking()
        find("zeppelin")
        page.get_by_text("No turn holds").wait_for()
        page.go_back()
        shows_locking()
        page.locator("nav a", has_text="Decisions").click()
        page.get_by_role("heading", name="What conflicts?").wait_for()
        page.locator("nav a", has_text="Search").click()
        shows_locking()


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
