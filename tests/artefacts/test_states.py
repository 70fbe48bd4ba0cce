import json
import shutil

import pytest
from stored import run_steps
from support import commit, contents, conversation, git

from onrecord.knowledge.conversation import Artefact
from onrecord.pipelines import stages
from onrecord.renderers.page import Renderer


def test_each_state(shop, text):
    shop.with_repository({"src/kept.py": text("kept"), "changed.py": text("changed") + "extra = 1\n", "a.csv": "x,y"})
    made = {"kept.py": text("kept"), "changed.py": text("changed"), "lost.json": text("lost")}
    mentions = [Artefact(name, "mention", None) for name in ("/mnt/data/a.csv", "/mnt/data/b.csv")]
    shop.chat([*(Artefact(name, "artifact", content) for name, content in made.items()), *mentions])
    assert shop.states == {
        "kept.py": "committed",
        "changed.py": "differs",
        "lost.json": "never_saved",
        "a.csv": "committed",
        "b.csv": "mentioned_only",
    }
    assert shop.rows["kept.py"]["saved_path"] == "src/kept.py"
    assert shop.rows["kept.py"]["saved_commit"] == git(shop.repo, "rev-parse", "HEAD")


def test_the_whole_history_counts(shop, text):
    shop.with_repository({"gone.py": text("gone"), "app.py": text("first")})
    commit(shop.repo, "Paste", {"app.py": text("middle")})
    (shop.repo / "gone.py").unlink()
    commit(shop.repo, "Rewrite", {"app.py": text("last")})
    git(shop.repo, "checkout", "-qb", "side")
    commit(shop.repo, "Aside", {"naïve name.py": text("side")})
    git(shop.repo, "checkout", "-q", "main")
    shop.chat({"gone.py": text("gone"), "The app": text("middle"), "side.py": text("side")})
    assert set(shop.states.values()) == {"committed"}
    assert shop.rows["side.py"]["saved_path"] == "naïve name.py"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_copy_is_known_by_its_unredacted_content_in_any_windows_form(shop, text, encoding):
    content = "OWNER = 'meera.iyer@shop-mail.in'\n" + text("conf")
    shop.with_repository()
    (shop.repo / "other.py").write_bytes(content.replace("\n", "\r\n").encode(encoding))
    commit(shop.repo, "Save")
    shop.chat({"conf.py": content, "old/conf.py": content.replace("meera", "kiran")})
    assert shop.states == {"conf.py": "committed", "old/conf.py": "differs"}


def test_a_renamed_and_reformatted_file_is_not_lost_but_its_sibling_is(shop):
    def prices(kind):
        return [{"sku": f"{kind}-{n}", "price": len(kind) * 100 + n, "currency": "INR"} for n in range(20)]

    shop.with_repository({"data/list.json": json.dumps(prices("tea"), indent=4, sort_keys=True)})
    shop.chat({f"{kind}.json": json.dumps(prices(kind), separators=(",", ":")) for kind in ("tea", "coffee")})
    assert shop.states == {"tea.json": "differs", "coffee.json": "never_saved"}


def test_saving_one_of_two_similar_files_does_not_save_the_other(shop, text):
    staging, production = text("setting") + "tier = 'staging'", text("setting") + "tier = 'production'"
    shop.with_repository({"staging.py": staging})
    shop.chat({"staging.py": staging, "production.py": production})
    assert shop.states == {"staging.py": "committed", "production.py": "never_saved"}


def test_a_namesake_that_is_another_files_copy_is_not_this_ones(shop, text):
    shop.with_repository({"app/types/all.ts": text("app")})
    shop.chat({"app/types/all.ts": text("app"), "types/all.ts": text("top")}, source="codex")
    assert shop.states == {"app/types/all.ts": "committed", "types/all.ts": "never_saved"}


def test_only_an_earlier_version_was_saved(shop, text):
    shop.with_repository({"report.py": text("report", 10)})
    shop.chat([Artefact("report.py", "canvas", text("report", 60), earlier=(text("report", 10),))])
    assert (shop.rows["report.py"]["state"], shop.rows["report.py"]["basis"]) == ("differs", "earlier")
    assert "only an earlier version" in shop.page


def test_a_namesake_in_another_folder_is_no_copy(shop, text):
    shop.with_repository({"billing/main.go": text("billing"), "docs/README.md": text("docs")})
    made = {"/home/dev/shop/search/main.go": text("search"), "/home/dev/shop/README.md": text("top")}
    shop.chat(made, source="claude_code", cwd="/home/dev/shop/search")
    assert shop.states == {"search/main.go": "never_saved", "README.md": "never_saved"}


def test_an_ignored_file_is_not_lost_until_it_is_removed(shop, text):
    shop.with_repository({".gitignore": "local/\n"})
    (shop.repo / "local").mkdir()
    (shop.repo / "local" / "seed.sql").write_text(text("seed"), encoding="utf-8")
    shop.chat({"seed.sql": text("seed")})
    assert (shop.rows["seed.sql"]["state"], shop.rows["seed.sql"]["saved_in"]) == ("committed", "working_tree")
    assert "On disk, but in no commit" in shop.page
    shutil.rmtree(shop.repo / "local")
    shop.run()
    assert shop.states == {"seed.sql": "never_saved"}
    commit(shop.repo, "Save", {"db/first.sql": text("seed") + "-- done\n"})
    shop.run()
    assert shop.states == {"seed.sql": "differs"}


