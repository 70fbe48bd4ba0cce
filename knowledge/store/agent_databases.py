"""The chat rows of Cursor's and opencode's databases, which also hold credentials. No other row is selected.

Every statement is fetched to its end at once, since a read that stays open could keep the program from writing.
"""

from sqlite3 import Connection
from typing import Any

from .sqlite import tables

Row = dict[str, Any]

_UNDER = "FROM cursorDiskKV WHERE key >= ?1 || ':' AND key < ?1 || ';'"  # a range, which the index serves
_NEWEST = 3  # messages of a chat that may still be rewritten in place


def cursor_chat_ids(database: Connection) -> list[str]:
    rows = database.execute(f"SELECT key {_UNDER} ORDER BY rowid", ["composerData"]).fetchall()
    return [key.partition(":")[2] for (key,) in rows]


def cursor_chat(database: Connection, id: str) -> str:
    return _text(database, "SELECT CAST(value AS TEXT) FROM cursorDiskKV WHERE key = ?", f"composerData:{id}")


def cursor_message(database: Connection, chat: str, id: str) -> str:
    return _text(database, "SELECT CAST(value AS TEXT) FROM cursorDiskKV WHERE key = ?", f"bubbleId:{chat}:{id}")


def cursor_message_ids(database: Connection, chat: str) -> list[str]:
    rows = database.execute(f"SELECT key {_UNDER} ORDER BY rowid", [f"bubbleId:{chat}"]).fetchall()
    return [key.rpartition(":")[2] for (key,) in rows]


def cursor_version(database: Connection, chat: str) -> str:
    """Changes with a chat's messages, of which it loads only the newest. A row that is replaced gets a new rowid."""
    rows = database.execute(f"SELECT rowid {_UNDER} ORDER BY rowid", [f"bubbleId:{chat}"]).fetchall()
    sql = "SELECT CAST(value AS TEXT) FROM cursorDiskKV WHERE rowid = ?"
    return "\n".join([str(rows), *(_text(database, sql, rowid) for (rowid,) in rows[-_NEWEST:])])


def cursor_lists(database: Connection) -> list[str]:
    """Returns the lists of chats that a database has, and their entries where those have a table of their own."""
    known, found = tables(database), []
    if "ItemTable" in known:
        sql = "SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = ?"
        found += [_text(database, sql, key) for key in ("composer.composerData", "composer.composerHeaders")]
    if "value" in _columns(database, "composerHeaders"):
        found += [value for (value,) in database.execute("SELECT CAST(value AS TEXT) FROM composerHeaders").fetchall()]
    return found


def opencode_sessions(database: Connection) -> list[Row]:
    """Returns each session once, oldest first. Version 2 may keep frozen copies of its rows in the old tables."""
    known = tables(database)
    names = [name for name in ("session", "session_v2") if name in known]
    sessions = {row["id"]: row for name in names for row in _rows(database, f"SELECT * FROM {name}")}
    return sorted(sessions.values(), key=lambda row: str(row.get("time_created")))


def opencode_version(database: Connection, session: str) -> str:
    """Changes when a message or a part of the session is added, removed or updated in place."""
    sources = {
        "session_message": "session_message WHERE session_id = ?",
        "message": "message WHERE session_id = ?",
        "part": "part WHERE message_id IN (SELECT id FROM message WHERE session_id = ?)",
    }
    sums = []
    for table, source in sources.items():
        if columns := _columns(database, table):
            change = "time_updated" if "time_updated" in columns else "length(data)"
            sums += database.execute(f"SELECT count(*), total({change}) FROM {source}", [session]).fetchall()
    return str(sums)


def opencode_entries(database: Connection, session: str) -> list[Row]:
    """Returns a session's messages in version 2's table, where each holds its parts."""
    if "session_message" not in tables(database):
        return []
    order = "seq" if "seq" in _columns(database, "session_message") else "time_created, id"
    return _rows(database, f"SELECT * FROM session_message WHERE session_id = ? ORDER BY {order}", session)


def opencode_messages(database: Connection, session: str) -> list[Row]:
    if not {"message", "part"} <= tables(database):
        return []
    return _rows(database, "SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id", session)


def opencode_parts(database: Connection, message: str) -> list[Row]:
    return _rows(database, "SELECT id, data FROM part WHERE message_id = ? ORDER BY id", message)


def _text(database: Connection, sql: str, key: object) -> str:
    return next((value or "" for (value,) in database.execute(sql, [key]).fetchall()), "")


def _rows(database: Connection, sql: str, *parameters: object) -> list[Row]:
    cursor = database.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    rows = ([v.decode("utf-8", "replace") if isinstance(v, bytes) else v for v in row] for row in cursor.fetchall())
    return [dict(zip(names, row, strict=True)) for row in rows]


def _columns(database: Connection, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table]).fetchall()}
