"""`onrecord redact`."""

import sys

from ...redaction import redactor_for
from ...text.decoding import decode
from ..options import open_home


def redact() -> None:
    redactor = redactor_for(open_home())
    if sys.stdin.isatty():
        print("Paste the text, then end it with Ctrl+D (on Windows: Ctrl+Z and Enter).", file=sys.stderr)
    # Bytes in and out, so that line endings stay as they are on every system.
    sys.stdout.buffer.write(redactor.text(decode(sys.stdin.buffer.read())).encode())
    sys.stdout.buffer.flush()
