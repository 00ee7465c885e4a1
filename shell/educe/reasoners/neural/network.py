"""Layers and the forward pass. Each row of a matrix is one case."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from educe.reasoners.arrays import Array

Transfer: TypeAlias = Literal["purelin", "logsig", "tansig", "hardlim", "relu", "softmax", "compet"]

ROUNDING = 1e-12  # so that 0.1 + 0.7 - 0.8 reaches the step, as it does on paper


def softmax(net: Array) -> Array:
    raised: Array = np.exp(net - net.max(axis=1, keepdims=True))
    raised /= raised.sum(axis=1, keepdims=True)
    return raised


TRANSFERS: dict[str, Callable[[Array], Array]] = {
    "purelin": lambda net: net,
    "logsig": lambda net: np.exp(-np.logaddexp(0, -net)),
    "tansig": np.tanh,
    "hardlim": lambda net: (net >= -ROUNDING).astype(net.dtype),
    "relu": lambda net: np.maximum(net, 0),
    "softmax": softmax,
    "compet": lambda net: np.eye(net.shape[1], dtype=net.dtype)[net.argmax(axis=1)],
}


class Layer(NamedTuple):
    transfer: Transfer
    weights: Array
    """One row for each neuron, one column for each signal that feeds it."""
    biases: Array
    sources: tuple[int, ...]
    """What feeds it, side by side: 0 is the inputs, and n the nth layer."""

    def feed(self, signals: Sequence[Array]) -> Array:
        if len(self.sources) == 1:
            return signals[self.sources[0]]
        return np.hstack([signals[source] for source in self.sources])

    def net(self, signals: Sequence[Array]) -> Array:
        # Not `@`: BLAS rounds a row differently alone and in a batch, and a case must give one result.
        net: Array = np.einsum("ij,kj->ik", np.ascontiguousarray(self.feed(signals)), self.weights)
        return net + self.biases


def forward(layers: Sequence[Layer], inputs: Array) -> list[Array]:
    """The inputs, then what each layer gives."""
    signals = [inputs]
    with np.errstate(over="ignore", invalid="ignore"):
        for layer in layers:
            signals.append(TRANSFERS[layer.transfer](layer.net(signals)))
    return signals
