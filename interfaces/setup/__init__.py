"""Sets onrecord up on a machine: first settings, the git hook, instructions for agents, and the demo."""
