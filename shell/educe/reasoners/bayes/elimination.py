"""Variable elimination. A plan depends only on which variables are known, so it serves many cases."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from string import ascii_letters
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from educe.reasoners.arrays import Floats
from educe.reasoners.bayes.network import MOST_AXES, MOST_ENTRIES, BayesianNetwork, check_size
from educe.reasoners.bayes.ordering import WORTH_REORDERING, elimination_order

Scope: TypeAlias = tuple[int, ...]
"""The variables of a table, one for each axis."""
_AT_ONCE = 3  # einsum has fast loops for up to three operands
_MOST_REMEMBERED = 20_000


class Product(NamedTuple):
    """Some tables multiplied, perhaps with one variable summed out."""

    subscripts: str
    scope: Scope
    """The variables of the result."""
    cost: int
    """The entries of the whole product; or a number beyond every limit, if it has too many axes."""
    variables: Scope


class Slice(NamedTuple):
    """A variable's table, with the axes that findings index last."""

    table: Floats
    scope: Scope
    given: Scope


class EliminationPlan(NamedTuple):
    """Gives the joint probability of the targets and the findings, up to a positive factor.

    `hard` variables have a certain state and `soft` ones have weights. No target is hard. States and weights
    may have a last axis of cases, and the result then has it too.
    """

    targets: Scope
    hard: Scope
    soft: Scope
    slices: list[Slice]
    steps: list[tuple[str, list[int]]]
    """Each multiplies some slots and fills the next. The first slots hold the slices, then the weights."""
    largest: int
    """The entries of its largest product."""

    def run(self, findings: Mapping[int, Any], careful: bool = False) -> Floats:
        """`careful` is for one case whose numbers are too small or too large for plain floats."""
        state = findings.__getitem__
        slots: list[Any] = [
            table[(..., *map(state, given))] if given else table for table, _, given in self.slices
        ]
        slots += [np.asarray(findings[variable], float) for variable in self.soft]
        multiply = _rescaled_einsum if careful else np.einsum
        for subscripts, taken in self.steps:
            slots.append(multiply(subscripts, *[slots[slot] for slot in taken]))
            for slot in taken:
                slots[slot] = None
        joint: Floats = slots[-1].astype(float) if careful else slots[-1]
        return joint


def _rescaled_einsum(subscripts: str, *operands: Any) -> Any:
    product = np.einsum(subscripts, *operands, dtype=np.longdouble)
    return product / (product.max() or 1)


class EliminationPlanner:
    """The plans for one network have many slices and products in common, so it remembers those."""

    def __init__(self, network: BayesianNetwork) -> None:
        self.network = network
        self._slice = lru_cache(_MOST_REMEMBERED)(self._make_slice)
        self._product = lru_cache(_MOST_REMEMBERED)(self._make_product)

    def plan(self, targets: Scope, hard: Scope, soft: Scope) -> EliminationPlan:
        network, known = self.network, frozenset(hard)
        slices = [
            self._slice(variable, known.intersection(network.families[variable]))
            for variable in network.requisite(targets, known, soft)
        ]
        scopes = [each.scope for each in slices] + [(variable,) for variable in soft]
        steps, widest = self._schedule(scopes, targets, network.rank)
        if widest.cost > 5 * WORTH_REORDERING:  # the whole network's order may suit this part badly
            order = elimination_order(scopes, network.sizes, targets)
            other = self._schedule(scopes, targets, {variable: place for place, variable in enumerate(order)})
            steps, widest = min(other, (steps, widest), key=lambda schedule: schedule[1].cost)
            mend = "give more findings, which cut the network apart, or give its variables fewer parents"
            shape = network.shape(widest.variables)
            check_size(shape, "the network is too wide for exact inference", network.span, mend)
        return EliminationPlan(targets, hard, soft, slices, steps, widest.cost)

    def _schedule(
        self, factors: Sequence[Scope], targets: Scope, rank: Mapping[int, int]
    ) -> tuple[list[tuple[str, list[int]]], Product]:
        """Bucket elimination: the steps, and the costliest product among them."""
        scopes, steps, widest = list(factors), [], Product("", (), 1, ())
        hidden = sorted(set().union(*scopes).difference(targets), key=rank.__getitem__)
        last = len(hidden)
        turn = dict(zip(hidden, range(last), strict=True)) | dict.fromkeys(targets, last)
        buckets: list[list[int]] = [[] for _ in range(last + 1)]

        def bucket_of(scope: Scope) -> list[int]:
            return buckets[min(map(turn.__getitem__, scope)) if scope else last]

        for slot, scope in enumerate(scopes):
            bucket_of(scope).append(slot)
        for bucket, summed in zip(buckets, [*hidden, None], strict=True):
            if len(bucket) > _AT_ONCE:
                bucket.sort(key=lambda slot: -len(scopes[slot]))
            while bucket:  # the smallest tables first, and their product goes back into the bucket
                taken, bucket[-_AT_ONCE:] = bucket[-_AT_ONCE:], []
                operands = tuple([scopes[slot] for slot in taken])
                if bucket:
                    product = self._product(operands, None, None)
                    bucket.append(len(scopes))
                elif summed is None:
                    product = self._product(operands, None, targets)
                else:
                    product = self._product(operands, summed, None)
                    bucket_of(product.scope).append(len(scopes))
                scopes.append(product.scope)
                steps.append((product.subscripts, taken))
                if product.cost > widest.cost:
                    widest = product
        return steps, widest

    def _make_slice(self, variable: int, known: frozenset[int]) -> Slice:
        family = self.network.families[variable]
        scope, given = tuple([member for member in family if member not in known]), tuple(known)
        table = self.network.variables[variable].table
        return Slice(table.transpose([*map(family.index, scope + given)]), scope, given)

    def _make_product(self, operands: tuple[Scope, ...], summed: int | None, order: Scope | None) -> Product:
        """The result has its axes in the `order`, if one is given."""
        letters = dict(zip(dict.fromkeys(sum(operands, ())), itertools.cycle(ascii_letters)))
        variables = tuple(letters)
        scope = order or tuple([variable for variable in variables if variable != summed])
        inputs = "...,".join(["".join(map(letters.__getitem__, operand)) for operand in operands])
        subscripts = f"{inputs}...->{''.join(map(letters.__getitem__, scope))}..."
        cost = math.prod(self.network.shape(variables))
        return Product(
            subscripts, scope, cost if len(variables) <= MOST_AXES else cost + MOST_ENTRIES, variables
        )
