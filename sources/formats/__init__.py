"""One module for each chat format, and what they share. knowledge/registry.py lists their readers."""
