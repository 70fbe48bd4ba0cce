from dataclasses import replace

from markdown_it import MarkdownIt
from stored import run_steps
from support import conversation, onrecord, write_export

from onrecord.extractors.offline.scripts import find_scripts
from onrecord.extractors.offline.scripts.library import choose
from onrecord.knowledge.conversation import Activity
from onrecord.knowledge.store.records import load_records
from onrecord.knowledge.store.snapshot import open_snapshot
from onrecord.pipelines import stages
from onrecord.pipelines.extract.scripts import extract_scripts
from onrecord.renderers.page import is_ours
from onrecord.renderers.project import render_project

SCRIPTS = replace(stages.CANDIDATES, run=lambda s, o: extract_scripts(s.store, s.redactor, s.progress, s.workers))
STEPS = [SCRIPTS, stages.RECORDS]


def session(*commands, id="chat-1", day="2026-03-02", closing=()):
    """A command is its text, or a mapping of the call's fields."""
    calls = [{"target": command} if isinstance(command, str) else command for command in commands]
    activities = tuple(
        Activity(**{"anchor": f"{id}-c{n}", "kind": "command", "turn_anchor": f"{id}-m1", "outcome": "ok", **call})
        for n, call in enumerate(calls)
    )
    return conversation("Ship it.", "I will look at the server.", *closing, id=id, day=day, activities=activities)


def found(chat):
    return [[step.command for step in script.steps] for script in choose(find_scripts(chat)[0])]


def library(home, project="shop"):
    with open_snapshot(home) as snapshot:
        pages = {name: text for name, text in render_project(snapshot, project).items() if "scripts" in name.lower()}
        return load_records(snapshot, "project = ?", [project]), pages


def test_routine_commands_are_left_out():
    routine = ["ls -la", "rg deploy src", "go test ./...", "git commit -m 'deploy'", "npm run test:db", "cat deploy.sh"]
    assert found(session(*routine, "fly deploy", "echo 'kubectl apply'")) == [["fly deploy"]]


def test_a_script_has_its_purpose_host_outcome_effect_and_citation(home):
    call = {"target": "ssh ops@db1 df -h", "purpose": "Check the free space", "output": "/dev/sda1 97%"}
    run_steps(home, STEPS, session(call, {"target": "alembic upgrade head", "outcome": "error"}))
    records, pages = library(home)
    assert {(r.kind, r.by, r.extractor, r.evidence[0].quote) for r in records} == {
        ("script", "assistant", "scripts", "I will look at the server.")
    }
    assert len({record.id for record in records}) == 2
    assert "### Check the free space\nOnly reads · succeeded · on `db1`" in pages["SCRIPTS.md"]
    assert "**Writes** · **failed**" in pages["SCRIPTS.md"]
    [page] = [text for name, text in pages.items() if name.startswith("scripts/check-the-free-space")]
    assert "```bash\nssh ops@db1 df -h\n```" in page
    assert "97%" in page
    assert all(is_ours(text) and name.endswith(".md") for name, text in pages.items())


def test_repeats_fold_across_a_project_and_keep_their_id(home):
    run_steps(home, STEPS, session("kubectl logs api --tail 50"))
    [first], _ = library(home)
    run_steps(home, STEPS, session("cd ops && kubectl logs api --tail 200 2>&1 | head", id="two", day="2026-03-09"))
    records, pages = library(home)
    assert [record.id for record in records] == [first.id]
    assert "2 times" in pages["SCRIPTS.md"]
    assert not +run_steps(home, STEPS).counts


def test_a_repeat_takes_over_when_the_first_chat_moves_away(home):
    run_steps(home, STEPS, session("fly deploy"), session("fly deploy", id="two", day="2026-03-09"))
    run_steps(home, STEPS, session("fly deploy"), project="blog")
    cited = {name: [r.evidence[0].conversation_id for r in library(home, name)[0]] for name in ("shop", "blog")}
    assert cited == {"shop": ["two"], "blog": ["chat-1"]}


