"""One project's candidates to its records: restatements merged, reversals and answers linked, corrections applied."""

from .pairs import RELATIONS, Pair, Relation, Verdict

__all__ = ["RELATIONS", "VERSION", "Pair", "Relation", "Verdict"]

VERSION = 11  # changing what the same material gives means changing this
