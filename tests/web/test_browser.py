"""The real command in real Chromium: keys, Back, a phone's width, and pages that follow by themselves."""

import shutil
import signal
import subprocess
import sys

import pytest
from support import COMMAND

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM or sys.platform == "win32", reason="needs Chromium on PATH, and signals"),
]


@pytest.fixture
def server(stored):
    with subprocess.Popen(
        [*COMMAND, "web", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield server
        server.kill()


@pytest.fixture
def page():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET.split()).new_page()


def test_a_review_by_keys_ends_in_a_page_to_commit(server, page, stored, home, tmp_path):
    from playwright.sync_api import expect

    def press(key, typed=""):
        page.evaluate("document.body.dataset.old = 1")
        page.keyboard.press(key)
        if typed:
            page.keyboard.type(f"{typed}\n")
        expect(page.locator("body[data-old]")).to_have_count(0)

    address, complaints, asked = server.stdout.readline().strip(), [], []
    site, current = address.partition("/?")[0], tmp_path / "pages" / "shop" / "CURRENT.md"
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    assert page.url == f"{site}/"

    page.goto(f"{site}/review?project=shop")
    press("1")
    expect(page.locator(".toast")).to_contain_text("Superseded")
    press("u")
    expect(page.locator(".card")).to_contain_text("These two cannot both hold")
    press("j")
    second = page.locator(".card h2").inner_text()
    press("j")
    page.go_back()
    expect(page.locator(".card h2")).to_have_text(second)
    page.reload()
    expect(page.locator(".card h2")).to_have_text(second)

    # What is typed while an answer is on its way corrects nothing.
    held = []
    page.route("**/correct", lambda route: held.append(route), times=2)
    for keys, left in (("arrd", ".toast.warning"), ("aedrop it", "textarea:focus")):
        page.wait_for_timeout(800)
        with page.expect_request("**/correct"):
            page.keyboard.type(keys, delay=20)
        page.wait_for_timeout(300)
        held.pop().continue_()
        expect(page.locator(left)).to_be_visible()
    assert page.locator("textarea:focus").input_value().endswith("drop it")
    assert (home.path / "corrections.jsonl").read_text(encoding="utf-8").count("\n") == 2

    page.goto(f"{site}/record?id={stored('Hugo')}")
    press("w", typed="a rude word drops pages")  # each of these letters is a key too
    expect(page.locator("[data-state]")).to_have_attribute("data-state", "current")
    assert "✓ Keep 🌍 invoices in Hugo · why: a rude word drops pages" in current.read_text(encoding="utf-8")

    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("blockquote a").first.click()
    expect(page.locator("mark")).to_be_in_viewport()
    page.goto(f"{site}/chats?project=unassigned")
    page.locator("[data-all]").check()
    expect(page.locator("[data-ticked]")).to_have_text("2 ticked")
    for view in ("/?project=shop", "/review", "/records", "/masked", "/files", "/search?q=labels"):
        page.goto(site + view)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, view
    assert (complaints, [url for url in asked if not url.startswith(site)]) == ([], [])

    page.goto(f"{site}/record?id={stored('Postmark')}")
    press("d")
    server.send_signal(signal.SIGINT)
    assert (server.wait(), f"[{stored('Postmark')}]" in current.read_text(encoding="utf-8")) == (0, False)
