"""Notices a server that silently drops what does not fit its context and counts only the rest, as Ollama does."""

from .provider import Reply, Request

CLIPPED = "the server read only part of the prompt"
_SMALLEST_CONTEXT = 200  # a lower count is a proxy's placeholder
_CONTEXTS = [2**power for power in range(12, 18)]  # a 2,048 is too near the true count of a short chat


def unless_clipped(request: Request, reply: Reply, *contexts: int) -> Reply:
    """Returns the reply, or `too_long` if its count shows that the model did not see the whole request.

    It does if it is lower than any tokenizer would give. A count that just fills one of `contexts`, or of the usual
    sizes, may be chance, so it tells only against a request that can be asked again in halves.
    """
    if reply.ending != "complete" or not reply.usage or (count := reply.usage.input) < _SMALLEST_CONTEXT:
        return reply
    filled = count < request.input_tokens and any(abs(count - size) <= 2 for size in (*_CONTEXTS, *contexts))
    fewest = _fewest_tokens(request.task.instructions) + _fewest_tokens(request.text)
    if count < fewest or (filled and request.halves()):
        return Reply("too_long", usage=reply.usage, cause=CLIPPED)
    return reply


def _fewest_tokens(text: str) -> int:
    """Errs far downward: a word is a token at least, and so are six letters of a script that has no spaces."""
    wide = len(text) - len(text.encode("ascii", "ignore"))
    return min(max(len(text.split()), wide // 6), len(text) // 5)
