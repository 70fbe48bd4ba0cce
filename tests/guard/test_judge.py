"""`guard --judge`, with a provider that is registered as a plug-in is."""

import json
import re
from types import SimpleNamespace

import pytest
from guarding import BACKUPS, extend_backups, record, shop
from support import commit, contents, onrecord

from onrecord.knowledge import ledger, registry
from onrecord.models.provider import Price, Provider, Reply, Usage


class Fixed(Provider):
    level, sent = "", ()

    def price(self):
        return Price("fixed-1", 1, 1)

    def send(self, request):
        Fixed.sent += (request.text,)
        items = [{"record": int(n), "level": Fixed.level} for n in re.findall(r"(?m)^RECORD (\d+)", request.text)]
        return Reply("complete", json.dumps({"items": items}), Usage(500, 20))


@pytest.fixture
def judge(tmp_path, monkeypatch):
    added = {"fixed": SimpleNamespace(load=lambda: Fixed)}
    monkeypatch.setattr(registry, "_installed", lambda group: added if group == "providers" else {})
    monkeypatch.setattr(Fixed, "sent", ())

    def judged(level, *options):
        Fixed.level = level
        return onrecord("guard", "--repo", tmp_path / "shop", "--judge", "fixed", "--json", *options)

    return judged


def test_it_lowers_a_level_and_is_paid_once(judge, tmp_path, home):
    extend_backups(shop(tmp_path / "shop"))
    for _ in range(2):
        [row] = judge("touches", "--strict").rows
        assert (row["level"], len(Fixed.sent), len(ledger.charges(home))) == ("touches", 1, 1)
    assert "-BACKUP_DAYS = 30\n+BACKUP_DAYS = 90" in Fixed.sent[0]
    assert not any(b"BACKUP" in content for content in contents(home.path).values())


def test_it_raises_a_level_and_is_sent_no_secret(judge, tmp_path):
    root, secret = shop(tmp_path / "shop", record(BACKUPS), record("Encrypt the vault")), "Mons" + "oon#417x"
    labelled = f'password = "{secret}"\n' + "".join(f"row{n} = {n}\n" for n in range(40))
    commit(root, "More", {"backup.py": labelled, ".env": "VAULT_ENCRYPT=1\n"})
    (root / "backup.py").write_text(f'{labelled}drop_backups("{secret}", days)\n', encoding="utf-8")
    (root / ".env").write_text("VAULT_ENCRYPT=sesame\n", encoding="utf-8")
    done = judge("undoes")
    assert (done.rows[0]["level"], done.rows[0]["path"]) == ("undoes", "backup.py")
    [text] = Fixed.sent
    assert 'drop_backups("[PASSWORD_' in text
    assert not any(raw in text + done.out + done.err for raw in (secret, "sesame"))


@pytest.mark.parametrize(
    ("settings", "level", "sent", "words"),
    [('exclude = ["shop"]', "touches", 0, "exclude"), ("budget = 0", "touches", 0, "budget"), ("", "maybe", 3, "JSON")],
)
def test_with_no_verdict_the_offline_level_stands(judge, tmp_path, home, settings, level, sent, words):
    extend_backups(shop(tmp_path / "shop"))
    home.create()
    home.settings_file.write_text(f"[llm]\n{settings}", encoding="utf-8")
    done = judge(level)
    assert (done.rows[0]["level"], len(Fixed.sent)) == ("undoes", sent)
    assert words in done.err
