"""The backlog: a model's requests, taken and answered a few at a time by the user's own agent."""
