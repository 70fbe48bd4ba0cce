from datetime import timedelta

from loose_ends import configure, plant, said
from stored import perform
from support import contents, onrecord

from onrecord.knowledge.home import Home
from onrecord.knowledge.store.records import find_record
from onrecord.pipelines import stages
from onrecord.pipelines.issues import ledger
from onrecord.pipelines.issues import sync as issues
from onrecord.pipelines.publish.actions import write_actions
from onrecord.pipelines.publish.loose_ends import render_actions
from onrecord.pipelines.review import actions
from onrecord.pipelines.session import open_session

QUESTION = "Should refunds go by cheque or by transfer?"
CHOICE = "I chose to keep thumbnails in a separate bucket."


def question(**fields):
    return said(QUESTION, "open_question", options=("cheque", "transfer"), recommendation="transfer", **fields)


def sync(home, apply=True, **request):
    with open_session(Home(home.path)) as run:
        result = issues.sync(run, issues.Request(apply=apply, **request))[0]
        perform(run, stages.RECORDS)
        return result, run.progress


def record(home, id):
    with open_session(home) as run:
        return find_record(run.store, id)


def test_a_dry_run_changes_nothing_and_apply_files_once(home, service):
    plant(home, question(), said(CHOICE, by="assistant"))
    before = contents(home.path.parent)
    assert onrecord("issues", "sync").out.count("would file") == 2
    assert (service.posts, contents(home.path.parent)) == ([], before)
    onrecord("issues", "sync", "--apply")
    asked, chosen = service.issues
    assert all(part in asked["body"] for part in (f"> {QUESTION}", "1. cheque\n2. transfer", "Recommended:** transfer"))
    assert all(part in chosen["body"] for part in (CHOICE, "Why:", "How to undo", "Veto within 48 hours"))
    asked["open"], chosen["deleted"] = False, True
    assert "2 filed before" in onrecord("issues", "sync", "--apply").out
    assert len(service.posts) == 2


def test_a_fresh_home_and_a_moved_id_file_nothing_again(home, github, tmp_path):
    first = plant(home, question(day="2026-03-09"))[QUESTION]
    sync(home)
    github.issues[0]["open"] = False
    assert plant(home, question(day="2026-03-01"))[QUESTION].id != first.id
    assert sync(home)[0].present == 1
    fresh = Home(tmp_path / "other" / "home")
    configure(fresh, github.settings())
    plant(fresh, question(day="2026-03-01"), question(day="2026-03-09"))
    assert sync(fresh)[0].present == 1
    assert len(github.posts) == 1


def test_an_issue_whose_answer_was_lost_is_found_not_sent_again(home, github):
    plant(home, question())
    github.faults = [("POST", "lost")]
    result, report = sync(home)
    assert ([issue.number for _, issue in result.filed], report.failed) == ([1], False)
    assert len(github.posts) == 1


def test_an_issue_that_never_arrived_is_sent_again_only_later(home, github, monkeypatch):
    plant(home, question())
    github.faults = [("POST", "dropped")]
    assert sync(home)[1].failed
    assert "may still arrive" in sync(home)[1].notes[0]
    assert github.issues == []
    monkeypatch.setattr(ledger, "SETTLING", timedelta(seconds=-2))
    sync(home)
    assert len(github.issues) == 1


def test_one_refusal_does_not_stop_the_rest_and_a_broken_listing_stops_all(home, github):
    plant(home, question(), said(CHOICE, by="assistant"))
    github.faults = [("GET", (200, {"private": True}, {})), *[("GET", (500, {}, {}))] * 4]
    assert sync(home)[1].failed
    assert github.posts == []
    github.faults = [("POST", (422, {}, {}))]
    assert sync(home)[1].failed
    assert len(github.issues) == 1
    sync(home)
    assert len(github.issues) == 2


def test_offline_records_wait_for_a_person_and_the_limit_takes_the_best(home, tmp_path):
    records = plant(home, question(extractor="offline"), said(CHOICE, by="assistant", extractor="offline"))
    result, _ = sync(home)
    assert (result.filed, len(result.unconfirmed)) == ([], 2)
    with open_session(home) as run:
        actions.correct(stages.corrections(run), "accept", [record.id for record in records.values()])
        perform(run, stages.RECORDS)
    result, _ = sync(home, limit=1)
    assert ([proposal.draft.kind for proposal, _ in result.filed], result.over_limit) == (["question"], 1)
    assert [proposal.draft.kind for proposal, _ in sync(home)[0].filed] == ["decision"]
    assert sorted(path.name for path in (tmp_path / "pages/shop/issues").iterdir()) == ["0001.md", "0002.md"]


