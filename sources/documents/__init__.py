"""What people have written in a working tree."""
