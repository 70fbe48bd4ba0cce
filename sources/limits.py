"""Bounds on what is read. All lie far above real use; docs/formats.md states them."""

from ..knowledge.errors import OnrecordError

ARCHIVE_DEPTH = 5
ARCHIVE_MEMBERS = 500_000
EXPANSION_FLOOR = 512_000_000  # an archive may unpack to this many bytes, plus EXPANSION_RATIO times its size
EXPANSION_RATIO = 200
INNER_ZIP_IN_MEMORY = 200_000_000  # also for a database in an archive

JSON_VALUE = 200_000_000  # characters in one conversation or one line of a log
JSON_FAULTS_IN_A_ROW = 1_000
TEXT_FILE = 200_000_000  # bytes of a Markdown, text or HTML transcript

COMMAND_OUTPUT = 20_000_000  # characters of command output kept for one conversation
REBUILT_FILE = 20_000_000
EARLIER_VERSIONS = 20
EARLIER_CHARACTERS = 500_000  # for one file; the version before the last is always kept


class LimitError(OnrecordError):
    """Says which limit the input passed."""
