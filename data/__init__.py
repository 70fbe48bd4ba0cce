"""The demo archive. Everything in it is invented."""
