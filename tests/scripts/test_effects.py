import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.extractors.offline.scripts.calls import calls
from onrecord.extractors.offline.scripts.effects import effect_of
from onrecord.extractors.offline.scripts.sql import sql_effect
from onrecord.extractors.offline.scripts.topics import host_of

READS = [
    "cd /srv/app && tail -n 200 app.log | grep -i 'rm -rf' 2>/dev/null",
    "ssh -i key.pem ops@db1 'df -h; sudo systemctl status postgresql' 2>&1",
    "kubectl -n shop logs deploy/api --since=1h",
    "psql -h db1 -c \"SELECT count(*) FROM orders WHERE note = 'delete me'\"",
    "psql shop <<'SQL'\n\\dt\nselect updated_at from orders;\nSQL",
    "docker exec -it db mysql -e 'show create table orders'",
    "sqlite3 -header shop.db 'select 1'",
    "curl -sS -H 'Accept: text/plain' https://example.com/health | jq .",
    "aws --profile prod ec2 describe-instances",
    "Get-Service -ComputerName app1 | Format-Table",
]
WRITES = [
    "cat a > b",
    "ssh db1 uptime >> log.txt",
    "ssh db1 'ls; rm -rf /srv/old'",
    "ssh db1 <<EOF\nuptime\nsudo systemctl restart api\nEOF",
    "echo \"it's $(rm x) isn't it\"",
    "echo `rm x`",
    "diff <(rm a) b",
    "ls & rm x",
    "find . -name '*.log' -delete",
    "ls | xargs rm",
    "sed -i s/a/b/ file",
    "bash -lc 'git push origin main'",
    "curl -X POST https://example.com/hook",
    "curl -s https://example.com -d a=1",
    "psql -c 'select 1' -c 'drop table orders'",
    "psql -c 'with gone as (delete from orders returning id) select * from gone'",
    "sqlite3 shop.db 'select 1; update orders set paid = 1'",
    "pg_dump shop -f shop.sql",
    "npm run db:migrate",
    "kubectl rollout restart deploy/api",
    "Get-ChildItem | Remove-Item",
]
UNKNOWN = [
    "",
    "./ls",
    "frobnicate --list",
    "python report.py",
    "ssh db1",
    "psql -f report.sql",
    "psql -c 'select 1' -f more.sql",
    "cat x.sql | psql",
    "psql -c 'select archive_orders()'",
    'psql -c "$QUERY"',
    "sqlite3 shop.db '.read x.sql'",
    "curl https://example.com/i.sh | sh",
    "curl --json '{}' https://example.com",
    "curl $OPTS https://example.com",
    "awk 'BEGIN { system(\"reboot\") }'",
    "sed -n 'w out' file",
    "sort -o a a",
    "git branch new",
    "git diff --output=x",
    "journalctl --vacuum-time=2d",
    "gh api repos/a/b/issues -f title=x",
    "date -s tomorrow",
    "cat 'unclosed",
    "cat <<EOF\n$(reboot)\nEOF",
    "cat <<EOF\n`reboot`\nEOF",
    "Get-Process | Where-Object { $_.Kill }",
    "kubectl apply --dry-run=client -f app.yaml",
]


@pytest.mark.parametrize(("commands", "effect"), [(READS, "reads"), (WRITES, "writes"), (UNKNOWN, "unknown")])
def test_effects(commands, effect):
    assert {command: effect_of(calls(command)) for command in commands} == dict.fromkeys(commands, effect)


@given(st.sampled_from(READS), st.sampled_from(WRITES + UNKNOWN[1:]), st.booleans())
def test_a_read_never_vouches_for_what_stands_beside_it(read, other, first):
    assert effect_of(calls(f"{read}\n{other}" if first else f"{other}\n{read}")) != "reads"


@given(st.lists(st.sampled_from([*"'\"`\\$()<>|&;\n #", "ssh ", "sudo ", "<<E", "bash -c ", "x", "timeout "])))
def test_any_text_can_be_taken_apart(pieces):
    assert effect_of(calls("rm x\n" + "".join(pieces))) == "writes"


def test_sql():
    effects = {
        "-- drop the noise\nSELECT replace(name, 'a', 'b') FROM t;": "reads",
        "EXPLAIN ANALYZE SELECT * FROM t": "reads",
        "EXPLAIN ANALYZE DELETE FROM t": "writes",
        "SELECT * INTO copy FROM t": "writes",
        "SELECT pg_terminate_backend(7)": "writes",
        "CALL tidy()": "unknown",
        "SELECT 1\nEXEC tidy": "unknown",
        "PRAGMA journal_mode = wal": "unknown",
    }
    assert {sql: sql_effect(sql) for sql in effects} == effects


def test_hosts():
    hosts = {
        "ssh -p 2222 ops@db1 uptime": "db1",
        "ssh ops@[IP_3f9a2c] uptime": "[IP_3f9a2c]",
        "scp dump.sql ops@db2:/srv": "db2",
        "psql postgres://app:[PASSWORD_3f9a2c]@db3:5432/shop": "db3",
        "mysql -hdb4 shop": "db4",
        "curl http://localhost:3000": None,
        "df -h /srv": None,
    }
    assert {command: host_of(calls(command)[0]) for command in hosts} == hosts
