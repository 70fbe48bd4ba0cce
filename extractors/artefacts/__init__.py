"""Judges the files made in chat, and recognises them in a repository."""
