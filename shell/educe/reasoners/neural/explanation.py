"""`how` for a network: all the arithmetic of a small one, and the weightiest inputs of a large one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from educe.explain.tree import Justification
from educe.messages import AND, COMMAS, Message
from educe.messages import neural as m
from educe.reasoners.arrays import Array
from educe.reasoners.features import Feature, written
from educe.reasoners.neural.model import NeuralModel
from educe.reasoners.neural.network import ROUNDING, Layer, forward

SMALL = 40
"""The most weights whose arithmetic is shown."""
_MOST_INPUTS = 5


def explain(model: NeuralModel, entries: Array, output: int) -> Iterator[Justification]:
    """`entries` are the encoded inputs of one case."""
    yield from blanks(model.inputs, entries, m.LIKE_TRAINING_BLANKS())
    for feature, entry in zip(model.inputs, entries, strict=True):
        if feature.nominal and entry < 0:
            yield Justification(m.NEVER_TRAINED(name=feature.name))
            return
    if sum(layer.weights.size for layer in model.network) <= SMALL:
        yield from _arithmetic(model, entries, output)
    else:
        yield _influences(model, entries, output)


def blanks(inputs: Sequence[Feature], entries: Array, note: Message) -> Iterator[Justification]:
    names = [feature.name for feature, entry in zip(inputs, entries, strict=True) if np.isnan(entry)]
    if names:
        yield Justification(m.UNKNOWN_INPUTS(names=COMMAS(names), count=len(names)), note)


def _figure(number: float) -> str:
    return f"{number + 0.0:.6g}"


def _factor(number: float) -> str:
    return f"({_figure(number)})" if number < 0 else _figure(number)


def _arithmetic(model: NeuralModel, entries: Array, output: int) -> Iterator[Justification]:
    signals = forward(model.network, model.encoder(entries[None]))
    names = [name for feature in model.inputs for name in feature.signals()]
    fed = [f"{name} → {_figure(signal)}" for name, signal in zip(names, signals[0][0], strict=True)]
    scalings = [
        Justification(m.SCALED(name=f.name), f"({_figure(entry)} − {_factor(f.mean)}) / {_figure(f.scale)}")
        for f, entry in zip(model.inputs, entries, strict=True)
        if (f.mean, f.scale) != (0, 1) and not np.isnan(entry)
    ]
    yield Justification(m.INPUTS(), ", ".join(fed), scalings)
    for number, layer in enumerate(model.network, 1):
        yield _layer(layer, number, signals)
    target, last = model.outputs[output], signals[-1]
    if model.classifies:
        shares = zip(target.classes, model.decode(last)[0], strict=True)
        listed = COMMAS(m.SHARE(share=_figure(share), value=written(value)) for value, share in shares)
        yield Justification(m.PROBABILITIES(name=target.name), listed)
    elif (target.mean, target.scale) != (0, 1):
        formula = f"{_figure(last[0, output])} × {_figure(target.scale)} + {_factor(target.mean)}"
        yield Justification(
            m.SCALED_BACK(name=target.name), f"{formula} = {_figure(model.decode(last)[0, output])}"
        )


def _layer(layer: Layer, number: int, signals: Sequence[Array]) -> Justification:
    [feed], [nets], [outputs] = layer.feed(signals), layer.net(signals), signals[number]
    neurons = []
    for index, (weights, bias) in enumerate(zip(layer.weights, layer.biases, strict=True)):
        products = [f"{_factor(weight)} × {_factor(x)}" for weight, x in zip(weights, feed, strict=True)]
        total = " + ".join([*products, _factor(bias)])
        net = nets[index] if abs(nets[index]) > ROUNDING else 0
        steps = [f"{layer.transfer}({total})", f"{layer.transfer}({_figure(net)})", _figure(outputs[index])]
        neurons.append(Justification(m.NEURON(number=index + 1), " = ".join(steps)))
    sources = AND(m.LAYER(number=source) if source else m.THE_INPUTS() for source in layer.sources)
    return Justification(m.LAYER(number=number), m.FED_BY(sources=sources), neurons)


def _alternatives(feature: Feature, entry: float) -> list[float]:
    if feature.ordered:
        return [feature.mean]
    return [position for position in range(len(feature.classes)) if position != entry] or [entry]


def _influences(model: NeuralModel, entries: Array, output: int) -> Justification:
    """Each input in turn is set to its mean, or to each of its other values, and the rest are kept."""
    result = model.predict(entries[None])[0]
    index = int(result.argmax()) if model.classifies else output
    effects = []
    for column, feature in enumerate(model.inputs):
        others = _alternatives(feature, entries[column])
        varied = np.tile(entries, (len(others), 1))
        varied[:, column] = others
        effects.append(result[index] - model.predict(varied)[:, index].mean())
    target = model.outputs[output]
    figure = _figure(result[index])
    claim = (
        m.PROBABILITY_IS(name=written(target.classes[index]), value=figure)
        if model.classifies
        else m.IS(name=target.name, value=figure)
    )
    weightiest = np.argsort(-np.abs(effects), kind="stable")[:_MOST_INPUTS]
    nodes = [_influence(model.inputs[i], entries[i], effects[i]) for i in weightiest if effects[i]]
    note = m.MOVED_MOST() if nodes else m.NOTHING_MOVES()
    return Justification(claim, note, nodes)


def _influence(feature: Feature, entry: float, effect: float) -> Justification:
    baseline = m.ITS_OTHER_VALUES()
    if feature.ordered:
        baseline = m.ITS_BEING(value=written(feature.decode(float(_figure(feature.mean)))))
    note = (m.RAISES if effect > 0 else m.LOWERS)(effect=float(abs(effect)), baseline=baseline)
    return Justification(m.IS(name=feature.name, value=written(feature.decode(entry))), note)
