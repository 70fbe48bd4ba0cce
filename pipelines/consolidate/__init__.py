"""Makes each project's records from its candidates and corrections."""
