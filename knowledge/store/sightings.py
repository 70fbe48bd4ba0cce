"""The chats whose sources have no ids: where each has been seen, and the hashes of its turns."""

import re
from collections.abc import Iterable

from ..conversation import Conversation
from .database import Database
from .working import Store

# What follows the source's name in an id that a reader made up. aider's has the time as well.
_STAND_IN = r"-(?:\d{14}-[0-9a-f]{8}|[0-9a-f]{16})"
_UNDATED_TAKEOUT = "takeout-inferred"
_WITHOUT_ID = f"""SELECT id, input_key FROM conversations WHERE NOT global_anchors
    AND regexp_full_match(id, '(?:' || regexp_escape(source) || '|{_UNDATED_TAKEOUT}){_STAND_IN}')"""


def lacks_id(chat: Conversation) -> bool:
    made_up = re.fullmatch(f"(?:{re.escape(chat.source)}|{_UNDATED_TAKEOUT}){_STAND_IN}", chat.id)
    return bool(made_up and chat.turns) and not chat.global_anchors


def load(database: Database) -> list[tuple[str, str]]:
    """Returns each such chat's id with the key of each input that has held it."""
    return database.tuples(f"SELECT id, coalesce(input_key, '') FROM ({_WITHOUT_ID}) UNION FROM sightings")


def turns(database: Database) -> list[tuple[str, str, str]]:
    """Returns the chat's id, the anchor and the digest of each of their turns."""
    return database.tuples(f"SELECT id, anchor, digest FROM turns JOIN ({_WITHOUT_ID}) ON id = conversation_id")


def save(store: Store, seen: Iterable[tuple[str, str | None]]) -> None:
    """Notes that stored chats, given by id, were seen in these inputs. Those with ids of their own are passed over."""
    if rows := [{"id": id, "input_key": key} for id, key in seen if key and re.search(f"{_STAND_IN}$", id)]:
        with store.registered("seen", rows):
            store.execute(f"INSERT INTO sightings FROM seen SEMI JOIN ({_WITHOUT_ID}) USING (id) EXCEPT FROM sightings")
