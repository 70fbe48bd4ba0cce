"""The things that a record names: files, functions, errors, technologies and so on.

Everything is found by its shape, and a doubtful shape is left out: an entity is a promise that a search for it finds
the right records.
"""

import re
from collections.abc import Iterator

from ...knowledge.records import Claim, Entity, EntityType
from .technologies import is_technology, technologies_in

__all__ = ["entities_in", "entities_of", "technologies_in"]

MOST = 24  # for one record

_EXTENSIONS = (
    "py|pyi|ipynb|js|jsx|mjs|cjs|ts|tsx|vue|svelte|go|rs|rb|rake|erb|java|kt|swift|cpp|hpp|cs|php|lua|ex|exs|scala|sh"
    "|ps1|bat|sql|tf|tfvars|hcl|pp|md|mdc|mdx|rst|txt|json|jsonl|ya?ml|toml|ini|cfg|conf|xml|csv|tsv|parquet|xlsx?|docx?"
    "|pdf|html|css|scss|lock|proto|graphql|sqlite3?|duckdb|zip|gz|pem|png|jpe?g|svg|gradle|tpl|j2|mdb|accdb"
)
_PROGRAMS = (
    "git|gh|npm|npx|pnpm|yarn|bun|pip3?|pipx|uvx?|poetry|conda|python3?|node|go|cargo|bundle|rake|rails|make|mise|just"
    "|docker|docker-compose|kubectl|helm|terraform|ansible|ansible-playbook|aws|gcloud|az|curl|wget|ssh|scp|rsync|psql"
    "|pg_dump|pg_restore|mysql|mysqldump|redis-cli|pytest|ruff|brew|apt|apt-get|sudo|systemctl|crontab|mvn|gradle|dotnet"
    "|bash|sh|rm|cp|mv|ls|cat|grep|sed|find|chmod|chown|tar|openssl|gem|puppet|alembic|dbt|onrecord"
)
_PACKAGE = r"@?[A-Za-z][\w-]*(?:[./][A-Za-z][\w-]*)*"
_NAMED = rf"(?!(?:is|for|and|to|in|on|the|it|was|fails?|failed|step|with)\b)({_PACKAGE})"
_VERBS = "get|set|is|has|add|find|load|save|read|write|parse|build|create|delete|update|handle|run|resolve|fetch|use"
_CAMEL = r"[A-Z][a-z0-9]+(?:[A-Z]+[a-z0-9]+)+"

