"""Extraction by a language model.

windows.py turns unread passages into requests, dispatch.py sends them, cache.py keeps what came back, and replay.py
makes candidates from the cache alone. Only gemini.py and openai_compatible.py reach a network.
"""
