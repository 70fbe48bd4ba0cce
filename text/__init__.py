"""One home for each mechanism that works on plain text. It knows nothing of the rest of onrecord."""
