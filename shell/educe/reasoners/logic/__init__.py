"""Provers: truth tables, Wang's algorithm, resolution and superposition, finite models, and their checker."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from educe.reasoners.logic.interface import (
        clauses,
        equivalent,
        prove,
        prove_from,
        satisfiable,
        truth_table,
        valid,
    )
    from educe.reasoners.logic.proof import Proof
    from educe.reasoners.logic.reasoner import Logic

__all__ = [
    "Logic",
    "Proof",
    "clauses",
    "equivalent",
    "prove",
    "prove_from",
    "satisfiable",
    "truth_table",
    "valid",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = {"Logic": "reasoner", "Proof": "proof"}.get(name, "interface")
    return getattr(import_module(f"{__name__}.{home}"), name)
