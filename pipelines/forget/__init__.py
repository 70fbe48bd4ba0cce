"""Erases what the user forgets, keeps it out, and applies changed redaction rules to what is stored."""
