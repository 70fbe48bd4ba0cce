"""Ranks the turns and records of a snapshot for a query, by BM25 and vectors."""
