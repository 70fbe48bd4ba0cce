"""Sets onrecord up on a machine: first settings, the git hook, edits to other programs' files, and the demo."""
