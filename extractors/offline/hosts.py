"""Each output that `onrecord collect` stored is one legacy fact. It is quoted, and never read for meaning."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...knowledge.conversation import HOST, Conversation
from ...knowledge.records import Candidate
from ...text.passages import Passage, split
from ..citing import cite

NOTHING = "(nothing)"
_QUOTED_LINES, _QUOTED_CHARACTERS = 60, 4000
_IN_STATEMENT = 70  # characters, of the script and of the output
_FAILED = re.compile(r"ended with status [1-9]\d*")


def from_host(conversation: Conversation) -> Iterator[Candidate]:
    """A turn is the script in a fenced block, a sentence with its exit status, and a block with what it printed."""
    for number, turn in enumerate(conversation.turns):
        passages = split(turn.text)
        script, output = _inside(passages[0]), _inside(passages[-1])
        quote, lines = _beginning(output), output.text.count("\n") + 1
        if lines == 1 and len(output.text) <= _IN_STATEMENT and "`" not in output.text:
            printed = "nothing" if output.text == NOTHING else f"`{output.text.strip()}`"
        else:
            printed = f"{lines:,} line{'s' * (lines > 1)}{'' if quote == output else ', quoted in part'}"
        failed = _FAILED.search(turn.text, script.end, output.start)
        # A statement has no way to show a backtick within code.
        named = "a script" if "`" in gist(script.text) else f"`{gist(script.text)}`"
        evidence = [cite(conversation, number, quote)]
        if named != f"`{script.text}`":
            evidence.append(cite(conversation, number, script, "explains"))
        host = (turn.author or "").removeprefix(f"{HOST} ")
        yield Candidate(
            kind="legacy_fact",
            status="accepted",
            by="assistant",
            statement=f"On {host}, {named} printed {printed}" + (f" and {failed[0]}" if failed else ""),
            extractor="offline",
            confidence=1,
            evidence=tuple(evidence),
        )


def gist(script: str) -> str:
    """Returns a script on one short line."""
    line = " ⏎ ".join(" ".join(line.split()) for line in script.split("\n") if line.strip())
    return line if len(line) <= _IN_STATEMENT else line[:_IN_STATEMENT].rsplit(" ", 1)[0] + " …"


def _inside(block: Passage) -> Passage:
    opening, _, rest = block.text.partition("\n")
    text, start = rest.removesuffix("\n" + opening.removesuffix("sh")), block.start + len(opening) + 1
    return replace(block, start=start, end=start + len(text), text=text)


def _beginning(output: Passage) -> Passage:
    text = "\n".join(output.text.split("\n")[:_QUOTED_LINES]).rstrip()
    if len(text) > _QUOTED_CHARACTERS:
        text = text[:_QUOTED_CHARACTERS]
        text = next(filter(str.strip, (text.rpartition("\n")[0], text.rpartition(" ")[0])), text)
    return replace(output, end=output.start + len(text), text=text)
