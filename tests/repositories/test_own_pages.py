from support import commit, contents, conversation, onrecord, write_export


def test_pages_committed_to_the_repository_are_not_read_back_and_a_rerun_changes_nothing(home, tmp_path, monkeypatch):
    repo = tmp_path / "shop"
    made = 'Save this as `prices.json`:\n\n```json\n{"apple": 3, "pear": 4}\n```'
    write_export(repo / "chats", conversation("We decided to keep the orders in Postgres.", made))
    commit(repo, "Start", {"README.md": "# Shop"})
    monkeypatch.chdir(repo)
    onrecord("run", ".", "--project", "shop")
    assert (repo / "docs/knowledge/shop/DECISIONS.md").exists()
    commit(repo, "Add pages")
    onrecord("run", ".", "--project", "shop")
    before = contents(repo / "docs") | contents(home.path)
    onrecord("run", ".", "--project", "shop")
    assert contents(repo / "docs") | contents(home.path) == before
    assert {turn["source"] for turn in onrecord("export", "turns").rows} == {"git", "claude_ai"}
    assert [file["state"] for file in onrecord("export", "artefacts").rows] == ["never_saved"]
