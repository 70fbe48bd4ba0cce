"""Redacted conversations to records: the extractors, the admission gate and consolidation."""
