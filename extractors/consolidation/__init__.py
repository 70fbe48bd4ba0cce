"""One project's candidates to its records: restatements merged, reversals and answers linked, corrections applied."""

from .pairs import MEANINGS, RELATIONS, Pair, Relation, Verdict

__all__ = ["MEANINGS", "RELATIONS", "Pair", "Relation", "Verdict"]
