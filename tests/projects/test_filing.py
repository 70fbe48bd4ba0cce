import pytest
from support import commit, git

from onrecord.knowledge.conversation import COMMIT
from onrecord.knowledge.settings import Settings
from onrecord.sources.projects.filing import file_conversations
from onrecord.sources.projects.folder_names import names_a_project
from onrecord.sources.projects.model import Header


def chat(id="chat", **fields):
    return Header(id, "claude_code", **fields)


def filed(*headers, **settings):
    placed = file_conversations(headers, Settings.model_validate(settings))
    return [placed[header.id].project if header.id in placed else None for header in headers]


@pytest.mark.parametrize(
    "name",
    [
        *("claude_ai", "ChatGPT", "codex", "gemini_cli", "slack", "plain_text", "sessions", "Takeout 2", "account1"),
        *("takeout-20260303T080000Z-001", "data-2026-03-02-10-11-12-batch-0000", "2026-03", "March 2026", "Account B"),
        *("data-3f2a9c1e-77aa-4bcd-8e0f-abcdefabcdef-1772445072-ab12cd34-batch-0001", "asha-chatgpt-export", "work"),
        "ai_studio",
        *("asha@example.com", "[EMAIL_3f9a2c]", "-Users-asha-code-orchard", "C--Users-asha-orchard", "No project"),
        *("Farm Slack export Jan 1 2026 - Feb 1 2026", "conversations (1)", "unfiled", "9f86d081884c7d659a2feaa0c55a"),
    ],
)
def test_folders_named_like_an_export_or_an_account(name):
    assert not names_a_project(name)


@pytest.mark.parametrize(
    "name", ["crm", "cli", "slack-bot", "data-pipeline", "account-service", "export-wizard", "web3", "facade", "बगीचा"]
)
def test_folders_named_for_a_project(name):
    assert names_a_project(name)


def test_the_order_of_precedence():
    known = {"moved_to": "moved", "asked_project": "asked", "title": "Crates", "repository": "repo1", "folder": "shed"}
    results = []
    while known:
        results += filed(chat(**known), projects={"ruled": {"titles": "crates"}})
        del known[next(iter(known))]
    assert results == ["moved", "asked", "ruled", "repo1", "shed"]


@pytest.mark.parametrize(
    ("rule", "hit", "miss"),
    [
        ({"conversations": ["7be2f1aa"]}, {"id": "7be2f1aa-01"}, {"id": "7be2f1ab-01"}),
        ({"titles": ["CRM"]}, {"title": "The crm locks"}, {"title": "Scrmbled"}),
        ({"titles": ["[ops] *"]}, {"title": "[Ops] Backups"}, {"title": "s Backups"}),
        ({"collections": ["#sales-*"]}, {"collection": "sales-north"}, {"collection": "presales"}),
        ({"collections": [f"chatgpt.com/g/g-p-{'ab' * 16}-crm"]}, {"collection": f"g-p-{'ab' * 16}"}, {}),
        ({"folders": ["Old Leads"]}, {"folder": "old-leads"}, {"folder": "leads"}),
        ({"folders": [r"D:\Old\crm"]}, {"cwd": "d:/old/CRM/api"}, {"cwd": "d:/old/crm2"}),
        (
            {"remotes": ["https://github.com/farm/leads"]},
            {"repository": "a", "remote": "[EMAIL_3f9a2c]:farm/leads.git"},
            {"repository": "b", "remote": "git@github.com:other/leads.git"},
        ),
    ],
)
def test_rules(rule, hit, miss):
    first, second = filed(chat(**{"id": "a", **hit}), chat(**{"id": "b", **miss}), projects={"crm": rule})
    assert first == "crm" != second


def test_a_title_rule_takes_no_commit_from_its_repository():
    header = Header("a", COMMIT, "Export to the CRM", repository="orchard")
    assert filed(header, projects={"crm": {"titles": ["CRM"]}}) == ["orchard"]


def test_mixed_folders_name_no_project():
    assert filed(chat(folder="Odds and Ends"), mixed=["odds-and-ends"]) == [None]


def test_spellings_of_one_name_are_one_project():
    headers = chat("a", folder="Fruit Stall"), chat("b", repository="fruit_stall"), chat("c", folder="fruitstall-chats")
    assert filed(*headers, projects={"fruit-stall": {}}) == ["fruit-stall"] * 3


def test_a_repository_configured_under_another_name(tmp_path):
    repo, namesake = tmp_path / "a" / "orchard", tmp_path / "b" / "orchard"
    for path in (repo, namesake):
        commit(path, "Start")
    git(repo, "remote", "add", "origin", "git@github.com:farm/trees.git")
    assert filed(
        chat("below", repository="orchard", cwd=str(repo / "docs")),
        chat("other machine", repository="orchard", cwd=r"C:\code\orchard"),
        chat("by remote", repository="trees", remote="https://github.com/farm/trees"),
        chat("namesake", repository="orchard", cwd=str(namesake)),
        projects={"fruit": {"repo": repo}},
    ) == ["fruit", "fruit", "fruit", "orchard"]


def test_logs_from_other_machines_join_the_repository_that_was_read():
    assert set(
        filed(
            Header("commit", COMMIT, repository="orchard", cwd="/gone/orchard", remote="https://github.com/farm/trees"),
            chat("codex", repository="trees", cwd="/far/clone", remote="git@github.com:farm/trees.git"),
            chat("claude, beside codex", repository="billing", cwd="/far/clone/billing"),
            chat("through its name", repository="labels", cwd=r"C:\code\orchard\labels"),
        )
    ) == {"orchard"}


def test_a_subfolder_joins_the_folder_above_only_if_that_is_under_git():
    below = chat("below", repository="labels", cwd="/far/orchard/labels")
    assert filed(chat(repository="orchard", cwd="/far/orchard", branch="main"), below) == ["orchard", "orchard"]
    assert filed(chat(repository="orchard", cwd="/far/orchard", branch="HEAD"), below) == ["orchard", "labels"]


def test_logs_follow_a_repository_that_was_read_under_another_name():
    read = Header("a", COMMIT, repository="orchard", asked_project="fruit")
    assert filed(read, chat(repository="orchard")) == ["fruit", "fruit"]


def test_subagents_follow_their_parent_and_forks_keep_their_own_place():
    assert filed(
        chat("parent", asked_project="orchard", moved_to="fruit"),
        chat("subagent", parent_id="parent", subagent=True, asked_project="orchard"),
        chat("its subagent", parent_id="subagent", subagent=True, repository="elsewhere"),
        chat("fork", parent_id="parent", repository="elsewhere"),
        chat("own parent", parent_id="own parent"),
    ) == ["fruit", "fruit", "fruit", "elsewhere", None]
