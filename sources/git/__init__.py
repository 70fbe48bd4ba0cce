"""Repositories: where they are, their commits, and their files."""
