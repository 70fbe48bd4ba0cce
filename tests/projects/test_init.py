import io
import json
import re
import zipfile

import pytest
from agent_files import cues
from chat_files import save, zipped
from support import commit, conversation, git, onrecord, write_export

from onrecord.knowledge.settings import load_settings
from onrecord.sources.machine import survey


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A made-up user folder, so that no test looks at the real one."""
    folder = tmp_path.resolve() / "asha"
    (folder / "Downloads").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("onrecord.sources.machine.user_downloads_path", lambda: folder / "Downloads")
    return folder


@pytest.fixture
def furnished(user, tmp_path):
    far = tmp_path.resolve() / "other drive" / "Asha's stall"
    for repo in (user / "code" / "orchard", user / "old" / "orchard", far, user / ".cache" / "tool"):
        commit(repo, f"Start in {repo.parent.name}")
    git(user / "code" / "orchard", "worktree", "add", user / "code" / "fix")
    line = {"type": "user", "uuid": "u1", "parentUuid": None, "sessionId": "s1", "cwd": str(far)}
    log = user / ".claude" / "projects" / "-stall" / "s1.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text(json.dumps({**line, "message": {"role": "user", "content": "Hello"}}) + "\n", encoding="utf-8")
    with zipfile.ZipFile(user / "Downloads" / "data-2026-03-02-batch-0000.zip", "w") as archive:
        archive.write(write_export(tmp_path / "unzipped", conversation("A poem, please.")), "conversations.json")
    with zipfile.ZipFile(user / "Downloads" / "photos.zip", "w") as archive:
        archive.writestr("cat.jpg", "")
    (user / "Downloads" / "broken.zip").write_bytes(b"PK")
    return user


def test_what_is_found_is_written_and_a_run_reads_it(furnished, home):
    onrecord("init", "--yes")
    settings = load_settings(home.settings_file)
    assert [path.name for path in settings.sources] == ["projects", "data-2026-03-02-batch-0000.zip"]
    assert list(settings.projects) == ["orchard", "old-orchard", "Asha's stall"]
    assert not any(project.out for project in settings.projects.values())
    onrecord("run")
    assert {row["text"]: row["project"] for row in onrecord("export", "turns").rows} == {
        "Start in code": "orchard",
        "Start in old": "old-orchard",
        "Start in other drive": "Asha's stall",
        "Hello": "Asha's stall",
        "A poem, please.": "unassigned",
    }


def test_the_usual_places_of_other_agents_and_exports_are_found(user):
    places = {
        ".config/Cursor/User/globalStorage/state.vscdb": "",
        ".local/share/opencode/opencode-beta.db": "",
        ".cursor/projects": "bees/agent-transcripts/1/1.jsonl",
        ".copilot/session-state": "1/events.jsonl",
        ".local/share/opencode/storage": "session/p/ses_1.json",
        ".cline/data/sessions": "1/1.messages.json",
        "AppData/Roaming/Code/User/globalStorage/saoudrizwan.claude-dev/tasks": "1/ui_messages.json",
        ".config/Windsurf/User/globalStorage/rooveterinaryinc.roo-cline/tasks": "1/ui_messages.json",
    }
    for place, log in places.items():
        save(user / place / log, "")
    save(user / "Downloads/a.zip", zipped({"ttl/30d/export_data/1/prod-grok-backend.json": ""}))
    save(user / "Downloads/b.vtt", cues("<v Kit>Hello</v>"))
    save(user / "Downloads/deepseek_data-2026-04-07.zip", zipped({"conversations.json": ""}))
    save(user / "Downloads/film.vtt", cues("Long ago."))
    finds = survey()
    assert [find.path.relative_to(user).as_posix() for find in finds if find.kind == "logs"] == list(places)
    assert [find.label.split()[0] for find in finds if find.kind == "export"] == ["Grok", "Meeting", "DeepSeek"]


def test_it_asks_and_asks_again_after_nonsense(furnished, home, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("9\n2-3\ny\n"))
    assert "from 1 to 5" in onrecord("init").err
    settings = load_settings(home.settings_file)
    assert [path.suffix for path in settings.sources] == [".zip"]
    assert {name: p.out.as_posix() for name, p in settings.projects.items()} == {"orchard": "docs/knowledge"}


def test_with_no_answer_nothing_is_written(furnished, home, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert "--yes" in onrecord("init", expect=2).err
    assert not home.settings_file.exists()


def test_it_never_overwrites_but_says_what_is_missing(furnished, home):
    home.create()
    text = f"sources = ['{furnished / 'Downloads'}']"
    home.settings_file.write_text(text, encoding="utf-8")
    said = onrecord("init", "--yes").out
    assert home.settings_file.read_text(encoding="utf-8") == text
    assert "[projects.orchard]" in said and "Claude Code" in said and "batch" not in said


def test_the_examples_in_the_comments_are_valid_settings(home):
    assert "No agent logs" in onrecord("init").out
    text = home.settings_file.read_text(encoding="utf-8")
    home.settings_file.write_text(re.sub(r"(?m)^# (?=\w+ = |\[projects)", "", text), encoding="utf-8")
    assert load_settings(home.settings_file).projects["crm"].folders == ("sales", r"D:\old\crm")
