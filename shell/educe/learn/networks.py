"""The methods `neural`, `linear` and `perceptron`: from a dataset to a stored network."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from educe.errors import Error, LimitError
from educe.learn.dataset import Dataset, Draft, Fitted, Progress, likeliest
from educe.learn.evaluation import split
from educe.learn.printer import comment
from educe.learn.rules import conclusion
from educe.learn.training import (
    Adam,
    Descent,
    LayerShape,
    LearningCurve,
    TrainableNetwork,
    descend,
    train,
    train_perceptron,
)
from educe.phrases import counted
from educe.reasoners.arrays import Array
from educe.reasoners.features import Encoder
from educe.reasoners.neural.model import History, NeuralModel, written_layers
from educe.reasoners.neural.network import Layer, Transfer
from educe.types.values import quote, spell_name

MOST_WEIGHTS = 2_000_000
MOST_SIGNALS = 300_000_000
_FEW_ROWS = 60
"""With fewer rows, none can be spared for validation."""
_MANY_ROWS = 10_000
"""With fewer rows, it pays to train a second time, with the validation rows included."""


class TrainedNetwork(Fitted):
    def __init__(
        self, data: Dataset, layers: Sequence[Layer], curve: LearningCurve, measure: str, digits: int
    ) -> None:
        self.data = data
        loss, validation = ([float(f"{value:.5g}") for value in values] for values in curve[:2])
        self.model = NeuralModel(
            inputs=data.inputs,
            outputs=[data.target],
            layers=written_layers(layers, digits),
            history=History(measure=measure, loss=loss, validation=validation, best=curve.best),
        )
        self.summary = [
            f"Trained for {counted(len(loss), 'epoch')}; "
            f"at epoch {curve.best:,} the {measure} was {loss[curve.best - 1]:.4g}."
        ]

    def predict(self, entries: Array) -> Array:
        blocks = [
            self.model.predict(entries[start : start + 10_000]) for start in range(0, len(entries), 10_000)
        ]
        results = np.vstack(blocks)
        return results[:, 0] if self.data.target.ordered else likeliest(self.data.target, results)

    def draft(self, companion: str) -> Draft:
        model, name = self.model, self.data.fresh_name(f"{self.data.target.name}_model")
        shape = " → ".join(f"{len(layer.biases)} {layer.transfer}" for layer in model.layers)
        lines = [f"{len(model.inputs)} inputs as {model.encoder.width} signals → {shape}.", *self.summary]
        statement = f"reasoner {spell_name(name)}: neural from {quote(companion)}."
        note = comment("The weights, the scaling and the loss of each epoch are in the model file.")
        details = {"epochs": len(model.history.loss) if model.history else 0}
        return Draft([f"{note}\n{statement}"], range(len(model.inputs)), model.to_json(), lines, details)


def _arrays(data: Dataset, dtype: type) -> tuple[Array, Array]:
    encoder, target = Encoder(data.inputs), data.target
    if encoder.width * len(data) > MOST_SIGNALS:
        raise LimitError(
            f"{len(data):,} rows of {encoder.width:,} signals are over the limit of {MOST_SIGNALS:,}",
            help="leave out columns with many different words, with --ignore",
            code="model-too-large",
        )
    inputs: Array = np.empty((len(data), encoder.width), dtype)
    for start in range(0, len(data), 10_000):
        inputs[start : start + 10_000] = encoder(data.entries[start : start + 10_000])
    if target.ordered:
        return inputs, ((data.truth[:, None] - target.mean) / target.scale).astype(dtype)
    return inputs, np.eye(len(target.classes), dtype=dtype)[data.labels]


def _measure(data: Dataset) -> str:
    return "scaled squared error" if data.target.ordered else "cross-entropy"


def neural(
    data: Dataset,
    seed: int,
    progress: Progress,
    hidden: Sequence[int] | int = (64,),
    transfer: Transfer = "relu",
    optimizer: str = "adam",
    epochs: int | None = None,
    rate: float | None = None,
    batch: int | None = None,
    patience: int | None = None,
    skip: bool = False,
) -> TrainedNetwork:
    sizes = [hidden] if isinstance(hidden, int) else list(hidden)
    if not all(type(size) is int and size > 0 for size in sizes):
        raise Error(
            "each hidden layer needs at least one neuron",
            help="write it like --hidden 16,8",
            code="learn-option",
        )
    inputs, targets = _arrays(data, np.float32)
    widths = [inputs.shape[1], *sizes, targets.shape[1]]
    if sum(a * b for a, b in zip(widths, widths[1:], strict=False)) > MOST_WEIGHTS:
        raise LimitError(
            f"the network has over {MOST_WEIGHTS:,} weights",
            help="give a smaller --hidden",
            code="model-too-large",
        )
    shapes = [LayerShape(transfer, size, (number,)) for number, size in enumerate(sizes)]
    sources = tuple(range(len(sizes) + 1)) if skip else (len(sizes),)
    shapes.append(LayerShape("purelin" if data.target.ordered else "softmax", targets.shape[1], sources))
    batch = batch or min(256, max(32, len(data) // 50))
    steps = math.ceil(len(data) / batch)
    # A small table has few steps to an epoch, so it needs more epochs.
    epochs = epochs or max(300, 5000 // steps)
    patience = max(15, 200 // steps) if patience is None else patience
    if rate is None and optimizer == "gd":
        rate = 0.03 if data.target.ordered else 0.3
    # A small validation set stops training at a noisy point, and small steps make that matter less.
    rate = rate or (0.002 if _FEW_ROWS <= len(data) < 1000 and not data.target.ordered else 0.005)

    def attempt(
        rows: Array, validating: Array | None, epochs: int, patience: int
    ) -> tuple[TrainableNetwork, LearningCurve]:
        network, random = TrainableNetwork(inputs.shape[1], shapes), np.random.default_rng(seed)
        network.randomise(random)
        optimiser = (Adam if optimizer == "adam" else Descent)(network, rate)
        held = None if validating is None else (inputs[validating], targets[validating])
        given = inputs[rows], targets[rows]
        return network, train(network, optimiser, given, held, random, epochs, batch, patience, progress)

    everything = np.arange(len(data))
    if len(data) < _FEW_ROWS or not patience:
        network, curve = attempt(everything, None, epochs, patience)
    else:
        network, curve = attempt(*split(data, 0.15, seed), epochs, patience)
        if len(data) < _MANY_ROWS:
            network, _ = attempt(everything, None, curve.best, 0)
    return TrainedNetwork(data, network.layers, curve, _measure(data), 6)


def linear(
    data: Dataset, seed: int, progress: Progress, epochs: int | None = None, rate: float | None = None
) -> TrainedNetwork:
    inputs, targets = _arrays(data, np.float64)
    shape = LayerShape("purelin" if data.target.ordered else "softmax", targets.shape[1], (0,))
    network = TrainableNetwork(inputs.shape[1], [shape], np.float64)
    epochs = epochs or (20_000 if data.target.ordered else 1000)
    curve = descend(network, inputs, targets, epochs, rate, progress)
    trained = TrainedNetwork(data, network.layers, curve, _measure(data), 10)
    if data.target.ordered:
        target, layer = data.target, network.layers[0]
        terms = _weighted_sum(
            data, layer.weights[0] * target.scale, layer.biases[0] * target.scale + target.mean
        )
        trained.summary.append(f"{target.name} ≈ {terms}")
    return trained


def _weighted_sum(data: Dataset, scaled: Array, constant: float) -> str:
    """One neuron's net input in the table's own units, where a test in brackets counts 1 if it holds."""
    weights, terms = iter(scaled), list[tuple[float, str]]()
    for feature in data.inputs:
        mean, scale = (0.5, 0.5) if feature.sort == "yesno" else (feature.mean, feature.scale)
        for position, signal in enumerate(feature.signals()):
            weight = next(weights)
            if feature.sort != "word":
                # An unknown stands at the mean, which the constant has already taken off.
                if position:
                    weight += terms[-1][0] * mean
                else:
                    weight /= scale
                    constant -= weight * mean
            terms.append((weight, signal if feature.ordered and not position else f"[{signal}]"))
    shown = [f" {'−' if weight < 0 else '+'} {abs(weight):.6g} × {signal}" for weight, signal in terms[:30]]
    return f"{round(constant, 9) + 0.0:.6g}{''.join(shown)}{' + …' * (len(terms) > 30)}"


def perceptron(
    data: Dataset, seed: int, progress: Progress, epochs: int = 1000, rate: float = 0.1, patience: int = 50
) -> TrainedNetwork:
    inputs, classes = _arrays(data, np.float64)[0], len(data.target.classes)
    random = np.random.default_rng(seed)
    layer, curve = train_perceptron(inputs, data.labels, classes, random, epochs, rate, patience, progress)
    trained = TrainedNetwork(data, [layer], curve, "share of mistakes", 10)
    if classes == 2:
        net = _weighted_sum(data, layer.weights[0], layer.biases[0])
        trained.summary.append(f"{conclusion(data.target, 1)} if {net} ≥ 0")
    if min(curve.loss):
        trained.summary.append(
            "It found no plane that separates the classes; `neural` or `tree` may do better."
        )
    return trained
