import os
from pathlib import Path

import pytest
from support import contents, conversation, onrecord, write_export

from onrecord.knowledge.conversation import Artefact
from onrecord.pipelines.recover.writing import fitted

PRIVATE = '{"owner": "meera.iyer@shop-mail.in",\r\n "city": "Pune"}'


def written(folder="out"):
    return {path.relative_to(folder).as_posix(): data.decode() for path, data in contents(folder).items()}


def test_only_lost_files_are_written_and_only_once(shop, text):
    shop.with_repository({"kept.py": text("kept"), "changed.py": text("changed") + "more = 1\n"})
    shop.chat({"kept.py": text("kept"), "changed.py": text("changed"), "db/lost.sql": text("lost")})
    assert "Recovered 1 file" in onrecord("recover", "--to", "out").out
    assert "Recovered 0 files to out; 1 already there" in onrecord("recover", "--to", "out").out
    assert written() == {"shop/db/lost.sql": text("lost")}
    onrecord("recover", "--to", "out", "--all")
    assert set(written()) == {"shop/db/lost.sql", "shop/changed.py"}


def test_without_a_repository_only_files_with_no_disk_are_written(shop, text):
    shop.chat({"menu.html": text("menu")})
    shop.chat({"cart.py": text("cart")}, id="two", source="claude_code")
    onrecord("recover", "--to", "out")
    assert set(written()) == {"shop/menu.html"}


def test_files_are_picked_by_name_whatever_their_state(shop, text):
    files = [Artefact(name, "tool", text("a")) for name in ("/tmp/probe.py", "a[1].sql", "db/b.sql", "c.py")]
    shop.chat([*files, Artefact("report.pdf", "mention", None)], source="claude_code")
    onrecord("recover", "--to", "out", "--file", "probe.py", "--file", "a[1].sql", "--file", "DB\\*")
    assert set(written()) == {"shop/tmp/probe.py", "shop/a[1].sql", "shop/db/b.sql"}
    assert "matches" in onrecord("recover", "--to", "out", "--file", "none.py", expect=1).err
    assert "whole content" in onrecord("recover", "--to", "out", "--file", "report.pdf", expect=1).err
    assert "no project" in onrecord("recover", "--to", "out", "--project", "other", expect=1).err


def test_nothing_is_overwritten(shop):
    shop.chat({"a.txt": "older"})
    shop.chat({"A.TXT": "newer"}, id="two", day="2026-03-09")
    Path("out/shop").mkdir(parents=True)
    Path("out/shop/a.txt").write_text("mine", encoding="utf-8")
    for _ in range(2):
        onrecord("recover", "--to", "out")
        assert written() == {"shop/a.txt": "mine", "shop/A.2.TXT": "newer", "shop/a.3.txt": "older"}


def test_no_name_leaves_the_folder(shop, tmp_path):
    names = {
        "../../up.txt": "up.txt",
        "/etc/app/root.txt": "etc/app/root.txt",
        "D:\\data\\..\\drive.txt": "data/drive.txt",
        "\\\\server\\share\\unc.txt": "server/share/unc.txt",
        "NUL.txt": "_NUL.txt",
        "a.txt:stream": "a.txt-stream",
        ".git/hooks/pre-commit": "_git/hooks/pre-commit",
        "sub/.GIT./config": "sub/_GIT/config",
        ".env.example": ".env.example",
        "..": "unnamed",
        "a\x9b2J\u200f.txt": "a-2J-.txt",
        "Input / output guide": "Input - output guide",
        "long" * 90 + ".json": "long" * 25 + ".json",
    }
    shop.chat({name: f"file {n}" for n, name in enumerate(names)})
    onrecord("recover", "--to", "deep/out")
    assert written("deep") == {f"out/shop/{path}": f"file {n}" for n, path in enumerate(names.values())}
    assert {path.name for path in tmp_path.iterdir()} == {"home", "deep"}


def test_long_paths_are_recovered_apart_and_only_once(shop):
    deep = "/".join(f"{n}{'folder' * 9}" for n in range(7))
    shop.chat({f"one/{deep}/notes.md": "first", f"two/{deep}/notes.md": "second"})
    onrecord("recover", "--to", "out")
    assert "2 already there" in onrecord("recover", "--to", "out").out
    assert sorted(written().values()) == ["first", "second"]
    assert all(len(str(Path("out", path).absolute())) < 260 and "/notes." in path for path in written())


@pytest.mark.parametrize("letter", ["a", "字", "😀"])
@pytest.mark.parametrize("used", [40, 150, 225])
def test_a_path_fits_windows(letter, used):
    root = Path(Path.cwd().anchor, "r" * used)
    paths = [root.joinpath(*fitted(root, [letter * 30, *[letter * 30] * 7, f"{letter * 25}{n}.py"])) for n in range(2)]
    assert len(set(paths)) == 2
    for path in paths:
        assert path.suffix == ".py"
        assert len(str(path).encode("utf-16-le")) // 2 <= 259 and len(str(path.parent).encode("utf-16-le")) // 2 <= 247


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_are_not_followed(shop, tmp_path):
    shop.chat({"docs/a.md": "one", "b.md": "two"})
    for folder in ("outside", "out/shop"):
        Path(folder).mkdir(parents=True)
    Path("out/shop/docs").symlink_to(tmp_path / "outside")
    Path("out/shop/b.md").symlink_to(tmp_path / "outside" / "b.md")
    onrecord("recover", "--to", "out")
    assert written("outside") == {}
    assert written() == {"shop/docs.2/a.md": "one", "shop/b.2.md": "two"}


def test_bad_requests_get_one_line(shop):
    assert "Nothing is stored" in onrecord("recover", "--to", "out", expect=1).err
    shop.chat({"a.txt": "one"})
    Path("file").touch()
    assert "Cannot use file as a folder" in onrecord("recover", "--to", "file", expect=1).err
    assert "does not exist" in onrecord("recover", "--to", "out", "missing.zip", expect=2).err


def test_exact_bytes_come_from_the_original_wherever_it_is(tmp_path):
    artifact = f'<antArtifact identifier="o" type="application/vnd.ant.code" title="owner.json">{PRIVATE}</antArtifact>'
    export = write_export(tmp_path / "kiran.rao@shop-mail.in", conversation("Make it.", artifact))
    onrecord("run", export, "--project", "shop")
    assert "(exact)" in onrecord("recover", "--to", "first").out
    [true] = written("first").values()
    assert "meera.iyer@shop-mail.in" in true

    export.rename(tmp_path / "moved.json")
    assert "(redacted copy)" in onrecord("recover", "--to", "second").out
    assert "[EMAIL_" in written("second")["shop/owner.json"]
    assert "(already there)" in onrecord("recover", "--to", "first").out

    onrecord("recover", "--to", "third", "moved.json")
    assert written("third") == written("first")
