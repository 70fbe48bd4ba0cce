"""The record model, settings, the DuckDB store and search."""
