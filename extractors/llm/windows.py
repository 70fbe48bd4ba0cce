"""Cuts what no model has read into requests: long chats into windows, short commits into packs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby

from ...knowledge.conversation import COMMIT, Conversation
from ...knowledge.readings import Sheet
from ...knowledge.spans import Coverage, Place, Span
from .tasks import CHAT, COMMITS, NumberedRequest
from .transcript import Line, lines_of, render

# What precedes a window is shown back to the user's last turn but one, and no further than this many characters.
CONTEXT = 4_000
# Commit messages are denser in records than chat, so a pack is smaller than a window, lest its answer be cut off.
_PACK_COMMITS, _PACK_SHARE = 50, 0.25
_REVERT = re.compile(r"^This reverts commit [0-9a-f]{7,}", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Window:
    """`lines[start:stop]` are to be read."""

    conversation: Conversation
    lines: Sequence[Line]
    start: int
    stop: int

    @property
    def new(self) -> Sequence[Line]:
        return self.lines[self.start : self.stop]

    @property
    def context(self) -> Sequence[Line]:
        first, size, user_turns = self.start, 0, 0
        while first and user_turns < 2 and (size := size + self.lines[first - 1].size) <= CONTEXT:
            first -= 1
            user_turns += self._opens_user_turn(first)
        return self.lines[first : self.start]

    def cut(self, size: int) -> Iterator["Window"]:
        """Pieces of at most `size`, ending where the user speaks again if that wastes little room."""
        start, used, pause = self.start, 0, None
        for at in range(self.start, self.stop):
            if used >= 0.7 * size and self._opens_user_turn(at):
                pause = at
            if used and used + self.lines[at].size > size:
                stop = pause or at
                yield replace(self, start=start, stop=stop)
                start, used, pause = stop, sum(line.size for line in self.lines[stop:at]), None
            used += self.lines[at].size
        yield replace(self, start=start)

    def halves(self) -> list["Window"]:
        spoken = [at for at in range(self.start, self.stop) if self.lines[at].citable]
        if len(spoken) < 2:
            return []
        middle = spoken[len(spoken) // 2]
        return [replace(self, stop=middle), replace(self, start=middle)]

    def _opens_user_turn(self, at: int) -> bool:
        line = self.lines[at]
        return line.position == 0 and self.conversation.turns[line.turn].role == "user"


def unread(conversation: Conversation, read: Coverage, size: int) -> Iterator[Window]:
    if _left_to_offline(conversation):
        return
    lines = lines_of(conversation)
    done = [read.has(conversation.turns[line.turn].anchor, line.position) for line in lines]
    for is_read, group in groupby(range(len(lines)), done.__getitem__):
        if not is_read:
            positions = list(group)
            pieces = Window(conversation, lines, positions[0], positions[-1] + 1).cut(size)
            yield from (piece for piece in pieces if any(line.citable for line in piece.new))


def requests_for(key: bytes, windows: Iterable[Window], size: int) -> Iterator[NumberedRequest]:
    """A request for each window of chat, and one for each pack of commits. The windows are of one project."""
    pack: list[Window] = []
    used = 0
    for window in windows:
        if window.conversation.source != COMMIT:
            yield _request(key, [window])
            continue
        its = sum(line.size for line in window.new)
        full = len(pack) == _PACK_COMMITS or used + its > size * _PACK_SHARE
        if pack and (full or pack[-1].conversation is window.conversation):
            yield _request(key, pack)
            pack, used = [], 0
        pack.append(window)
        used += its
    if pack:
        yield _request(key, pack)


def _left_to_offline(conversation: Conversation) -> bool:
    """A bot's commit holds no decision, and a revert has a fixed form that the offline extractor reads exactly."""
    return conversation.source == COMMIT and all(
        turn.act == "automated" or _REVERT.search(turn.text) for turn in conversation.turns
    )


def _request(key: bytes, windows: Sequence[Window]) -> NumberedRequest:
    numbers = count(1)
    commits = windows[0].conversation.source == COMMIT
    text = "\n\n".join(_commit(window, numbers) if commits else _chat(window, numbers) for window in windows)
    sheets: list[Sheet] = []
    for window in windows:
        sheets.append(_sheet(key, window, sheets[-1].first + len(sheets[-1].places) if sheets else 1))
    # The id rests on anchors alone, so an answer fits any home that has read the same input.
    layout = [
        (w.conversation.id, [(w.conversation.turns[n.turn].anchor, n.position, n.citable) for n in part])
        for w in windows
        for part in (w.context, w.new)
    ]

    def halves() -> list[NumberedRequest]:
        middle = len(windows) // 2
        parts = [windows[:middle], windows[middle:]] if middle else [[half] for half in windows[0].halves()]
        return [_request(key, part) for part in parts]

    task = COMMITS if commits else CHAT
    return NumberedRequest(task.cache_key(layout), task, text, tuple(sheets), halves=halves)


def _chat(window: Window, numbers: Iterator[int]) -> str:
    conversation = window.conversation
    parts = [f"CONVERSATION: {' '.join(conversation.title.split())}"]
    if earlier := render(conversation, window.context, numbers):
        parts += ["ALREADY READ", earlier, "NEW"]
    parts.append(render(conversation, window.new, numbers))
    goes_on = any(line.citable for line in window.lines[window.stop :])
    parts.append("END OF THIS PART. The conversation goes on." if goes_on else "END OF THE CONVERSATION")
    return "\n\n".join(parts)


def _commit(window: Window, numbers: Iterator[int]) -> str:
    return f"COMMIT:\n{render(window.conversation, [*window.context, *window.new], numbers, speakers=False)}"


def _sheet(key: bytes, window: Window, first: int) -> Sheet:
    turns = window.conversation.turns
    places = [Place.of(key, turns[n.turn], n.position, n.passage) for n in (*window.context, *window.new) if n.citable]
    spans = []
    for turn, group in groupby(window.new, lambda line: line.turn):
        lines = list(group)
        last = None if lines[-1].ends_turn else lines[-1].position
        spans.append(Span.of(key, turns[turn], lines[0].position, last))
    return Sheet(window.conversation.id, first, tuple(places), tuple(spans))
