"""Settings for a process that is onrecord's own. A program that uses it as a library is left as it is."""

import gc


def collect_rarely() -> None:
    """A run makes millions of small objects and hardly a cycle, so the collector's usual pace only costs time."""
    gc.set_threshold(100_000, 20, 100)
