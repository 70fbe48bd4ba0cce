"""What is indexed, and keeping its postings and vectors in step with the store."""
