"""Whether a command only reads. That is said only when every part of it is on a list; the default is `unknown`."""

import re
from collections.abc import Sequence

from ....knowledge.store.scripts import Effect, combined
from .calls import Call
from .sql import sql_effect

# Database clients, each with the options that are followed by SQL.
SQL_CLIENTS = {
    "psql": ("-c", "--command", "-tc", "-Atc", "-tAc"), "mysql": ("-e", "--execute"), "mariadb": ("-e", "--execute"),
    "sqlcmd": ("-Q", "-q"), "duckdb": ("-c",), "clickhouse-client": ("-q", "--query"), "sqlite3": ("-cmd",),
}  # fmt: skip

_ALWAYS_READS = re.compile(
    r"(?i:ls|ll|dir|cat|zcat|head|tail|wc|e?grep|zgrep|cut|tr|nl|jq|diff|cmp|comm|stat|file|du|df|free|uptime|uname"
    r"|whoami|id|pwd|cd|pushd|popd|echo|printf|which|where|type|test|\[\[?|true|false|sleep|ps|pgrep|top|lsof|netstat"
    r"|dig|nslookup|host|ping|traceroute|tracert|printenv|basename|dirname|realpath|readlink|column|od|md5|md5sum"
    r"|sha\d*sum|lsblk|vmstat|iostat|nproc|who|last|tasklist|findstr|for|read|set|export|exit|pg_isready|mongostat"
    r"|get-(?:childitem|content|item\w*|process|service|location|date|eventlog|winevent|net\w+|scheduledtask\w*|volume)"
    r"|test-(?:path|connection|netconnection)|(?:select|sort|measure|where)-object|select-string|format-(?:table|list))"
)
# Each pattern is matched at the start of the words, once options that only say where to act are taken out.
_READS = re.compile(
    r"git (?:status|log|diff|show|blame|grep|ls-\w+|rev-\w+|cat-file|describe|shortlog|merge-base|for-each-ref|fsck"
    r"|verify-pack|count-objects|reflog$|remote(?: -v)?$|(?:stash|worktree) list|config (?:--\w+ )?--(?:get|list)"
    r"|(?:branch|tag)(?: (?:-[arlv]+|--list|--show-current))*$)(?!.* --(?:output|lost-found|ext-diff|open|upload))"
    r"|(?:docker|podman|docker-compose)(?: compose| container| image| volume| network| system)?"
    r" (?:ps|logs|ls|images|inspect|stats|top|info|version|df)\b"
    r"|kubectl (?:get|describe|logs|top|explain|version|rollout (?:status|history)|config (?:view|current-context))\b"
    r"|helm (?:list|ls|status|history|get|show)\b|systemctl (?:status|is-\w+|list-[\w-]+|show|cat)\b"
    r"|service \S+ status$|journalctl(?!.* --(?:vacuum|rotate|flush|sync|setup|update))|crontab -l$|nginx -[tTv]$"
    r"|terraform (?:show|output|validate|state (?:list|show)|plan(?!.* -(?:out|generate)))\b"
    r"|aws (?:s3 ls|sts get-caller-identity|logs tail|[\w-]+ (?:describe|list)-)"
    r"|(?:gcloud|az)(?: [a-z-]+){1,3} (?:list|describe|show)(?: |$)(?!.*\b(?:delete|create|update)\b)"
    r"|gh (?:pr|issue|run|release|repo|workflow|secret|auth) (?:view|list|status|checks|diff|watch)\b"
    r"|gh api(?!.* (?:-[XfF]|--(?:method|field|raw-field|input)))|pm2 (?:list|ls|status|logs)\b|launchctl list\b"
    r"|(?:vercel|railway|heroku|fly|flyctl|supabase) (?:logs|ls|status|whoami|inspect|(?:env|migration) (?:ls|list))\b"
    r"|redis-cli (?i:ping|info|get|keys|scan|ttl|dbsize|llen|hgetall)\b|openssl (?:s_client|x509)(?!.*out )"
    r"|(?:pg_dump|mysqldump)(?!.* (?:-\w*[fr]|--(?:file|result-file|tab|flush|delete)))|ss(?: -[tulpnas]+)*$"
    r"|(?:date(?: \+.*)?|env|hostname|mount|dmesg|ipconfig|ip (?:a|addr|route))$|command -v "
    r"|rg(?!.* --pre)(?: |$)|(?:sort|tree)(?!.* (?:-\w*o|--output|--compress))(?: |$)|uniq(?: -\w+)*$"
    r"|find(?!.* -(?:delete|exec|ok|fp|fl))(?: |$)|awk (?!.*(?:system|[>|]|-[fi] ))"
    r"|sed(?: -[nEr]+)* (?:[\d,$]+p|s/[^/]*/[^/]*/g?)(?: [^-]\S*)*$"
    r"|curl(?: (?:-[sSLfkviI]+|--(?:silent|fail|head|location|insecure|verbose)|-X GET|-o /dev/null"
    r"|-[Hwmu]|--(?:header|max-time|connect-timeout)|[^-]\S*))+$",
    re.DOTALL,
)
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
    effect = combined(map(sql_effect, sql_of(call)))
    from_or_to_file = call.fed or any(re.match(r"-[fioL]|--(?:file|output|init|tee|log)", word) for word in call.words)
    return "unknown" if from_or_to_file and effect == "reads" else effect


def _listed_effect(call: Call) -> Effect:
    line = plain_line(call)
    # A PowerShell script block can hold any command, and an option can come from a variable.
    if _ALWAYS_READS.fullmatch(call.program):
        return "unknown" if "-" in call.program and "{" in line else "reads"
    if _READS.match(line) and not re.search(r" \$(?:[@*]|\{?\w*(?i:args|opts|flags))", line):
        return "reads"
    rehearsal = re.search(r"(?i) (?:--dry-run|--help|-whatif)\b", line)
    return "writes" if _WRITES.match(line) and not rehearsal else "unknown"
