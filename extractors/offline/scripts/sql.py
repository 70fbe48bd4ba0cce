"""Whether SQL only reads."""

import re

from ....knowledge.store.scripts import Effect, combined

_NOT_CODE = re.compile(r"--[^\n]*|/\*(?!!).*?\*/|'(?:''|[^'])*'|\"[^\"]*\"|`[^`]*`", re.DOTALL)
_WRITES = re.compile(
    r"\b(?:insert|update|delete|merge|create|alter|drop|truncate|grant|revoke|into)\b(?!\s*\()"
    r"|^(?:replace|vacuum|reindex|refresh|restore|rename|analyze)\b|\b(?:nextval|setval|pg_(?:terminate|cancel)_backend)\b"
)
_READS = re.compile(
    r"\(*(?:select|with|show|explain|describe|desc|values|table)\b|pragma (?:table_\w+|index_\w+|integrity_check)"
    r"|\\(?:d\w*\+?|l\+?|x|timing|c)(?: [\w.*]+)*$|\.(?:tables|schema|headers|mode|indexes)\b|(?:use \w+|go)$"
)
# An unclosed quotation, a variable, or a further statement, which T-SQL allows without a semicolon.
_OPAQUE = re.compile(r"""['"$]|.\\|\b(?:exec|execute|call|kill|dbcc|shutdown|backup|restore|deny|lock|set)\b""")
# A function that is not listed may do anything.
_HARMLESS = re.compile(
    r"select|from|where|in|and|or|not|as|on|exists|over|join|using|values|filter|any|all|when|then|else|by|having|union"
    r"|explain|distinct|between|top|group|count|sum|avg|min|max|coalesce|nullif|ifnull|isnull|nvl|if|cast|convert|round"
    r"|abs|floor|ceil|lower|upper|trim|length|len|left|right|substr|substring|instr|concat|replace|hex|typeof|now"
    r"|extract|year|month|day|age|date\w*|getdate|strftime|to_(?:char|date|timestamp)|row_number|(?:dense_)?rank|lag"
    r"|lead|(?:string|array)_agg|group_concat|jsonb?_\w+|unnest|(?:var)?char|numeric|decimal|version|current_\w+"
    r"|pg_\w*size\w*|pg_blocking_pids|table_x?info|index_\w+|percentile_\w+|generate_series"
)
STATEMENT = re.compile(
    r"(?is)\s*(?:--[^\n]*\n\s*)*(?:select\b.{1,4000}?\bfrom\b|with \w+ as\b|insert into\b|update \S+\s+set\b"
    r"|delete from\b|(?:create|alter|drop) (?:or replace |unique )?(?:table|index|view|database|schema|user|role)\b)"
)
_OPENING = re.compile(
    r"(?i)\s*(?:[\\.(]|(?:select|with|insert|update|delete|merge|replace|create|alter|drop|truncate|grant|revoke|explain"
    r"|show|desc|describe|pragma|vacuum|analyze|reindex|refresh|begin|start|set|use|do|call|exec|execute|declare|copy"
    r"|backup|restore|dbcc|kill|load|flush|optimize|rename|comment|attach|if)\b)"
)


def is_whole(sql: str) -> bool:
    """Returns whether it starts as a statement does, and is no clause or expression out of one."""
    return bool(_OPENING.match(_NOT_CODE.sub(" ", sql)))


def sql_effect(sql: str) -> Effect:
    code = _NOT_CODE.sub(lambda found: " " if found[0][0] in "-/" else " _ ", sql).lower()
    statements = [" ".join(part.split()) for part in re.split(r";|\n(?=\s*[\\.])", code)]
    return combined(_effect(statement) for statement in statements if statement)


def _effect(statement: str) -> Effect:
    if not statement.startswith("show") and _WRITES.search(statement):
        return "writes"
    if not _READS.match(statement) or _OPAQUE.search(statement):
        return "unknown"
    functions = re.findall(r"([\w.]+) ?\(", statement)
    return "reads" if all(_HARMLESS.fullmatch(name) for name in functions) else "unknown"
