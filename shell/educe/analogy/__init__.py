"""Reasoning by analogy: maps the facts of a source onto those of a target, and tests what that suggests."""

from educe.analogy.conjectures import Analogy, Conjecture, analogy

__all__ = ["Analogy", "Conjecture", "analogy"]
