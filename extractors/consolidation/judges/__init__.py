"""Judges say how a later claim bears on an earlier one."""
