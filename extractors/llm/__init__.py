"""Extraction by a language model: windows.py makes the requests, and replay.py the candidates of cached answers."""
