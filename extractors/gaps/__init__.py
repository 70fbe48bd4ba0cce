"""Compares records with a repository's docs: what the docs lack, what they contradict, and what has fallen behind."""
