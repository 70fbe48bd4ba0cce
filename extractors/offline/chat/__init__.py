"""Reading chats. `extraction` puts the rules and the models together."""
