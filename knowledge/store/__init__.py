"""The DuckDB store: one module for each group of tables, with all their SQL."""
