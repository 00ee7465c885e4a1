"""Verifies proofs and models against the problem as it was stated.

It calls nothing of the provers: it has its own substitution, its own reading of each connective, and no
unification. Whatever it accepts is right even if they are wrong.
"""

from educe.reasoners.logic.checker.basics import Rejected
from educe.reasoners.logic.checker.models import check_model, check_table
from educe.reasoners.logic.checker.refutations import check_refutation, check_steps
from educe.reasoners.logic.checker.sequents import check_lines

__all__ = ["Rejected", "check_lines", "check_model", "check_refutation", "check_steps", "check_table"]
