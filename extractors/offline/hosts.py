"""Each output that `onrecord collect` stored is one legacy fact. It is quoted, and never read for meaning."""

from collections.abc import Iterator

from ...knowledge.conversation import Conversation
from ...knowledge.records import Candidate
from ...text.passages import Passage, split
from ..citing import cite

NOTHING = "(nothing)"
_QUOTED_LINES, _QUOTED_CHARACTERS = 30, 3000
_IN_STATEMENT = 70  # characters


def from_host(conversation: Conversation) -> Iterator[Candidate]:
    """A turn is two fenced blocks: the script, and what it printed. The title is "HOST: script"."""
    host, _, script = conversation.title.partition(": ")
    for number, turn in enumerate(conversation.turns):
        block = split(turn.text)[-1]
        fence, _, rest = block.text.partition("\n")
        output, start = rest.removesuffix(f"\n{fence}"), block.start + len(fence) + 1
        lines = output.split("\n")
        quote = "\n".join(lines[:_QUOTED_LINES])
        if len(quote) > _QUOTED_CHARACTERS:
            quote = quote[:_QUOTED_CHARACTERS]
            quote = next(filter(str.strip, (quote.rpartition("\n")[0], quote.rpartition(" ")[0])), quote)
        if len(lines) == 1 and len(output) <= _IN_STATEMENT and "`" not in output:
            printed = "nothing" if output == NOTHING else f"`{output.strip()}`"
        else:
            printed = f"{len(lines):,} line{'s' * (len(lines) > 1)}{'' if quote == output else ', starting so'}"
        yield Candidate(
            kind="legacy_fact",
            status="accepted",
            by="assistant",
            statement=f"On {host}, `{script.replace('`', '')}` printed {printed}",
            extractor="offline",
            confidence=1,
            evidence=(cite(conversation, number, Passage(1, start, start + len(quote), "code", quote, 1)),),
        )
