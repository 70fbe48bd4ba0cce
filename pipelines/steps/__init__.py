"""The work of a run as plain functions. Each step finds out from the store what is left to do."""
