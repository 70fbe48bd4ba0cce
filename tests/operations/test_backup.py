import json
import shutil
import zipfile
from pathlib import Path

import archive
import pytest
from support import contents, onrecord


@pytest.fixture
def backup(home, once):
    @once
    def _():
        onrecord("run", archive.write(archive.APRIL), "--out", "pages")
        onrecord("review", "add", "Receipts are kept for seven years", "--project", "shop")
        home.settings_file.write_text('mixed = ["inbox"]\n', encoding="utf-8")
        onrecord("backup", "saved/home.zip")

    return Path("saved/home.zip")


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile("changed.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return "changed.zip"


def test_a_restored_home_is_whole_without_its_sources_or_pages(home, backup):
    def everything():
        return [onrecord("export", what).rows for what in ("turns", "records", "artefacts")]

    stored, pages, key = everything(), archive.pages(), home.key
    for folder in (home.path, "in", "pages"):
        shutil.rmtree(folder)
    onrecord("restore", backup)
    assert everything() == stored
    assert "Postgres" in onrecord("search", "order records").out
    assert (home.path / "key").read_text(encoding="ascii") == key.hex()
    assert "inbox" in home.settings_file.read_text(encoding="utf-8")
    onrecord("run", "--out", "pages")
    assert archive.pages() == pages
    assert "0 new conversations" in onrecord("run", archive.write(archive.APRIL), "--out", "pages").out.replace(
        "Read nothing new", "0 new conversations"
    )


def test_a_backup_holds_nothing_private_and_overwrites_nothing(backup):
    with zipfile.ZipFile(backup) as saved:
        assert archive.PASSWORD.encode() not in b"".join(map(saved.read, saved.namelist()))
    before = backup.read_bytes()
    assert "exists already" in onrecord("backup", backup, expect=2).err
    assert backup.read_bytes() == before
    onrecord("backup", "saved")
    assert len(list(Path("saved").iterdir())) == 2


def test_a_restore_leaves_a_home_that_is_in_use_alone(home, backup):
    before = contents(home.path)
    assert "is not empty" in onrecord("restore", backup, expect=1).err
    assert contents(home.path) == before


def test_a_bad_backup_is_refused_and_leaves_nothing(backup):
    def newer(name, data):
        return json.dumps({"migrations": ["m999_future"]}) if name == "onrecord-backup.json" else data

    Path("cut.zip").write_bytes(backup.read_bytes()[:5000])
    shutil.make_archive("other", "zip", "in")
    cases = {"cut.zip": "is damaged", "other.zip": "not a backup", rewritten(backup, newer): "newer onrecord"}
    for file, message in {**cases, "absent.zip": "absent.zip"}.items():
        assert message in onrecord("restore", file, "--home", "new/home", expect=1).err
        assert list(Path("new").iterdir()) == []
