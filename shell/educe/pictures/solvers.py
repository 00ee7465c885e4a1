"""What pictures read from the solvers of particular reasoners.

Each reasoner is imported only if the knowledge base uses it, since they load NumPy, which is slow to start.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.membership import FuzzyTerm

if TYPE_CHECKING:
    from educe.reasoners.bayes.network import Definition
    from educe.reasoners.fuzzy.rules import Formula
    from educe.reasoners.neural.model import NeuralModel


def providers(program: p.Program) -> list[p.Provider]:
    return list(dict.fromkeys(a.provider for a in program.attributes if a.provider and not a.hidden))


def bayesian_variables(program: p.Program) -> Mapping[Attribute, Definition]:
    if "bayes" not in program.reasoners:
        return {}
    from educe.reasoners.bayes.reasoner import definitions_in

    return definitions_in(program)


def named_by_prob(call: p.External) -> Collection[Attribute]:
    """The variables that a `prob(…)` names. Empty for a call of another function."""
    from educe.reasoners.bayes.probability import Probability

    return call.solver.named if isinstance(call.solver, Probability) else ()


def concluded_term(rule: p.Labelled) -> FuzzyTerm | Formula | None:
    """The term that a fuzzy rule concludes."""
    from educe.reasoners.fuzzy.rules import FuzzyRule

    return rule.term if isinstance(rule, FuzzyRule) else None


def neural_models(program: p.Program) -> dict[str, NeuralModel]:
    """Each neural network, by the name of its `reasoner` statement."""
    if "neural" not in program.reasoners:
        return {}
    from educe.reasoners.neural.reasoner import Neural
    from educe.reasoners.plugin_solvers import PluginSolver

    solvers = (provider.solver for provider in providers(program))
    return {
        solver.statement.name.text: solver.plugin.model
        for solver in solvers
        if isinstance(solver, PluginSolver) and isinstance(solver.plugin, Neural)
    }
