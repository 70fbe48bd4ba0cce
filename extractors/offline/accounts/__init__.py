"""Accounts of work: a commit's message, a plan, or a prompt with the agent's report of what it then changed.

A small model, trained on such accounts, picks the lines that state a choice, the best one for each, and its reason.
"""
