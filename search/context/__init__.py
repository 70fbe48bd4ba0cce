"""What an agent should know for a prompt or an edit."""
