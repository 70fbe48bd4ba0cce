"""Whether a command only reads. That is said only when every part of it is on a list; the default is `unknown`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ....knowledge.store.scripts import Effect, combined
from .calls import VARIES, Call
from .forms import only_reads
from .sql import sql_effect

# Database clients, each with the options that are followed by SQL.
SQL_CLIENTS = {
    "psql": ("-c", "--command", "-tc", "-Atc", "-tAc"), "mysql": ("-e", "--execute"), "mariadb": ("-e", "--execute"),
    "sqlcmd": ("-Q", "-q"), "duckdb": ("-c",), "clickhouse-client": ("-q", "--query"), "sqlite3": ("-cmd",),
}  # fmt: skip

_WRITES = re.compile(
    r"(?i:rm|rmdir|del|mv|move|cp|copy|xcopy|robocopy|mkdir|touch|ln|chmod|chown|tee|dd|truncate|kill|pkill|killall"
    r"|taskkill|reboot|shutdown|scp|rsync|useradd|usermod|createdb|dropdb|createuser|pg_restore|mongorestore|ssh-keygen"
    r"|mongodump|wget|out-file"
    r"|(?:remove|new|set|copy|move|rename|stop|start|restart|add|clear|install|register)-\w+)(?: |$)"
    r"|sed .*(?:-\w*i|--in-place)|find .* -(?:delete|exec rm)|(?:pg_dump|mysqldump) .*(?:-f|--file|--result-file)"
    r"|git (?:add|commit|push|pull|fetch|merge|rebase|reset|checkout|switch|restore|clean|clone|init|cherry-pick|revert"
    r"|rm|mv|gc|prune|read-tree|update-ref|filter-\w+|stash|tag|branch -[dDmM])(?: |$)"
    r"|(?:curl|gh api) .*(?:(?:-X ?|--request |--method )(?:POST|PUT|PATCH|DELETE)"
    r"|(?<= )(?:-[dFTO]|--data\S*|-o (?!/dev/null)))"
    r"|redis-cli (?i:del|set|flush\w+)\b|crontab (?:-[er]|-$)|nginx -s"
    r"|(?!echo )\S+(?: [\w:.@/-]+){0,3}?[ :](?:install|uninstall|add|remove|rm|delete|create|apply|destroy|deploy"
    r"|publish|push|up|down|start|stop|restart|reload|enable|disable|scale|upgrade|migrate|reset|prune|sync|cp|set"
    r"|merge|seed)(?:[ :]|$)",
    re.DOTALL,
)
_WHERE = {
    "git": r"-C \S+|--no-pager",
    "kubectl": r"(?:-n|--namespace|--context)[ =]\S+",
    "docker": r"-f \S+(?= [a-z])",
    "docker-compose": r"-f \S+(?= [a-z])",
    "aws": r"--(?:profile|region)[ =]\S+",
    "systemctl": r"--user",
    "redis-cli": r"-[hpanu] \S+",
}


def effect_of(found: Sequence[Call]) -> Effect:
    return combined(map(call_effect, found))


def call_effect(call: Call) -> Effect:
    if call.redirected:
        return "writes"
    effect = _client_effect(call) if call.program in SQL_CLIENTS else _listed_effect(call)
    return "unknown" if call.doubtful and effect == "reads" else effect


def plain_line(call: Call) -> str:
    """The words without the options that only say where to act, so that a subcommand follows its program."""
    where = _WHERE.get(call.program)
    return re.sub(rf" (?:{where})(?= |$)", "", call.line) if where else call.line


def sql_of(call: Call) -> list[str]:
    options = SQL_CLIENTS.get(call.program, ())
    given = [word for before, word in zip(call.words, call.words[1:], strict=False) if before in options]
    given += [word.partition("=")[2] for word in call.words if "=" in word and word.partition("=")[0] in options]
    if call.program in ("sqlite3", "duckdb"):
        given += [word for word in call.words[1:] if not word.startswith("-") and word not in given][1:]
    return [*given, call.stdin] if call.stdin else given


def _client_effect(call: Call) -> Effect:
    given, options = sql_of(call), SQL_CLIENTS[call.program]
    effect = combined(map(sql_effect, given))
    # With these two it goes on to read its input.
    leading = {*options} - {"-cmd", *(["-q"] if call.program == "sqlcmd" else [])}
    others = [word for word in call.words if word not in given and word.partition("=")[0] not in leading]
    plain = only_reads(replace(call, words=tuple(others))) and not call.fed
    plain &= VARIES not in call.shape([word for word in call.words if word not in others])
    return "unknown" if effect == "reads" and not plain else effect


def _listed_effect(call: Call) -> Effect:
    if only_reads(call):
        return "reads"
    line = plain_line(call)
    rehearsal = re.search(r"(?i) (?:--dry-run|--help|-whatif)\b", line)
    return "writes" if _WRITES.match(line) and not rehearsal else "unknown"
