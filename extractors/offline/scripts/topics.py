"""What a command is for, and how much a teammate would want to be told of it. Most commands are for nothing listed."""

import re
from dataclasses import dataclass

from .calls import Call
from .effects import SQL_CLIENTS, plain_line, sql_of

_TASK = r"(?:(?:npm|pnpm|yarn|bun|mise)(?: run)?|make|just|task|rake|rails|\./gradlew|mvn) "
# Up to some point in the path of a script: one given to an interpreter, or a program with a folder in its name.
_SCRIPT = (
    r"(?:(?:bash|sh|pwsh|python[\d.]*|py|node|tsx|ts-node|ruby|php|powershell)(?: -[uxFf]\w*)* "
    r"|(?=\.[/\\]|\S*\.(?:sh|ps1|bat|py)\b|\S*\b(?:scripts?|bin)/))[\w./\\:~$\[\]-]*?"
)
_CLOUD = r"(?:vercel|netlify|railway|heroku|fly|flyctl|firebase|wrangler|serverless|sls|sam|cdk|eb|gcloud|az|aws|doctl)"

# The first that matches the start of the line decides. A worth of 0 is noise that would otherwise match further down.
_RULES = [
    ("", 0, r".* (?:--help|--version|help)$|\S+ (?:-h|login|logout|whoami|version)$|(?:bash|sh) -n |ssh .*git@"),
    ("", 0, r".*\[(?i:options|flags|args)\]"),
    ("", 0, rf"{_TASK}\S*(?:test|lint|fmt|format|check)|{_SCRIPT}(?:/tmp/|\.specify/|\.claude/|\btest|debug)"),
    ("database", 5, r"(?:pg_dump\w*|pg_restore|pg_basebackup|mysqldump|mongo(?:dump|restore|export|import)|bcp)\b"),
    ("database", 5, r"(?:alembic|flyway|liquibase|dbmate|goose|migrate|drizzle-kit|dbt|sqitch) |dotnet ef "),
    ("database", 5, r"(?:prisma|supabase|knex|sequelize(?:-cli)?|typeorm|flask|diesel|sqlx) (?:db|migrat)"),
    ("database", 5, rf"{_TASK}\S*(?:\bdb\b|migrat|seed|backup|restore)"),
    ("database", 5, rf"{_SCRIPT}(?:manage\.py|artisan) (?:\w*migrat|(?:load|dump)data|db)"),
    ("database", 4, rf"{_SCRIPT}(?:migrat|seed|backup|restore|backfill|import|export|\betl)"),
    ("database", 3, r"(?:mongosh|mongo|redis-cli|bq|sqlplus|createdb|dropdb|createuser|(?i:invoke-sqlcmd)) "),
    ("release", 5, r"(?:npm|pnpm|yarn|cargo|poetry|uv|vsce) publish|twine upload|gem push|gh release create"),
    ("release", 4, rf"{_TASK}\S*(?:release|publish)|{_SCRIPT}(?:release|publish)|npm version \S|docker push "),
    ("release", 3, r"git tag (?:-[as] |v?\d)|git push .*(?:--tags| v\d)|gh workflow run |(?:goreleaser|codesign) "),
    ("deploy", 5, rf"{_CLOUD}(?: \S+){{0,3}} (?:deploy|up|--prod|rollback|promote|redeploy)\b|ansible-playbook "),
    ("deploy", 5, rf"(?:{_TASK}\S*|{_SCRIPT})(?:deploy|rollback|provision)|git push (?:heroku|dokku)"),
    ("deploy", 5, r"(?:terraform|tofu|terragrunt|pulumi) (?:apply|destroy|import|up|state)|supabase functions deploy"),
    ("deploy", 5, r"kubectl (?:apply|rollout|scale|set|delete|create|patch|drain)|helm (?:install|upgrade|rollback)"),
    ("deploy", 4, r"(?:systemctl|pm2|supervisorctl|service \S+) (?:start|restart|reload|stop|enable)"),
    ("deploy", 4, r"(?:certbot|iisreset|crontab|schtasks|(?i:restart-service|register-scheduledtask))\b|nginx -s"),
    ("deploy", 3, r"docker[ -]compose (?:up|restart|pull)|docker (?:run|buildx?|restart) |(?:terraform|tofu) plan"),
    ("host", 4, r"(?:scp|rsync|sftp) .*[\w\]]{2}:|ssh .*-[LRD] ?\d|(?i:invoke-command|enter-pssession) "),
    ("host", 2, r"ssh(?:-copy-id)? "),
    ("diagnosis", 3, r"(?:kubectl|helm|journalctl|systemctl|openssl|tcpdump|strace|(?i:get-winevent|get-eventlog)) "),
    ("diagnosis", 3, rf"{_CLOUD} .*\b(?:logs?|ls|list|status|inspect|describe|show|get)\b"),
    ("diagnosis", 3, r"nginx -t|(?:tail|z?grep) .*/var/log/"),
    ("diagnosis", 2, r"docker(?:[ -]compose)? (?:logs|inspect|stats)|git (?:fsck|bisect)|go tool pprof"),
    ("diagnosis", 2, r"(?:dig|nslookup|traceroute|pm2|py-spy|(?i:test-netconnection)) "),
    ("diagnosis", 1.2, r"curl .*(?:localhost|127\.0\.0\.1)"),
    ("", 0, r"curl .*(?:github(?:usercontent)?\.com|npmjs|pypi|(?<= )(?:-O|-o (?!/dev/null)))"),
    ("diagnosis", 2, r"(?:curl|(?i:invoke-restmethod|invoke-webrequest)) "),
    ("setup", 3, rf"{_CLOUD} \S+ \S|gh (?:secret|variable) set|(?:ufw|iptables|netsh|ssh-keygen|useradd) "),
    ("setup", 2, rf"(?:{_TASK}\S*|{_SCRIPT})(?:setup|bootstrap)|supabase (?:start|link|init|gen)"),
    ("setup", 1.2, r"(?:apt|apt-get|yum|dnf|brew|winget|choco) install "),
    ("task", 3, r"git filter-(?:repo|branch)|(?:ffmpeg|pandoc|magick|robocopy|rsync|rclone) "),
    ("task", 1.5, rf"{_SCRIPT}(?:\.(?:sh|ps1|bat)(?: |$)|(?:scripts|tools|bin)[/\\]\S+\.(?:py|[jt]s|rb)\b|\.py --?\w)"),
]
_COMPILED = [(topic, worth, re.compile(pattern)) for topic, worth, pattern in _RULES]
_HOST_OPTION = {"psql": "-h", "pg_dump": "-h", "pg_restore": "-h", "mysql": "-h", "mysqldump": "-h", "mariadb": "-h",
                "redis-cli": "-h", "sqlcmd": "-S", "mongosh": "--host", "mongodump": "--host"}  # fmt: skip
