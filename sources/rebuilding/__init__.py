"""Rebuilds the files that a chat made, through their edits, to their last version."""