def test_owners_replies_become_cited_records_once(home, service):
    records = plant(home, question(), said(CHOICE, by="assistant"))
    sync(home)
    password = "Zq8" + "!vT4mW9x"
    service.issues[0]["comments"] = [("olive", "1"), ("olive", "Hm."), ("olive", "2"), ("stranger", "Answer: cash")]
    service.issues[1]["comments"] = [("OLIVE", f"Veto: its password is {password} and everybody knows it")]
    assert len(sync(home, apply=False)[0].replies) == 2
    assert record(home, records[QUESTION].id).status == "open"
    assert any("not by one of `owners`" in note for note in sync(home)[1].notes)
    asked, chosen = (record(home, records[text].id) for text in (QUESTION, CHOICE))
    answer = record(home, asked.linked("settled_by")[0])
    assert (asked.status, chosen.status) == ("closed", "rejected")
    assert (answer.by, answer.evidence[0].quote, answer.evidence[0].author) == ("user", "transfer", "olive")
    assert not any(password.encode() in data for data in contents(home.path).values())
    with open_session(home) as run:
        actions.undo(stages.corrections(run), asked.id)
        perform(run, stages.RECORDS)
    assert sync(home)[0].replies == []
    assert record(home, asked.id).status == "open"


def test_a_public_repository_must_be_asked_for(home, service):
    plant(home, question())
    service.public = True
    assert "allow_public" in sync(home)[1].warnings[0]
    assert service.posts == []
    configure(home, service.settings("[issues.projects.shop]\nallow_public = true"))
    sync(home)
    assert len(service.issues) == 1


def test_without_a_token_only_a_dry_run_works(home, github, monkeypatch):
    plant(home, question())
    monkeypatch.delenv("GITHUB_TOKEN")
    assert "would file" in onrecord("issues", "sync").out
    assert "Set GITHUB_TOKEN" in onrecord("issues", "sync", "--apply", expect=1).err
    assert github.requests == []


def test_a_reply_in_a_folder_flows_back_to_the_pages(home, tmp_path):
    plant(home, question())
    onrecord("issues", "sync", "--apply", "--folder", "tickets")
    file = tmp_path / "tickets/0001.md"
    file.write_text(file.read_text(encoding="utf-8") + "Answer: by transfer only\n", encoding="utf-16", newline="\r\n")
    assert "took the answer" in onrecord("issues", "sync", "--apply", "--folder", "tickets").out
    assert "> by transfer only" in (tmp_path / "pages/shop/DECISIONS.md").read_text(encoding="utf-8")
    assert QUESTION not in (tmp_path / "pages/ACTIONS.md").read_text(encoding="utf-8")
    onrecord("verify", tmp_path)


def test_actions_lists_blockers_first_then_the_oldest_and_is_stable(home, github, tmp_path):
    plant(
        home,
        question(day="2026-02-01"),
        said("I will phone the courier.", "promise", day="2026-01-01", project="depot"),
        said("We are blocked on the bank's sandbox.", "blocker", day="2026-05-01", project="depot"),
        said(CHOICE, by="assistant", day="2026-04-25"),
        said("Use Postgres for the orders."),
    )
    onrecord("issues", "sync", "--apply")
    before = contents(tmp_path)
    with open_session(home) as run:
        write_actions(run.store, stages.reports(run))
    assert contents(tmp_path) == before
    page = (tmp_path / "pages/ACTIONS.md").read_text(encoding="utf-8")
    order = [page.index(words) for words in ("bank's sandbox", "courier", "refunds", "thumbnails")]
    assert order == sorted(order)
    assert "Postgres" not in page
    assert "/issues/2) · veto by 2026-04-03 10:00 UTC" in page


def test_no_veto_is_offered_on_an_old_choice_and_old_promises_are_only_counted(home, github):
    old = said("I chose to sort parcels by postcode.", by="assistant", day="2026-06-01")
    promise = said("I will phone the courier.", "promise", day="2026-01-01")
    plant(home, old, promise, said(CHOICE, by="assistant", day="2026-08-20"), said("Use Postgres.", day="2026-08-30"))
    assert [proposal.draft.record.statement for proposal, _ in sync(home, apply=False)[0].filed] == [CHOICE]
    with open_session(home) as run:
        page = render_actions(run.store)
    assert [words in page for words in ("thumbnails", "postcode", "courier")] == [True, False, False]
    assert "1 question or promise that nobody has mentioned" in page


def test_forget_reaches_gaps_actions_and_issue_files(home, tmp_path):
    (tmp_path / "repo").mkdir()
    configure(home, f"[projects.shop]\nrepo = '{tmp_path / 'repo'}'")
    plant(home, question(id="chat-refunds"), said("Buy the labels from Quillfeather."))
    onrecord("gaps")
    onrecord("issues", "sync", "--apply")
    assert b"Quillfeather" in (tmp_path / "pages/shop/GAPS.md").read_bytes()
    onrecord("forget", "--yes", "--value", "Quillfeather", "--conversation", "chat-refunds")
    with open_session(home) as run:
        write_actions(run.store, stages.reports(run))
    written = b"".join(contents(tmp_path / "pages").values())
    assert b"Quillfeather" not in written
    assert b"cheque" not in written
    assert written.count(b"<!-- onrecord issue") == 2
