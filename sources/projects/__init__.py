"""Which project a conversation belongs to, and why. Everything here works on redacted text and needs no store."""
