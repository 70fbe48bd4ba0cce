"""What readers get: the search index, the snapshot and the pages."""
