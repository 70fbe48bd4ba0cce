"""Providers that start the user's own coding agent for each request, with nothing switched on but its model."""