def test_what_is_no_loss_is_set_aside_and_counted(shop, text):
    shop.with_repository()
    names = [
        "/tmp/probe.py",
        r"C:\Users\dev\AppData\Local\Temp\x.ps1",
        r"C:\code\shop\tmp\out.txt",
        r"C:\code\shop\scratch_2.py",
        r"C:\Users\dev\.claude\plans\calm-river.md",
        r"C:\Users\dev\.claude\projects\shop\memory\MEMORY.md",
        r"C:\code\shop\templates\temperature.py",
    ]
    files = [Artefact(name, "tool", text("a")) for name in names]
    files += [Artefact("old.py", "tool", text("b"), created=False), Artefact("gone.py", "tool", "x", deleted=True)]
    shop.chat(files, source="claude_code", cwd=r"c:\code\shop")
    assert shop.states == {"templates/temperature.py": "never_saved"}
    assert "- scratch or temporary file: 4" in shop.page


def test_a_project_in_a_temporary_folder_is_not_scratch(shop, text):
    shop.with_repository()
    shop.chat({"/tmp/build-7/app/rates.json": text("a")}, source="claude_code", cwd="/tmp/build-7/app")
    assert shop.states == {"rates.json": "never_saved"}


def test_a_file_that_a_later_chat_deleted_is_no_loss(shop, text):
    shop.with_repository()
    shop.chat({"a.py": text("a")}, source="codex")
    shop.chat([Artefact("a.py", "patch", None, at="2026-03-05T00:00:00Z", deleted=True)], id="two", source="codex")
    assert shop.states == {}


def test_without_a_repository_files_are_unchecked(shop, text):
    shop.chat({"menu.html": text("menu")})
    shop.chat({"cart.py": text("cart")}, id="two", source="claude_code")
    assert {path: (row["state"], row["lost"]) for path, row in shop.rows.items()} == {
        "menu.html": ("unchecked", True),
        "cart.py": ("unchecked", False),
    }
    assert "no repository" in shop.page


@pytest.mark.parametrize("vanishing", [".", ".git"])
def test_a_vanished_repository_changes_no_state(shop, text, tmp_path, vanishing):
    shop.with_repository({"kept.py": text("kept")})
    commit(shop.repo, "Replace", {"kept.py": "pass\n"})
    shop.chat({"kept.py": text("kept"), "lost.py": text("lost")})
    (shop.repo / vanishing).rename(tmp_path / "elsewhere")
    shop.run()
    assert shop.states == {"kept.py": "committed", "lost.py": "never_saved"}


def test_a_new_file_is_unchecked_while_the_repository_is_away(shop, text, tmp_path):
    shop.with_repository({"kept.py": text("kept")})
    shop.repo.rename(tmp_path / "elsewhere")
    assert "cannot be read" in shop.chat({"kept.py": text("kept")}).progress.warnings[0]
    assert shop.states == {"kept.py": "unchecked"}
    (tmp_path / "elsewhere").rename(shop.repo)
    shop.run()
    assert shop.states == {"kept.py": "committed"}


def test_a_repository_without_commits_has_a_working_tree(shop, text):
    shop.with_repository({"a.py": text("a")})
    (shop.repo / ".git").rename(shop.repo.parent / "old")  # Windows will not delete git's read-only files
    git(shop.repo, "init", "-q")
    shop.chat({"a.py": text("a"), "b.py": text("b")})
    assert shop.states == {"a.py": "committed", "b.py": "never_saved"}


def test_own_pages_are_neither_a_change_nor_a_copy(shop, text):
    shop.with_repository()
    shop.chat({"notes.md": text("notes")})
    mark = Renderer("shop").render("scripts.md.jinja", sections=[], total=0).partition("\n")[0]
    (shop.repo / "notes.md").write_text(f"{mark}\n{text('notes')}", encoding="utf-8")
    assert not +shop.run().counts
    commit(shop.repo, "Add the pages")
    shop.run()
    assert shop.states == {"notes.md": "never_saved"}


def test_few_files_are_read_and_none_twice(shop, text):
    shop.with_repository({f"big{n}.py": text(f"big{n}", 400) for n in range(20)} | {"near.py": text("near")})
    assert shop.chat({"lost.py": text("lost")}).counts["repository files read"] <= 4
    commit(shop.repo, "More", {"big0.py": text("other", 400)})
    counts = shop.run().counts
    assert (counts["files made in chat compared"], counts["repository files read"]) == (1, 0)


def test_nothing_of_the_repository_is_stored_raw(shop, text):
    shop.with_repository({"meera.iyer@shop-mail.in/a.py": text("a"), "b.py": text("unshown")})
    shop.chat({"a.py": text("a"), "c.py": text("missing")})
    stored = b"".join(contents(shop.home.path).values())
    assert shop.rows["a.py"]["saved_path"].startswith("[EMAIL_")
    assert b"meera" not in stored
    assert b"unshown" not in stored


def test_a_chat_that_moves_takes_its_files_along(shop, text):
    shop.chat({"a.py": text("a")})
    moved = conversation("Make it.", artefacts=(Artefact("a.py", "artifact", text("a")),))
    run_steps(shop.home, [stages.FILE_STATES], moved, project="blog")
    assert (shop.states, shop.page) == ({}, None)
