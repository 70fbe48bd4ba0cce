"""The visible thread of a chat whose edits and regenerations form a tree."""

from collections.abc import Mapping


def thread(parents: Mapping[str, str], times: Mapping[str, str], current: str = "") -> list[str]:
    """From the root down to `current`, or failing that to the newest leaf."""
    if current not in parents:
        inner = set(parents.values())
        leaves = [node for node in parents if node not in inner] or list(parents)
        current = max(reversed(leaves), key=lambda node: times.get(node) or times.get(parents[node]) or "", default="")
    path: dict[str, None] = {}
    while current in parents and current not in path:
        path[current] = None
        current = parents[current]
    return list(reversed(path))