def test_hosts_do_not_fold():
    assert len(found(session("ssh web1 uptime", "ssh web2 uptime", "ssh 10.0.0.1 uptime", "ssh 10.0.0.2 uptime"))) == 4


def test_many_probes_do_not_bury_a_deploy():
    kept = found(session(*(f"curl https://example.com/page{n}" for n in range(200)), "make deploy"))
    assert kept[0] == ["make deploy"]
    assert len(kept) < 8


def test_proposed_commands_and_sql(home):
    chat = conversation(
        "We back up like this:\n```\n$ pg_dump shop > shop.sql\ndone\n```",
        "To find the unpaid orders, run:\n```sql\nSELECT id FROM orders WHERE NOT paid;\n```\n"
        "Never run this:\n```bash\nterraform destroy\n```\n```python\nprint('fly deploy')\n```",
    )
    run_steps(home, STEPS, chat)
    records, pages = library(home)
    assert {(record.by, record.evidence[0].quote.split("\n")[0]) for record in records} == {
        ("user", "$ pg_dump shop > shop.sql"),
        ("assistant", "SELECT id FROM orders WHERE NOT paid;"),
    }
    assert "### To find the unpaid orders\nOnly reads · not known to have been run" in pages["SCRIPTS.md"]


def test_what_cured_a_failure_is_a_runbook():
    failing = {"target": "make serve", "outcome": "error", "output": "Exit code 1\nerror: port 80 is in use"}
    chat = session(failing, "ls", "lsof -i :80", "sudo systemctl stop nginx", "make serve")
    [runbook] = find_scripts(chat)[0]
    assert found(chat) == [["make serve", "sudo systemctl stop nginx", "make serve"]]
    assert (runbook.problem, runbook.effect) == ("error: port 80 is in use", "writes")


def test_a_retry_counts_only_if_it_is_known_to_have_passed():
    broken = {"target": "git status", "outcome": "error", "output": "fatal: bad index"}
    for output, runbooks in ((" M app.py", 1), ("fatal: bad index", 0)):
        retry = {"target": "git status --short 2>&1 | head", "output": output}
        assert len(found(session(broken, "git read-tree HEAD", retry))) == runbooks


def test_success_is_not_claimed_from_behind_a_pipe():
    scripts, _ = find_scripts(session("fly deploy 2>&1 | tail -5", "cd api && alembic upgrade head && echo done"))
    assert [script.outcome for script in scripts] == ["ran", "ok"]


def test_a_failure_that_an_edit_cured_is_no_runbook():
    failing, edit = {"target": "pytest", "outcome": "error"}, {"kind": "edit", "target": "app.py"}
    assert found(session(failing, "rm -r build", edit, "pytest")) == []


def test_a_sequence_is_a_runbook_on_the_users_word():
    steps = ["ssh db1 df -h", "ssh db1 rm /var/log/old.gz"]
    assert found(session(*steps, closing=["That fixed it, thanks."])) == [steps]
    assert len(found(session(*steps, closing=["That worked but it is still slow."]))) == 2


def test_a_command_cannot_leave_its_fence(home):
    command = "fly deploy\n```\n<script>alert(1)</script>\n# Heading"
    run_steps(home, STEPS, session({"target": command, "purpose": "../../<img src=x>"}))
    _, pages = library(home)
    assert all(name.count("/") <= 1 and ".." not in name for name in pages)
    for html in map(MarkdownIt().render, pages.values()):
        assert "<script" not in html
        assert "<img" not in html
        assert html.count("<h1>") == 1


def test_a_run_writes_inert_pages_that_verify(tmp_path):
    export = write_export(tmp_path / "in", conversation("How?", "Deploy the API with:\n```bash\nfly deploy\n```"))
    onrecord("run", export, "--project", "shop", "--out", "pages")
    [script] = (tmp_path / "pages" / "shop" / "scripts").iterdir()
    assert script.name.startswith("deploy-the-api-")
    assert not script.stat().st_mode & 0o111
    onrecord("verify", "pages")
