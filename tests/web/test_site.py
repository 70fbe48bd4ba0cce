"""The web app through HTTP: what its views show, and what its forms do."""

import html
import re

import pytest
from support import onrecord

from onrecord.knowledge.store.working import open_store
from onrecord.pipelines.review.desk import Desk


@pytest.fixture(autouse=True)
def id_of(stored):
    return stored


def listed(page):
    return [html.unescape(re.sub("<.*?>", "", row)) for row in re.findall(r'class="statement.*?">(.*?)</p>', page)]


def exported(id):
    return next((row for row in onrecord("export", "records").rows if row["id"] == id), None)


def test_every_link_leads_somewhere_and_no_page_has_markup_or_a_secret_from_a_chat(site, samples):
    waiting, seen, escaped = ["/", "/search?q=labels+onerror"], set(), set()
    while waiting:
        address = waiting.pop()
        shape = re.sub(r"(?<=[?&])(?!id|name|with|part)(\w+)=[^&]*", r"\1", address.partition("&id=")[0])
        if shape in seen or "skip" in shape:
            continue
        seen.add(shape)
        response = site.get(address)
        assert (address, response.status_code) == (address, 200)
        assert samples["password"] not in html.unescape(response.text)
        if "text/html" in response.headers["content-type"]:
            assert "<img src=x" not in response.text
            assert site.access.token not in response.text
            escaped |= {address.partition("?")[0]} if "&lt;img src=x" in response.text else set()
            waiting += map(html.unescape, re.findall(r'href="(/[^"]*)"', response.text))
    assert escaped >= {"/", "/records", "/record", "/review", "/search", "/chats", "/conversation", "/file"}


def test_the_home_page_has_what_holds_and_is_open_but_not_what_was_replaced(site):
    holds, _, aside = site.page("/", project="shop").partition("<aside>")
    assert ("Postmark" in holds, "SendGrid" in holds, "refunds" in holds) == (True, False, False)
    assert "Who signs off refunds?" in aside.partition("Changed lately")[0]


def test_records_are_filtered_and_paged(site, monkeypatch):
    def found(**query):
        return listed(site.page("/records", project="shop", **query))

    assert found(until="2026-01-31") == found(status="superseded") == ["Use SendGrid for receipts."]
    assert found(since="2026-02-04", until="2026-02-07") == [
        "Use Postgres for the ledger.",
        "Switch receipts to Postmark.",
    ]
    assert found(person="assistant", kind="decision") == ["I switched the ledger to MongoDB."]
    assert found(kind="open_question") == ["Who signs off refunds?"]
    assert found(topic="No such topic") == []
    everything = found()
    monkeypatch.setattr("onrecord.interfaces.web.visit.Visit.paged.__defaults__", (4,))
    assert (found(), found(page=2), found(page=99)) == (everything[:4], everything[4:], everything[4:])


def test_a_quote_deep_in_a_long_turn_opens_with_its_words_marked(site, id_of):
    page = site.follow(site.page("/record", id=id_of("Hugo")), "start=")
    assert re.findall('<mark class="quoted">(.*?)</mark>', page) == ["Keep 🌍 invoices in Hugo."]
    assert "23,000 earlier characters" in page
    assert "Replaced by" in site.page("/record", id=id_of("SendGrid")[:8])


def test_search_marks_the_word_in_records_and_turns_and_in_the_conversation(site):
    page = site.page("/search", q="invoice")
    assert [part.count("<mark>invoices</mark>") for part in page.split("In conversations")] == [1, 1]
    assert "<mark>invoices</mark>" in site.follow(page, "^/conversation")
    assert "No record is about that" in site.page("/search", q="kubernetes")


def test_a_lost_file_is_read_and_downloaded_and_another_compared_with_the_repository(site, samples):
    page = site.page("/files")
    assert listed(page) == ["notes/lost é.py"]
    download = site.get(html.unescape(re.search('href="(/download.*?)"', page)[1]))
    assert download.text.startswith(samples["script"].upper())
    assert download.headers["content-disposition"] == "attachment; filename*=UTF-8''lost%20%C3%A9.py"
    compared = site.follow(site.follow(site.page("/files", part="differs"), r"^/file\?"), "with=saved")
    changes = re.findall(r'<tr class="(added|removed)">.*<td>(.*)</td>', compared)
    assert [(change, text[:8]) for change, text in changes] == [("removed", "PASSWORD"), ("added", "print(&#")]
    assert "[PASSWORD_" in changes[0][1]


def test_a_password_in_tool_output_is_listed_with_its_project_and_context(site):
    page = site.page("/masked")
    assert re.search(r"MAIL_PASSWORD=<mark.*?\[PASSWORD_", page)
    assert ">shop<" in page
    assert re.search(r'<details class="calls" open>.*MAIL_PASSWORD=', site.follow(page, "calls=1"), re.DOTALL)


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/records?since=yesterday", 400),
        ("/records?page=-1", 400),
        ("/review?only=%00x", 400),
        (f"/search?q={'x' * 1001}", 400),
        (f"/conversation?id=chat-0&turn={'9' * 5000}", 400),
        ("/conversation?id=chat-0&turn=7", 404),
        ("/record?id=d-0000000000", 404),
        ("/?project=%27", 404),
        ("/file?chat=log-1&name=../../key", 404),
        ("/static/..%2fapp.py", 404),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_wrong_address_gets_a_page_that_says_why(site, address, status):
    assert 'role="alert"' in site.page(address, expect=status)


