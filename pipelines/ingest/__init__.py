"""Reads, redacts and stores the inputs that changed, and files each conversation under a project."""
