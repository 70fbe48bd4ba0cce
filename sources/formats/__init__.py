"""One module for each chat format, and what they share. `detection` chooses among them."""
