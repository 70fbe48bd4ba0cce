"""Who is let in, what an empty home says, and how text becomes HTML."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.requests import Request
from support import onrecord

from onrecord.interfaces.web.access import Access
from onrecord.interfaces.web.markup import text


def test_an_empty_home_says_how_to_start_and_is_not_created(site, home):
    assert all("onrecord init" in site.page(path) for path in ("/", "/review", "/search?q=x"))
    assert not home.path.exists()


def test_nothing_is_served_without_the_token_and_everything_has_the_policy(site):
    cookie = site.get("/", params={"token": site.access.token}).headers["set-cookie"]
    assert cookie.endswith("; Path=/; HttpOnly; SameSite=Strict")
    answers = [site.get("/"), site.get("/nowhere")]
    site.cookies.clear()
    answers += [site.get(path) for path in ("/", "/?token=é", "/state", "/static/site.js")]
    assert [answer.status_code for answer in answers] == [200, 404, 401, 401, 401, 401]
    for answer in answers:
        assert answer.headers["content-security-policy"].startswith("default-src 'none'; style-src 'self'; script-")
        assert "set-cookie" not in answer.headers


@pytest.mark.parametrize(
    ("host", "options", "status"),
    [
        ("localhost:1", {}, None),
        ("[::1]:8760", {}, None),
        ("rebound.example:8760", {}, 421),
        ("localhost.example", {}, 421),
        ("other.example@localhost", {}, 421),
        ("[", {}, 421),
        ("192.0.2.7:8760", {}, 421),
        ("192.0.2.7:8760", {"public": True}, None),
        ("rebound.example", {"public": True}, 421),
        ("desk.example:8760", {"names": ["Desk.example"]}, None),
    ],
)
def test_only_known_host_names_are_answered(host, options, status):
    access = Access(**options, token="t")
    request = Request(
        {"type": "http", "method": "GET", "query_string": b"token=t", "headers": [(b"host", host.encode())]}
    )
    refusal = access.refusal(request)
    assert (refusal and refusal.status_code) == status


def test_an_empty_address_does_not_mean_every_address():
    assert "--host" in onrecord("web", "--host", "", expect=2).err


def test_a_line_has_code_and_bold_type_and_hits_in_any_script():
    assert text("Use **`a<b`** in src/**/*.py", "use") == "<mark>Use</mark> <b><code>a&lt;b</code></b> in src/**/*.py"
    assert text("我们使用数据库存储", "数据库") == "我们使用<mark>数据库</mark>存储"
    assert text("safe\u202etxt.exe") == "safe\ufffdtxt.exe"


PIECES = ["<script>", "</mark>", "&amp;", "`", "```\n", "**", "# ", "\n", " word ", '"', "[EMAIL_3f9a2c]", "🌍"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.tuples(st.integers(-5, 40), st.integers(-5, 80)).map(sorted))
def test_a_turn_keeps_every_character_inside_tags_that_are_ours_and_balanced(said, quoted):
    marked, opened = str(text(said, "word", quoted, "turn")), []
    for closes, name in re.findall(r"<(/?)(\w+)", marked):
        assert name in ("span", "b", "code", "mark")
        if closes:
            assert opened.pop() == name
        else:
            opened.append(name)
    assert (opened, html.unescape(re.sub("<[^>]*>", "", marked))) == ([], said)
