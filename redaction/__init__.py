"""Text in, text with stable tags out. The rules and their libraries load on first use, not on import."""

from .redactor import RedactionError, Redactor, redactor_for

__all__ = ["RedactionError", "Redactor", "redactor_for"]
