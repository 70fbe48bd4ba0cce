"""`onrecord incident`: from an error to one cited issue, and perhaps a draft fix. It never opens the store."""
