"""One project's candidates to its records: restatements merged, reversals and answers linked, corrections applied."""

from .pairs import RELATIONS, Pair, Relation, Verdict

__all__ = ["RELATIONS", "Pair", "Relation", "Verdict"]
