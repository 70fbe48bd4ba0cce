"""Compares records with a repository's docs."""
