"""`onrecord redact`."""

import sys

import typer

from ..options import HomeOption, open_home


def register(app: typer.Typer) -> None:
    app.command()(redact)


def redact(home: HomeOption = None) -> None:
    """Copy standard input to standard output, with private values replaced by tags."""
    from ...redaction import redactor_for
    from ...text.decoding import decode

    redactor = redactor_for(open_home(home))
    if sys.stdin.isatty():
        print("Paste the text, then end it with Ctrl+D (on Windows: Ctrl+Z and Enter).", file=sys.stderr)
    # Bytes in and out, so that line endings stay as they are on every system.
    sys.stdout.buffer.write(redactor.text(decode(sys.stdin.buffer.read())).encode())
    sys.stdout.buffer.flush()
