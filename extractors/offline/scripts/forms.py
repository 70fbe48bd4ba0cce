"""The forms in which a program only reads. Options and operands that are not listed here may do anything.

A form is matched against `Call.shape`, in which a space only ever stands between two words.
"""

import re

from .calls import HARMLESS_VARIABLE, QUOTED, SPACE, VARIES, Call

_ANY = r"(?: \S*)*+"
_OPERAND = r"(?:[^-\s]\S*|-\d*)"
_FIXED = rf"[^-\s{VARIES}][^\s{VARIES}]*+"
_NAME = r"\w[\w@.:-]*"


def _only(flags: str = "", valued: str = "", long: str = "", operand: str = _OPERAND) -> str:
    """Any number of operands and of these options. `valued` are the letters that the rest of their word belongs to."""
    short = [f"-[{flags}]+"] * bool(flags) + [rf"-{f'[{flags}]*' * bool(flags)}[{valued}]\S*"] * bool(valued)
    options = short + [rf"--(?:{'|'.join(long.split())})(?:=\S*)?"] * bool(long)
    return rf"(?: (?:{'|'.join([operand, *options])})(?= |$))*+"


def _sed() -> str:
    def pattern(end: str) -> str:  # some versions let a delimiter within brackets end nothing
        return rf"(?:\\[^c\s]|\[\^?+(?:\[:\w+:\]|[^][\\{end}\s])++\]|[^[\\{end}\s])*+"

    address = rf"(?:\d+|\$|/{pattern('/')}/)"
    changes = "|".join(rf"s[{end}]{pattern(end)}[{end}](?:\\\S|[^\\{end}\s])*+[{end}][gpI\d]*" for end in "/|#")
    command = rf"(?:{address}(?:,\+?{address})?!?)?(?:[pdq=]|{changes})"
    script = rf"(?!\S*{VARIES}){command}(?:;{SPACE}?{command})*+;?"
    return rf"(?: -[nEr]+)*+(?:(?: -e {script})++| {script}){_only()}"


_GIT = (
    r"(?: -C " + _FIXED + r"| --no-pager)*+ (?:"
    r"(?:status|ls-files|ls-tree|rev-parse|describe|merge-base|for-each-ref|verify-pack|count-objects)" + _ANY
    + r"|(?:log|blame|diff|show|shortlog|rev-list|grep|cat-file|fsck|stash list|worktree list)"
    + _only(
        r"\dABbCcEeFhiLlMnpqrstUuvwz", "S",
        "all oneline graph decorate stat shortstat numstat name-only name-status format pretty date since until "
        "after before author grep follow reverse merges no-merges first-parent cached staged check count max-count "
        "diff-filter abbrev-commit no-patch no-color color quiet full unreachable porcelain left-right",
        rf"{_OPERAND}|--",
    )
    + r"|reflog|remote(?: -v)?|remote get-url \w+|(?:branch|tag)(?: (?:-[lv]+|--list|--show-current))*"
    r"|branch -[arv]+|config(?: --(?:global|local|system))? (?:--list|-l|--get [\w.-]+))"
)  # fmt: skip
_FIND = (
    r"-(?:[HLPao]|i?(?:name|path|regex|wholename|lname)|regextype|x?type|(?:max|min)?depth|[acm](?:time|min)|newer\w*"
    r"|size|empty|(?:no)?(?:user|group)|[ug]id|perm|[ugoa]+[+=][rwxst]+|links|inum|readable|writable|executable|xdev"
    r"|\d+[cbkMG]|mount|not|and|or|prune|print[0f]?|ls|quit)"
)
_AWK_ACTS = r"(?:system|@|\\\n|(?<!\|)\|(?!\|)|print[^ ]*>)"
_CURL = (
    r"-[sSLfkviI46]+|--(?:silent|show-error|fail|head|include|location|insecure|verbose|compressed)|-X (?:GET|HEAD)"
    rf"|-[sS]*o /dev/null|(?:-m|--max-time|--connect-timeout) [\d.]+|(?:-u|--user) {_FIXED}"
    rf"|(?:-H|--header) (?!@|(?i:\S*method))\w[^\s{VARIES}]*+|-w (?!@|\S*output){_FIXED}"
    r"|https?://\S+|(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/\S*)?"
)
_CLUSTER = rf"(?: (?:-n|--namespace|--context)[ =]{_FIXED})*+"
_CLUSTER_OPTIONS = _only(
    "Aafpqw", "clLno",
    "namespace context all all-namespaces output selector field-selector sort-by show-labels no-headers watch follow "
    "previous since since-time tail timestamps container containers all-containers client short timeout revision",
)  # fmt: skip
_CLOUD = _only("at", "n", "app tail json prod linked local since")
_CONNECTION = "host port user username password dbname database socket"

