"""`onrecord collect`: approved read-only scripts, run on a host through ssh, and their output as a source."""
