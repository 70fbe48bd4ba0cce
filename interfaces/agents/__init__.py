"""Coding agents: what is installed for them, and the hooks that they call."""
