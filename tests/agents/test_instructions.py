import json

import pytest
from loose_ends import configure
from support import contents, onrecord

from onrecord.text.passages import split


def test_new_files_point_at_the_page_and_the_server_and_go_again(home, repo):
    before = contents(repo)
    onrecord("agents", "install", repo / "src")
    text = (repo / "AGENTS.md").read_text(encoding="utf-8")
    assert "`docs/record/CURRENT.md`" in text
    assert [passage.kind for passage in split(text)] == ["heading", "echo"]
    server = json.loads((repo / ".mcp.json").read_bytes())["mcpServers"]["onrecord"]
    assert server["args"] == ["mcp", "--home", str(home.path)]
    assert "Wrote" not in onrecord("agents", "install", repo).out
    onrecord("agents", "uninstall", repo)
    assert contents(repo) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250", "cp1252"])
def test_what_was_there_stays_byte_for_byte(repo, encoding):
    (repo / "CLAUDE.md").write_bytes("# Café\r\n\r\nBe brief.\r\n".encode(encoding))
    (repo / ".mcp.json").write_bytes(json.dumps({"mcpServers": {"db": {"command": "x"}}}, indent=4).encode() + b"\n")
    before = contents(repo)
    onrecord("agents", "install", repo)
    text = (repo / "CLAUDE.md").read_bytes().decode(encoding)
    assert text.startswith("# Café\r\n\r\nBe brief.\r\n\r\n<!--")
    assert text.count("\n") == text.count("\r\n")
    assert list(json.loads((repo / ".mcp.json").read_bytes())["mcpServers"]) == ["db", "onrecord"]
    onrecord("agents", "uninstall", repo)
    assert contents(repo) == before


def test_the_block_is_renewed_in_place_and_not_repeated_through_an_import(home, repo):
    (repo / "CLAUDE.md").write_text("@AGENTS.md\n", encoding="utf-8")
    onrecord("agents", "install", repo, "--no-mcp")
    with (repo / "AGENTS.md").open("a", encoding="utf-8") as file:
        file.write("\nLater words.\n")
    configure(home, f"[projects.shop]\nrepo = '{repo}'\nout = 'notes'")
    onrecord("agents", "install", repo, "--no-mcp")
    text = (repo / "AGENTS.md").read_text(encoding="utf-8")
    assert (text.count("CURRENT.md"), "`notes/CURRENT.md`" in text, text.endswith("Later words.\n")) == (1, True, True)
    assert (repo / "CLAUDE.md").read_text(encoding="utf-8") == "@AGENTS.md\n"
    assert not (repo / ".mcp.json").exists()


@pytest.mark.parametrize("broken", ["{", "[]", '{"mcpServers": 3}'])
def test_a_broken_mcp_file_stops_everything(repo, broken):
    (repo / ".mcp.json").write_text(broken, encoding="utf-8")
    before = contents(repo)
    assert "left alone" in onrecord("agents", "install", repo, expect=1).err
    assert contents(repo) == before
