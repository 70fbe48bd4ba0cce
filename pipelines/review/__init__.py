"""The user's corrections, and what waits for one."""
