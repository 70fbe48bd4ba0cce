"""Whether SQL only reads."""

import re

from ....knowledge.store.scripts import Effect, combined

_NOT_CODE = re.compile(r"--[^\n]*|/\*(?!!).*?\*/|'(?:''|[^'])*'|\"[^\"]*\"|`[^`]*`", re.DOTALL)
_WRITES = re.compile(
    r"\b(?:insert|update|delete|merge|create|alter|drop|truncate|grant|revoke|into)\b(?!\s*\()"
    r"|^(?:replace|vacuum|reindex|refresh|restore|rename|analyze)\b|\b(?:nextval|setval|pg_(?:terminate|cancel)_backend)\b"
)
_READS = re.compile(
    r"(?:explain(?: analyze| verbose| query plan| \([\w ,]*\))* )?\(*(?:select|with|values|table)\b|show\b"
    r"|(?:explain|describe|desc) [\w.]+$|pragma (?:table_\w+|index_\w+|integrity_check)|(?:use \w+|go)$"
    r"|(?:\\(?:d[a-z]{0,2}s?\+?|l\+?|x|timing|c)|\.(?:tables|schema|headers|mode|indexes))(?: [\w.*]+)*$"
)
# An unclosed quotation, a variable, or a further statement, which T-SQL allows without a semicolon.
_OPAQUE = re.compile(
    r"""['"`$#]|.\\|!(?![=~])|/\*|\b\d+[a-z_]|\bnext value\b|\bfor (?:key )?share\b|. go\b"""
    r"|\b(?:exec|execute|call|kill|dbcc|shutdown|backup|restore|deny|lock|set|reconfigure|checkpoint|disable|enable"
    r"|begin|commit|declare|receive|send|(?:write|update)text|add)\b"
)
# A string or a comment that ends in the same place for every database, and for a client that reads line by line.
_UNAMBIGUOUS = re.compile(r"""--(?:[ \t][^\r\n]*)?|/\*[\w ,.:()-]*\*/|'[^\\\r\n\]]*'|"[^\\\r\n\]']*"|`[\w ]*`""")
_CLIENT_LINE = re.compile(r"""(?m)(?:^\s*[.:]|\\).*['"`]""")
# A function that is not listed may do anything.
_HARMLESS = re.compile(
    r"select|from|where|in|and|or|not|as|on|exists|over|join|using|values|filter|any|all|when|then|else|by|having|union"
    r"|explain|distinct|between|top|group|count|sum|avg|min|max|coalesce|nullif|ifnull|isnull|nvl|if|cast|convert|round"
    r"|abs|floor|ceil|lower|upper|trim|length|len|left|right|substr|substring|instr|concat|replace|hex|typeof|now"
    r"|extract|year|month|day|age|date(?:time|_?(?:add|diff|part|trunc|sub|format))?"
    r"|getdate|strftime|to_(?:char|date|timestamp)|row_number|(?:dense_)?rank|lag"
    r"|lead|(?:string|array)_agg|group_concat|unnest|(?:var)?char|numeric|decimal|version"
    r"|current_(?:setting|database|schema|user|date|timestamp)"
    r"|jsonb?_(?:agg|array\w*|build_\w+|each\w*|extract\w*|object\w*|pretty|type\w*|value)"
    r"|pg_(?:\w+_size|size_pretty)|pg_blocking_pids|table_x?info|index_(?:list|x?info)|percentile_(?:cont|disc)|generate_series"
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
    effect = combined(_effect(statement) for statement in statements if statement)
    clear = all(map(_UNAMBIGUOUS.fullmatch, _NOT_CODE.findall(sql))) and not _CLIENT_LINE.search(sql)
    return "unknown" if effect == "reads" and not clear else effect


def _effect(statement: str) -> Effect:
    if _WRITES.search(statement.removeprefix("show create ")):
        return "writes"
    if not _READS.match(statement) or _OPAQUE.search(statement):
        return "unknown"
    functions = re.findall(r"([\w.]+) ?\(", statement)
    return "reads" if all(_HARMLESS.fullmatch(name) for name in functions) else "unknown"
