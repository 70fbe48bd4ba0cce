"""Finds candidates, scripts and lost files in what is stored."""
