"""Hybrid search over turns and records: BM25 postings and vectors, both kept in the store."""
