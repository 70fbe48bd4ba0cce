"""Finds chat exports, agent logs and repositories, and reads them into conversations whose text is still raw."""