def test_corrections_answer_during_a_run_show_at_once_and_reach_the_pages(site, home, id_of, samples, tmp_path):
    hugo, question = id_of("Hugo"), id_of("refunds")
    with open_store(home):
        site.submit("/correct", action="reword", id=hugo, text="Hugo renders\r\nthe invoices")
        site.submit("/correct", action="accept", id=hugo)  # of the new words, which no snapshot has yet
        site.submit("/correct", action="explain", id=hugo, text=f"The password is {samples['password']}")
        site.submit("/correct", action="answer", id=question, text="The owner")
        site.submit("/correct", action="reject", id=id_of("Labels"))
        site.submit("/correct", action="accept", id=id_of("Vite"))
        assert "was just removed" in site.submit("/correct", 400, action="pin", id=id_of("Labels"))
        shown = listed(site.page("/records", project="shop", status="holds"))
    written = (home.path / "corrections.jsonl").read_text(encoding="utf-8")
    assert (len(written.splitlines()), samples["password"] in written) == (6, False)
    assert (site.follower.state, exported(hugo)["reviewed"]) == ("updating", False)
    site.follower.catch_up()
    assert listed(site.page("/records", project="shop", status="holds")) == [
        "Who signs off refunds? — The owner",
        *shown,
    ]
    assert {"Hugo renders the invoices", "Maybe bundle with Vite."} <= set(shown)
    page = (tmp_path / "pages" / "shop" / "CURRENT.md").read_text(encoding="utf-8")
    assert ("✓ Hugo renders the invoices · why: The password is" in page, "Labels" in page) == (True, False)
    assert site.follower.state == "current"


def test_undo_returns_to_the_record_whether_or_not_a_run_has_removed_it(site, id_of):
    hugo = id_of("Hugo")
    for run_between in (False, True):
        done = site.submit("/correct", action="reject", id=hugo, next="/review?project=shop").rpartition("done=")[2]
        if run_between:
            site.follower.catch_up()
            assert exported(hugo) is None
        card = site.page(site.submit("/undo", id=done, next="/review?project=shop")).partition("<article")[2]
        assert "invoices in Hugo" in card.partition("</h2>")[0]
        assert "taken back already" in site.submit("/undo", 400, id=done)
    site.follower.catch_up()
    assert exported(hugo)["reviewed"] is False


def test_a_conflict_comes_first_and_one_answer_settles_both_sides(site, id_of):
    assert "These two cannot both hold" in site.page("/review", project="shop")
    site.submit("/correct", action="supersede", id=id_of("MongoDB"), other=id_of("Postgres"))
    assert "ledger" not in site.page("/review", project="shop")


def test_chats_are_filed_in_bulk_during_a_run_and_a_later_command_finishes_it(site, home):
    def projects():
        return {row["conversation_id"]: row["project"] for row in onrecord("export", "turns").rows}

    with open_store(home):
        done = site.submit("/move", chat=["chat-20", "chat-21"], to=" SHOP ").rpartition("done=")[2]
        assert listed(site.page("/chats", project="unassigned")) == []
        assert "no longer stored" in site.submit("/move", 400, chat=["chat-20", "nothing"], to="farm")
        assert "it is empty" in site.submit("/move", 400, chat=["chat-20"], to=" ")
    assert site.follower.desk.resume()
    onrecord("review", "apply")
    assert (projects()["chat-20"], projects()["chat-21"], site.follower.desk.resume()) == ("shop", "shop", False)
    site.submit("/undo", id=done)
    site.follower.catch_up()
    assert projects()["chat-20"] == "unassigned"


def test_a_merge_leads_to_the_kept_record_and_shows_again_after_a_restart(site, id_of):
    merged, kept = id_of("Hugo"), id_of("Postmark")
    assert site.submit("/correct", action="merge", id=merged, alike=kept, next="/records").startswith(
        f"/record?id={kept}"
    )
    desk = Desk(site.follower.desk.library)
    assert desk.resume()
    with desk.library.open() as catalog:
        records = desk.standing(catalog, "shop").by_id
    assert (merged in records, records[kept].reviewed) == (False, True)


@pytest.mark.slow
def test_a_correction_that_no_run_has_seen_is_forgotten_with_its_chat(site, home, id_of):
    site.submit("/correct", action="accept", id=id_of("Hugo"))
    onrecord("forget", "--conversation", "chat-13", "--yes")
    assert (
        "Hugo" not in (home.path / "corrections.jsonl").read_text(encoding="utf-8") + onrecord("export", "records").out
    )
    assert not any("Hugo" in site.page(path) for path in ("/records", "/corrections"))


def test_a_run_that_fails_is_said_and_the_correction_stays(site, id_of):
    site.follower._apply = lambda home: "There is no room left on the disk."
    site.submit("/correct", action="pin", id=id_of("Hugo"))
    site.follower.catch_up()
    page = site.page("/record", id=id_of("Hugo"))
    assert ("no room left" in page, "pinned to CURRENT.md" in page, site.follower.behind) == (True, True, True)
    site.submit("/apply")
    assert site.get("/state").json()["state"] == "updating"


def test_a_write_needs_our_own_page_and_leads_only_to_our_own_pages(site, home, id_of):
    form = {"action": "accept", "id": id_of("Hugo"), "key": site.access.form_key}
    refused = [
        site.post("/correct", data=form | {"key": site.access.token}),
        site.post("/correct", data=form, headers={"Origin": "http://127.0.0.1:9"}),
        site.post("/correct", data=form, headers={"Origin": "null"}),
        site.post("/correct", data=form, headers={"Sec-Fetch-Site": "same-site"}),
        site.post("/correct", data=form | {"text": "x" * 200_000}),
        site.get("/correct", params=form),
    ]
    assert [response.status_code for response in refused] == [403, 403, 403, 403, 413, 405]
    assert not (home.path / "corrections.jsonl").exists()
    for elsewhere in ("//example.com/", "https://example.com", "/\\example.com", "http://["):
        assert site.submit("/apply", next=elsewhere) == "/"
