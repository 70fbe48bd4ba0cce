"""How Entire ties a chat to the commits that it led to: both name the same checkpoint."""

import re

CHECKPOINT = "checkpoint"  # the `tool` of the chat's activity, whose `target` is the checkpoint's id

_TRAILER = re.compile(r"^[ \t]*Entire-Checkpoint:[ \t]*(\S+)", re.MULTILINE)


def checkpoints_in(message: str) -> list[str]:
    """Returns those that a commit names. After a squash there are several, and they may be indented."""
    return _TRAILER.findall(message)
