"""Slack exports. A thread is a conversation, and so is the rest of a channel's day."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from ...knowledge.conversation import Skip
from ...knowledge.hashing import stand_in
from ...text.times import iso
from ..inputs import SLACK_CHANNEL_LISTS, SLACK_USERS
from ..reader import BUILT_IN_VERSION, CHANGED_FORMAT, Found, Origin, Reader
from .draft import UNKNOWN_BLOCK, UNKNOWN_RECORD, Draft, with_attachments
from .values import Json, dig, first_string, objects, string

_SPEECH = (None, "", "thread_broadcast", "reply_broadcast", "file_share", "me_message", "bot_message", "file_comment")
_NOTICE = re.compile(
    r"(?:channel|group|bot|message|file|huddle|reminder|sh_room|app|tabbed)_\w+|\w*pinned_item|tombstone"
)
_MARKUP = re.compile(r"<([^<>|\s][^<>|]*)(?:\|([^<>]*))?>")
_TIMESTAMP = re.compile(r"\d{9,11}\.\d+")


def matches(item: Json) -> bool:
    return item.get("type") == "message" and bool(_TIMESTAMP.fullmatch(string(item.get("ts"))))


def read_export(names: Sequence[str], load: Callable[[str], list[Json]]) -> Found:
    """`names` are the export's files, sorted and relative to its root."""
    users = load(SLACK_USERS) if SLACK_USERS in names else []
    channels = [channel for name in SLACK_CHANNEL_LISTS if name in names for channel in load(name)]
    known = {string(entry.get("id")): entry for entry in (*users, *channels)}
    ids = {string(channel.get("name")): string(channel.get("id")) for channel in channels}
    for channel, files in groupby((name for name in names if "/" in name), key=lambda name: name.partition("/")[0]):
        id = ids.get(channel) or (channel if channel in known else stand_in(channel))
        yield from _channel(id, channel, map(load, files), known)


def read_day(messages: Iterable[Json], origin: Origin) -> Found:
    """One day's file, away from its export."""
    folders = re.split(r"[\\/!]", origin.subject)[:-1]
    return _channel(stand_in(folders[-1]), folders[-1], [list(messages)], {})


def _channel(id: str, name: str, days: Iterable[list[Json]], known: dict[str, Json]) -> Found:
    groups: dict[str, list[Json]] = {}
    for day in days:
        timed = sorted((m for m in day if _TIMESTAMP.fullmatch(string(m.get("ts")))), key=_order)
        spoken = [message for message in timed if message.get("subtype") in _SPEECH]
        unknown = sum(not _NOTICE.fullmatch(string(m["subtype"])) for m in timed if m.get("subtype") not in _SPEECH)
        if notices := len(day) - len(spoken) - unknown:
            yield Skip("Slack notice or record with no time", count=notices)
        if unknown:
            yield Skip(UNKNOWN_RECORD, count=unknown)
        if unknown > len(spoken) + 2:
            yield Skip(f"the slack {CHANGED_FORMAT}", warning=True)
        for message in spoken:
            thread = string(message.get("thread_ts"))
            groups.setdefault(thread or f"day-{timed[0]['ts']}", []).append(message)
    for key, messages in groups.items():
        draft = Draft("slack")
        for message in {message["ts"]: message for message in messages}.values():
            _message(draft, message, known)
        if not draft.turns:
            yield from (Skip(reason, count=count) for reason, count in draft.skipped.items() if count)
        else:
            first = next(iter(draft.turns.values()))
            topic = (iso(messages[0]["ts"]) or "")[:10] if key.startswith("day-") else first.text.partition("\n")[0]
            # A message that has since become a thread's parent is still the same message.
            yield from draft.finish(
                f"slack-{id}-{key}", f"#{name}: {topic}", whole=False, global_anchors=True, collection=name
            )


def _order(message: Json) -> tuple[int, str]:
    seconds, _, fraction = message["ts"].partition(".")
    return int(seconds), fraction


def _message(draft: Draft, message: Json, known: dict[str, Json]) -> None:
    said = message["comment"] if isinstance(message.get("comment"), dict) else message
    user = string(said.get("user"))
    author = _name(known.get(user)) or _name(message.get("user_profile")) or first_string(message, "username") or user
    text = _plain(first_string(said, "comment", "text"), known)
    if not text and message.get("blocks") and not (message.get("files") or message.get("attachments")):
        draft.not_understood(message["blocks"], UNKNOWN_BLOCK)
    anchor = f"slack-{message['ts']}-{stand_in(' '.join(user))[:6]}"
    is_bot = user == "USLACKBOT" or dig(known.get(user), "is_bot") or message.get("subtype") == "bot_message"
    if is_bot or message.get("bot_id"):
        cards = (first_string(card, "text", "fallback", "title") for card in objects(message.get("attachments")))
        text = text or _plain("\n".join(cards), known)
        draft.say("assistant", text, anchor, message["ts"], act="automated", author=author)
    else:
        # Only names and text are taken from files: their addresses carry an access token.
        files = [(string(file.get("name")), string(file.get("plain_text"))) for file in objects(message.get("files"))]
        draft.say("user", with_attachments(text, files), anchor, message["ts"], author=author)


def _name(entry: Json | None) -> str:
    return first_string(entry, "real_name") or string(dig(entry, "profile", "real_name")) or first_string(entry, "name")


def _plain(text: str, known: dict[str, Json]) -> str:
    def resolved(markup: re.Match[str]) -> str:
        target, label = markup[1], markup[2] or ""
        if target[0] in "@#":
            return target[0] + (_name(known.get(target[1:])) or label or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:]}"
        target = re.sub(r"[?&](?:amp;)?t=xox\w-[\w-]+", "", target).removeprefix("mailto:")
        return f"{label} ({target})" if label and label not in target else target

    return _MARKUP.sub(resolved, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


DAY_READER = Reader("slack", BUILT_IN_VERSION, "log", matches, read_day, signature="")
