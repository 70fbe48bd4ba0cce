"""Everything that writes to a home. `stages` is the table of a run."""
