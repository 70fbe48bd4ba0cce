"""Every read-only question: the index, retrieval, and `Memory`, which answers them all."""
