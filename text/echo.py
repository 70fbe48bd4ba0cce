"""The marks on onrecord's own output. Pages and answers come back in later chats, and an echo is never evidence."""

import re

PAGE_START = "<!-- onrecord page"
PAGE_END = "<!-- end of onrecord page -->"
BACKLOG = f"{PAGE_START} backlog -->"  # opens all that `onrecord backlog` prints
BACKLOG_SKILL = "onrecord-backlog"
# Every MCP answer and search listing holds this phrase.
ANSWER = "quoted by onrecord"

RECORD_ID = re.compile(r"\b[a-z]-[0-9a-f]{10}\b")
# The lines by which an entry is known when it was copied without the page around it.
BYLINE = re.compile(
    r"\W{0,4}[A-Z][a-z]+ (?:by|in) (?:the user|the assistant|the host|a commit|a document)\b[^·\n]{0,60} · "
)
CITATION = re.compile(r"\W{0,4}— [^\n]{1,300} turn \d+")
_END_OF_ID = re.compile(r"-[0-9a-f]{10}")


def is_possible(text: str) -> bool:
    """Says quickly whether any of these marks could be found in the text, however its passages are cut and joined."""
    return "onrecord" in text or "·" in text or ("—" in text and "turn" in text) or bool(_END_OF_ID.search(text))
