"""What was done about what was said: the files that an exchange edited, and the commits that took those edits in."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from itertools import accumulate

from ...knowledge.checkpoints import checkpoints_in
from ...knowledge.conversation import COMMIT, DOCUMENT, Activity, Conversation

_WITHIN = timedelta(days=14)  # an edit that is not committed by then is taken to have gone another way
_SKEW = timedelta(seconds=5)


@dataclass(frozen=True)
class Done:
    paths: tuple[str, ...] = ()  # as the repository names them, if it knows them; else from the chat's folder
    commits: tuple[str, ...] = ()  # the one that took most of the files first


class Work:
    """An exchange runs from a prompt, or from a plan's approval, to the next."""

    def __init__(self, conversations: Iterable[Conversation]) -> None:
        self._chats: dict[str, Conversation] = {}
        self._commits: dict[str, list[tuple[datetime, str]]] = defaultdict(list)  # by path, oldest first
        self._checkpoints: dict[str, list[Conversation]] = defaultdict(list)  # the commits that name each
        for one in conversations:
            if one.source == COMMIT and one.started_at and not one.title.startswith("Merge "):
                for file in one.activities:
                    self._commits[file.target].append((datetime.fromisoformat(one.started_at), one.id))
                for checkpoint in checkpoints_in(one.turns[0].text if one.turns else ""):
                    self._checkpoints[checkpoint].append(one)
            elif one.source not in (COMMIT, DOCUMENT):
                self._chats[one.id] = one
        for history in self._commits.values():
            history.sort()
        self._claimed = {commit.id for commits in self._checkpoints.values() for commit in commits}
        self.has_commits = bool(self._commits)
        self._numbers, self._exchanges = cache(self._numbered), cache(self._by_exchange)

    def at(self, conversation_id: str, turn: int) -> Done:
        """Returns what was done in the exchange that a turn belongs to."""
        if conversation_id not in self._chats:
            return Done()
        return self._exchanges(conversation_id).get(self.exchange(conversation_id, turn), Done())

    def exchange(self, conversation_id: str, turn: int) -> int:
        """Returns the number of the exchange that a turn of a chat belongs to."""
        return self._numbers(conversation_id)[turn]

    def _numbered(self, id: str) -> list[int]:
        return list(accumulate(int(t.role == "user" or t.act == "approved_plan") for t in self._chats[id].turns))

    def _by_exchange(self, id: str) -> dict[int, Done]:
        chat = self._chats[id]
        numbers = {turn.anchor: number for turn, number in zip(chat.turns, self._numbers(id), strict=True)}
        edits: dict[int, list[Activity]] = defaultdict(list)
        named: dict[str, Conversation] = {}
        for activity in chat.activities:
            if activity.kind == "other":  # a checkpoint
                named |= {commit.id: commit for commit in self._checkpoints.get(activity.target, ())}
            else:
                edits[numbers.get(activity.turn_anchor or "", 0)].append(activity)
        linked = sorted(named.values(), key=lambda commit: (commit.started_at or "", commit.id))
        done = {number: self._done(chat, own, linked) for number, own in edits.items()}
        # A subagent's or a command's edits are not in the log, but they are in the commit that ended the exchange.
        edited = {path for one in done.values() for path in one.paths}
        for commit in linked:
            before = [numbers[turn.anchor] for turn in chat.turns if turn.at and turn.at <= (commit.started_at or "")]
            if before and (paths := tuple(file.target for file in commit.activities if file.target not in edited)):
                done.setdefault(max(before), Done(paths, (commit.id,)))
        return done

    def _done(self, chat: Conversation, edits: Iterable[Activity], linked: Sequence[Conversation]) -> Done:
        last = {path: edit.at for edit in edits if (path := self._path(edit.target, edit.cwd or chat.cwd))}
        taken = Counter(sha for path, at in last.items() for sha in self._landing(path, at, linked))
        return Done(tuple(last), tuple(sha for sha, _ in taken.most_common()))

    def _landing(self, path: str, at: str | None, linked: Sequence[Conversation]) -> list[str]:
        """The file's next commit; or, if there is none or it is another chat's, this chat's own next one."""
        following = list(self._next_commit(path, at)) if at else []
        later = (c for c in linked if not at or (c.started_at or "") >= at or c.id in following)
        own = [commit.id for commit in later if any(file.target == path for file in commit.activities)]
        return own[:1] if own and self._claimed.issuperset(following) else following

    def _next_commit(self, path: str, at: str) -> Iterator[str]:
        history, edited = self._commits.get(path, []), datetime.fromisoformat(at)
        n = bisect_left(history, (edited - _SKEW, ""))
        yield from (sha for committed, sha in history[n : n + 1] if committed - edited <= _WITHIN)

    def _path(self, target: str, cwd: str | None) -> str | None:
        """Returns None for a file outside the project, such as a plan in the agent's own folder."""
        path, folder = target.replace("\\", "/"), (cwd or "").replace("\\", "/").rstrip("/")
        relative = not (path.startswith(("/", "~")) or path[1:2] == ":")
        inside = path if relative else path.removeprefix(f"{folder}/") if path.startswith(f"{folder}/") else None
        parts = (f"{folder}/{path}" if relative else path).split("/")
        # A bare name, such as README.md, is known by its place only.
        tails = ["/".join(parts[n:]) for n in range(len(parts) - 1)]
        known = next((tail for tail in tails if tail in self._commits), None)
        return known or (inside if folder or relative else None)
