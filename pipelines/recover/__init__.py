"""Writes out the files that were made in chat and never saved."""
