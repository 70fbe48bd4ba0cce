"""`onrecord redact`."""

import sys

from ...redaction import redactor_for
from ...text.controls import printable
from ...text.decoding import decode
from ..options import open_home


def redact() -> None:
    redactor = redactor_for(open_home())
    if sys.stdin.isatty():
        print("Paste the text, then end it with Ctrl+D (on Windows: Ctrl+Z and Enter).", file=sys.stderr)
    text = decode(sys.stdin.buffer.read())
    if sys.stdout.isatty():
        print(redactor.text(printable(text)), end="")
        return
    # Bytes in and out, so that a file differs only where something is masked, whatever the system's line endings.
    sys.stdout.buffer.write(redactor.text(text).encode())
    sys.stdout.buffer.flush()