# With whatever arguments.
_ALWAYS = re.compile(
    r"ls|ll|dir|cat|tac|zcat|head|tail|wc|[efz]?grep|cut|tr|nl|jq|diff|cmp|comm|paste|stat|du|df|free|uptime|uname|arch"
    r"|whoami|id|groups|getent|pwd|cd|pushd|popd|echo|which|type|true|false|sleep|ps|pstree|pgrep|top|netstat|dig"
    r"|nslookup|host|traceroute|tracert|printenv|basename|dirname|realpath|readlink|column|od|md5|md5sum|sha\d*sum"
    r"|lsblk|lscpu|lsmod|lsb_release|findmnt|vmstat|iostat|nproc|w|who|last|tasklist|findstr|exit|pg_isready|mongostat"
)
_CMDLETS = re.compile(
    r"get-(?:childitem|content|item\w*|process|service|location|date|eventlog|winevent|net\w+|scheduledtask\w*|volume)"
    r"|test-(?:path|connection|netconnection)|(?:select|sort|measure|where)-object|select-string|format-(?:table|list)",
    re.IGNORECASE,
)
# Each is matched against all that follows the program's name.
_FORMS = {
    # The shell's own. Given a variable's name, some of them set it, or run what stands in its subscript.
    "for": rf" {HARMLESS_VARIABLE} in{_ANY}",
    "read": rf"(?: -r)?(?: {HARMLESS_VARIABLE})*",
    "export": rf"(?: {HARMLESS_VARIABLE}=\S*)*+",
    "set": r"(?: [-+][eux]+| [-+][eux]*o (?:pipefail|errexit|nounset))*",
    "printf": rf" (?!\S*%[^a-zA-Z%]*[hjlLtz]*n){_FIXED}{_ANY}",
    "test [ [[": rf"(?: !)?(?: -[defLnrswxz] (?:{_FIXED}|{QUOTED})| (?:\w+|{QUOTED}) !?= (?:\w+|{QUOTED}))(?: \]\]?)?",
    "command": rf" -[vV]{_ANY}",
    # Text and files.
    "find": _only(operand=f"{_OPERAND}|{_FIND}"),
    "sort": _only("bdfghMnrsuVz", "kt", "reverse numeric-sort human-numeric-sort unique key field-separator"),
    "uniq": rf"(?: -[cdiu]+)*+(?: {_FIXED})?",
    "sed": _sed(),
    "awk": rf"(?: -F ?{_FIXED}| -v \w+=[^\s{VARIES}]*+)*+ (?![^ ]*{_AWK_ACTS})[^- {VARIES}][^ {VARIES}]*+{_only()}",
    "rg": _only("cFHIilLnNoPqsSuUvwx", "ABCegmtT", "files hidden glob type no-ignore no-heading count line-number"),
    "tree": _only("adDfFghiILpPsu", long="dirsfirst du noreport"),
    "file": _only("bikL", long="mime mime-type brief"),
    # The machine.
    "date": r"(?: -u| -R| -I\w*| --utc| -d " + _FIXED + r"| \+\S*)*+",
    "env mount ipconfig hostnamectl timedatectl": "",
    "hostname": r"(?: -[fiIs]| --fqdn)?",
    "dmesg": r"(?: -[THkx]+)*",
    "ifconfig": r"(?: -a| \w+)?",
    "ip": r"(?: -(?:4|6|o|s|br|brief))* (?:a|addr|address|r|route|link|neigh)(?: (?:show|list)(?: dev)?(?: \w+)?)?",
    "ss": _only("46aelmnopstuwxH"),
    "lsof": _only("alnPtU", "cipsu"),
    "ping": _only("46nq", "cwW"),
    "sysctl": r" -a|(?: -n)?(?: \w[\w.]*)+",
    "iptables ip6tables": r"(?: -t \w+)?(?: -[nv]+)* -[nv]*[LS](?: [A-Z]+)?(?: -[nv]+| --line-numbers)*",
    "dpkg": rf" (?:-[lLsS]|--list|--get-selections){_only()}",
    "rpm": r" -q[ailf]*(?: [\w/][\w./+-]*)*",
    "crontab": rf"(?: -u {_NAME})? -l(?: -u {_NAME})?",
    "journalctl": _only(
        "aefkqrx", r"\dbgnopStuU",
        "unit user since until no-pager lines follow priority output boot grep reverse disk-usage list-boots utc",
    ),
    "systemctl": rf"(?: --user| --no-pager)*+ (?:status|is-(?:active|enabled|failed)|list-[\w-]+|show|cat){_ANY}"
    r"| --failed",
    "service": rf" {_NAME} status",
    "launchctl": rf" list{_ANY}",
    "nginx": r" -[tTvV]",
    "apachectl apache2ctl httpd": r" -[SMvV]",
    "pm2": rf" (?:list|ls|status|logs){_only(long='lines nostream err out')}",
    # Other machines and services.
    "git": _GIT,
    "curl": rf"(?: (?:{_CURL})(?= |$))++",
    "openssl": " x509" + _only(operand=rf"{_OPERAND}|-(?:in|noout|text|dates|enddate|subject|issuer|fingerprint)"),
    "docker podman docker-compose": rf"(?: compose| container| image| volume| network| system)?(?: -f {_FIXED})*+"
    rf" (?:ps|logs|ls|images|inspect|stats|top|info|version|df){_ANY}",
    "kubectl": rf"{_CLUSTER} (?:get|describe|logs|top|explain|version|rollout (?:status|history)"
    rf"|config (?:view|current-context)){_CLUSTER_OPTIONS}",
    "helm": rf" (?:list|ls|status|history|get|show){_CLUSTER_OPTIONS}",
    "terraform": rf" (?:show|output|validate|state (?:list|show)){_only(operand=rf'{_OPERAND}|-json|-raw')}",
    "aws": rf"(?: --(?:profile|region)[ =]{_FIXED})*+"
    rf" (?:s3 ls|sts get-caller-identity|logs tail|\w[\w-]* (?:describe|list)-[\w-]+){_ANY}",
    "gcloud": r"(?: compute| run| sql| container| app| iam)? (?:config|auth|[a-z][a-z-]*s) (?:list|describe)"
    + _only(long="project region zone format filter limit"),
    "az": rf"(?: [a-z][a-z-]*){{1,3}} (?:list|show){_only('', 'gno', 'name resource-group output query')}",
    "gh": rf" (?:pr|issue|run|release|repo|workflow|secret|auth) (?:view|list|status|checks|diff|watch){_ANY}"
    rf"| api{_only('i', 'q', 'jq paginate')}",
    "railway heroku fly flyctl supabase": rf" (?:logs|ls|status|whoami|inspect|(?:env|migration) (?:ls|list)){_CLOUD}",
    "vercel": rf" (?:logs|ls|whoami|inspect|env (?:ls|list)){_CLOUD}",  # it takes any other word for a folder to deploy
    "redis-cli": rf"(?: -[hpanu] {_FIXED})*+ (?i:ping|info|get|keys|scan|ttl|dbsize|llen|hgetall){_only()}",
    "pg_dump": _only("asOwx", "dFhnptU", f"{_CONNECTION} schema-only data-only no-owner no-privileges table schema"),
    "mysqldump": _only("dB", "hpPu", f"{_CONNECTION} no-data databases single-transaction routines triggers"),
    # What else a database client may be given, besides its SQL.
    "psql": _only("AqtwxX", "dFhpU", f"{_CONNECTION} csv no-align tuples-only"),
    "mysql mariadb": _only("BENstv", "DhpPSu", f"{_CONNECTION} batch table skip-column-names"),
    "sqlcmd": _only("CEW", "dPSU"),
    "clickhouse-client": _only("", "dhu", f"{_CONNECTION} format"),
    "sqlite3 duckdb": _only(operand=rf"{_FIXED}|--?(?:header|column|csv|json|line|box|table|readonly)"),
}  # fmt: skip
_FORM_OF = {program: form for programs, form in _FORMS.items() for program in programs.split()}


def only_reads(call: Call) -> bool:
    if _CMDLETS.fullmatch(call.program):
        return "{" not in call.line  # a script block can hold any command
    form = _FORM_OF.get(call.program)
    if form is None:
        return bool(_ALWAYS.fullmatch(call.program))
    return bool(re.fullmatch(form, call.shape(call.words[1:])))
