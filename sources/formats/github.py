"""Issues and pull requests as `gh … --json` and `gh api` print them."""

import re
from collections.abc import Iterable
from typing import Any

from ...knowledge.conversation import Activity
from ...text.times import iso
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from .draft import Draft
from .values import Json, dig, first_string, identifier, mapping, objects, string

_ADDRESS = re.compile(r"https?://(?:api\.)?([^/]+)/(?:api/v3/)?(?:repos/)?([^/]+/[^/]+)/(?:issues|pulls?)/(\d+)")
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# `gh` drops the `[bot]` from the names of those who comment.
_BOT = re.compile(
    r"(?i)app/.*|.*(?:\[bot\]|[-_]bot|-robot|-ci)|github-actions|dependabot|renovate|codecov(?:-commenter)?|vercel"
    r"|netlify|sonar(?:qube)?cloud|coderabbitai|copilot(?:-.*)?|cursor|claude|gemini-code-assist|greptile-apps|stale"
    r"|chatgpt-codex-connector|mergify|CLAassistant"
)
_TIMES = ("createdAt", "created_at", "submittedAt", "submitted_at")


def matches(item: Json) -> bool:
    if not isinstance(item.get("title"), str) or not ("body" in item or isinstance(item.get("comments"), list)):
        return False
    numbered = "number" in item and ("state" in item or "createdAt" in item or "labels" in item or "comments" in item)
    return bool(_address(item)) or "login" in _author(item) or numbered


def matches_comment(item: Json) -> bool:
    return "body" in item and "login" in _author(item) and bool(_address(item))


def read(issue: Json, origin: Origin) -> Found:
    draft = Draft("github")
    body, title = string(issue.get("body")), issue["title"]
    _comment(draft, issue, "opening", f"{title}\n\n{body}")
    replies = [
        reply for key in ("comments", "reviews") for reply in objects(dig(issue, key, "nodes") or issue.get(key))
    ]
    for reply in sorted(replies, key=lambda reply: iso(first_string(reply, *_TIMES)) or "~"):
        _comment(draft, reply, _anchor(reply), string(reply.get("body")))
    for file in objects(issue.get("files")):
        if path := string(file.get("path")):
            draft.do(Activity(draft.unique("file"), "edit", path, "opening" if "opening" in draft.turns else None))
    branch = string(issue.get("headRefName")) or string(dig(issue, "head", "ref"))
    return _finish(draft, issue, title, updated=first_string(issue, "updatedAt", "updated_at"), branch=branch)


def read_comments(comments: Iterable[Json], origin: Origin) -> Found:
    """Comments fetched by themselves take their issue's id, and so join it in the store."""
    threads: dict[tuple[str, ...], list[Json]] = {}
    for comment in comments:
        if address := _address(comment):
            threads.setdefault(address, []).append(comment)
    for (_, repository, number), thread in threads.items():
        draft = Draft("github")
        for comment in sorted(thread, key=lambda comment: first_string(comment, *_TIMES)):
            _comment(draft, comment, _anchor(comment), string(comment.get("body")))
        yield from _finish(draft, thread[0], f"{repository}#{number}")


def _finish(draft: Draft, item: Json, title: str, **fields: Any) -> Found:
    if address := _address(item):
        host, repository, number = address
        remote = f"https://{host}/{repository}"
        page = first_string(item, "html_url", "url").partition("#")[0]
        return draft.finish(f"{repository}#{number}", title, whole=False, remote=remote, url=page, **fields)
    opening = Draft("github")  # the id must not change with the first comment
    opening.say("user", f"{title} {' '.join(identifier(item.get('number')))}", at=first_string(item, *_TIMES))
    return draft.finish(opening.stand_in_id(), title, whole=False, **fields)


def _address(item: Json) -> tuple[str, ...] | None:
    links = (string(item.get(key)) for key in ("html_url", "issue_url", "pull_request_url", "url"))
    return next((found.groups() for link in links if (found := _ADDRESS.match(link))), None)


def _author(item: Json) -> Json:
    return mapping(item.get("author") or item.get("user"))


def _anchor(comment: Json) -> str:
    """The node id, which both shapes have, under different names."""
    return string(comment.get("node_id")) or identifier(comment.get("id"))


def _comment(draft: Draft, item: Json, anchor: str, text: str) -> None:
    author, at = _author(item), first_string(item, *_TIMES)
    login, words = string(author.get("login")), _HTML_COMMENT.sub("", text.replace("\r\n", "\n")).strip()
    if item.get("isMinimized"):
        draft.skipped["comment hidden by a maintainer"] += 1
    elif "<!-- onrecord" in text:
        draft.skipped["text that onrecord wrote itself"] += 1
    elif author.get("is_bot") or author.get("type") == "Bot" or _BOT.fullmatch(login):
        draft.say("assistant", words, anchor, at, act="automated", author=login)
    else:
        draft.say("user", words, anchor, at, author=login, typed=True)


READER = Reader("github", BUILT_IN_VERSION, "object", matches, read, signature="")
COMMENTS_READER = Reader("github_comments", BUILT_IN_VERSION, "log", matches_comment, read_comments, signature="")