# In order of precedence: text that one shape has taken is not looked at again. The name is group 1, or else the match.
# A type of None only takes the text away.
_SHAPES: tuple[tuple[EntityType | None, str], ...] = (
    ("url", r"\b(?:https?|s3|gs|ftp|ssh|wss?|postgres(?:ql)?|mysql|redis|mongodb)://[^\s<>\"'`)|]*[\w/=\]]"),
    ("url", r"\bgit(?:hub|lab)\.com/[\w./-]+/(?:pull|issues|blob|commit)\b[\w/#-]*"),
    ("host", r"\[(?:IP|HOST)[A-Z0-9_]*_[0-9a-f]{4,}\]"),
    (None, r"\[[A-Z][A-Z0-9_]*_[0-9a-f]{4,}\]|(?<![\w.+-])[\w.+-]{1,64}@[a-z][\w-]*\.[a-z.]+"),
    ("package", rf"\b(?:pip3?|pipx|uv|npm|pnpm|yarn|cargo|gem|go|poetry) (?:install|add|get) (?:-\S+ )*{_NAMED}"),
    ("package", r"(?<=`)@[a-z][\w-]+/[a-z][\w-]+(?=`)|\b(?:github\.com|golang\.org|gopkg\.in)/[\w-]+/[\w/-]+"),
    ("package", rf"`({_PACKAGE})` (?:gem|package|library|crate|dependency)\b"),
    ("package", rf"\b(?:gem|package|library|crate|dependency) `({_PACKAGE})`"),
    ("package", r"(?<![\w-])([a-z][a-z0-9]*(?:[-_][a-z0-9]+)+) (?:gem|library|crate)\b"),
    ("package", r"(?<![\w-])([a-z][\w-]{2,40})(?:[=>~]=|@[\^~v]?)\d+\.\d"),
    ("error", r"\b(?:[A-Z]\w+::)*(?:[A-Z]\w+(?:Error|Exception|Warning)|Err[A-Z][a-z]\w+|ERR_[A-Z_]+)\b"),
    ("error", r"\b(?:E(?:CONN[A-Z]+|NOENT|ACCES|PERM|PIPE|TIMEDOUT|ADDRINUSE|NOSPC|MFILE|EXIST|NOTFOUND)|SIGSEGV)\b"),
    ("error", r"\b(?:HTTP [45]\d\d|ORA-\d{5}|TS\d{4}|SQLITE_(?:BUSY|LOCKED|CORRUPT))\b"),
    ("file", r"(?<![\w/])[A-Za-z]:\\[\w\\.$-]*\w|\\\\[\w.-]+\\[\w\\.$-]*\w"),
    ("file", rf"(?<![\w./\\~*-])(?:[\w.~-]{{0,60}}[/\\]){{0,12}}[\w.-]{{0,80}}\w\.(?:{_EXTENSIONS})(?![\w(]|\.\w)"),
    ("file", r"(?<![\w./:-])(?:~|\.{1,2}|/(?:etc|var|usr|opt|srv|home|mnt|tmp|data|Users))/[\w./-]*\w"),
    ("file", r"`([\w.-]+/(?:[\w.-]+/)*)`|\b(?:Docker|Make|Gem|Rake|Jenkins|Proc)file\b|\bgo\.(?:mod|sum)\b"),
    ("file", r"(?<![\w.])\.(?:env(?:\.\w+)?|git(?:ignore|attributes)|dockerignore|[a-z]+rc)\b"),
    ("host", r"(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,6}(?:com|org|net|io|uk|internal|corp|lan)(?::\d+)?(?![\w(-]|\.\w)"),
    ("host", r"\blocalhost(?::\d+)?|(?<![\w.])(?:10|127|172|192)(?:\.\d{1,3}){3}(?::\d+)?\b"),
    ("host", r"\b(?:host|server|box|machine|VM) (?:is |called |named )?`?([a-z][a-z-]*-?\d+[a-z]?)\b(?!\.\w)"),
    ("host", r"(?<![\w-])(?:[a-z]+-)*(?:db|srv|prod|vm|host|server)(?:-[a-z]+)*-?\d\d?(?![\w-]|\.\w)"),
    ("function", r"(?<![\w.])((?:[A-Za-z_]\w*(?:\.|::))*[A-Za-z_]\w+)\(\)|\b(?:def|func) ([A-Za-z_]\w+)\("),
    ("function", r"`((?:[A-Za-z_]\w*(?:\.|::))*[A-Za-z_]\w+)\([^`\n]*\)`|\b[A-Z]\w+#[a-z_]+[?!]?"),
    ("function", r"`[#.]?([\w.]+[?!]?)` (?:function|method|helper)\b|\b(?:function|method) `[#.]?([\w.]+[?!]?)`"),
    ("function", r"\b([a-z]+(?:_[a-z0-9]+)+|[a-z]+(?:[A-Z][a-z0-9]+)+) (?:function|method|helper)\b"),
    ("function", rf"`((?:{_VERBS})(?:[A-Z][a-z0-9]+)+)`"),
    (None, r"\b[A-Z_]+\.[a-z]{1,4}\b"),
    ("variable", r"\$\{?([A-Z][A-Z0-9_]{2,})|\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|(?<![\w-])--[a-z][a-z-]+[a-z]\b"),
    ("class", rf"\b[A-Z]\w+(?:::[A-Z]\w+)+|`({_CAMEL})[`.]|\bclass `?([A-Z][a-z]\w+)"),
    ("class", r"\b([A-Z][a-z]+[A-Z]\w+|(?<=`)[A-Z][a-z]\w+)`? (?:class|model|struct|interface|component|type)\b"),
    ("class", r"\b(?:[A-Z][a-z]+)+(?:Service|Controller|Worker|Job|Manager|Handler|Client|Builder|Factory|Store)\b"),
    ("class", r"\b(?:[A-Z][a-z]+){3,}\b"),
    ("variable", r"`([a-z][a-z0-9.]*(?:_[a-z0-9]+)+|[a-z]+(?:[A-Z][a-z0-9]+)+)(?:`| ?[=:][^`\n]*`)"),
    ("variable", r"\b([a-z]+(?:_[a-z0-9]+)+) (?:variable|column|field|flag|setting|parameter|param|attribute|option)"),
)
_COMPILED: list[tuple[EntityType | None, re.Pattern[str]]] = [(type, re.compile(shape)) for type, shape in _SHAPES]
_COMMAND = re.compile(
    rf"`(?:\$ )?((?:(?:{_PROGRAMS}|\./[\w./-]+) |[a-z][\w-]+(?: [a-z][\w-]*){{0,3}} --?[a-z])[^`\n]{{0,120}})`"
)
_CONCEPT = re.compile(
    r"\b(?:rate[ -]limit|idempoten|authenticat(?=ion)|authori[sz]ation|cach(?=ing)|pagination|encrypt(?=ion)|sharding"
    r"|replication|backup|failover|load[ -]balanc|feature[ -]flag|dependency injection|event sourcing|microservice"
    r"|monorepo|monolith|multi-?tenan|soft[ -]delet|data retention|race condition|deadlock|memory leak|backoff"
    r"|circuit breaker|connection pool|health[ -]?check|webhook|concurrency|observability|accessibility|telemetry"
    r"|dedup|schema migration|access control|single sign-on|full-text search|autoscal|backward(?:s)? compatib"
    r"|audit log|disaster recovery|technical debt|CORS\b|CSRF\b|GDPR\b|RBAC\b)",
    re.IGNORECASE,
)
# A concept's name by its stem, where they differ.
_CONCEPT_NAMES = {
    "rate limit": "rate limiting",
    "idempoten": "idempotency",
    "authenticat": "authentication",
    "authorisation": "authorization",
    "cach": "caching",
    "encrypt": "encryption",
    "load balanc": "load balancing",
    "multi tenan": "multi-tenancy",
    "multitenan": "multi-tenancy",
    "soft delet": "soft delete",
    "healthcheck": "health check",
    "dedup": "deduplication",
    "single sign on": "single sign-on",
    "full text search": "full-text search",
    "autoscal": "autoscaling",
    "backward compatib": "backward compatibility",
    "backwards compatib": "backward compatibility",
    **{name.lower(): name for name in ("CORS", "CSRF", "GDPR", "RBAC")},
}


def entities_of(claim: Claim) -> tuple[Entity, ...]:
    """What the statement names comes first, then what the rationale and the quotes add."""
    texts = dict.fromkeys([claim.statement, claim.rationale or "", *(citation.quote for citation in claim.evidence)])
    found: dict[str, Entity] = {}
    for text in texts:
        for entity in entities_in(text):
            found.setdefault(entity.name.lower(), entity)
    return tuple(found.values())[:MOST]


def entities_in(text: str) -> Iterator[Entity]:
    """May repeat an entity."""
    for command in _COMMAND.finditer(text):
        yield Entity(type="command", name=command[1].strip())
    for type, shape in _COMPILED:
        for match in list(shape.finditer(text)):
            name = match[match.lastindex or 0]
            if type in ("file", "class", "package", "host") and "/" not in name and is_technology(name):
                continue
            if type:
                yield Entity(type=type, name=name)
            text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
    for technology in technologies_in(text):
        yield Entity(type="technology", name=technology.name)
    for concept in _CONCEPT.finditer(text):
        stem = concept[0].lower().replace("-", " ")
        yield Entity(type="concept", name=_CONCEPT_NAMES.get(stem, stem))