_NAME = r"(\[[A-Z]\w+\]|[\w-][\w.-]+)"


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    worth: float


def topic_of(call: Call) -> Topic | None:
    if call.program in SQL_CLIENTS:
        sql = " ".join(sql_of(call))
        browsing = re.match(r"\s*(?:[.\\]|(?i:pragma|show tables))", sql)
        local = call.program in ("sqlite3", "duckdb")
        return None if browsing and local else Topic("database", 2.5 if local or browsing else 4)
    line = plain_line(call)[:400]
    found = next((Topic(topic, worth) for topic, worth, rule in _COMPILED if rule.match(line)), None)
    if call.host and call.program not in ("", "cd", "ls", "pwd", "echo", "exit") and not (found and found.worth > 3):
        return Topic("host", 4)
    return found if found and found.worth else None


def host_of(call: Call) -> str | None:
    """The other machine that a command names, if any."""
    patterns = [rf"(?i:--host|-computername|-serverinstance)[ =]{_NAME}"]
    if option := _HOST_OPTION.get(call.program):
        patterns += [rf" {option} ?{_NAME}"]
    if call.program in ("scp", "rsync", "sftp"):
        patterns += [rf"[ @]{_NAME}:"]
    if call.program == "ssh":
        patterns += [rf"[ @]{_NAME}$"]
    if option or call.program.lower() in ("curl", "wget", "invoke-restmethod", "invoke-webrequest"):
        patterns += [rf"://(?:[^/@\s]*@)?{_NAME}"]
    named = next((found[1] for pattern in patterns if (found := re.search(pattern, call.line))), None)
    return call.host or (None if named in ("localhost", "127.0.0.1", "0.0.0.0") else named)
