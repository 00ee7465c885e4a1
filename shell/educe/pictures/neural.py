"""A neural network as its neurons, with the weight of each connection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from educe.pictures.graphs import Edge, Graph

if TYPE_CHECKING:
    from educe.reasoners.neural.model import NeuralModel

MOST_IN_A_LAYER = 8
"""Every neuron has an arrow to each in the next layer, so a wider layer could not be read."""
_MOST_LABELLED = 12
"""Where more arrows than this cross into one layer, their weights are listed in the neurons that they reach."""


def neural_network(model: NeuralModel, title: str) -> Graph:
    """Of a wide layer, only the neurons with the largest outgoing weights are drawn, and the title says so."""
    graph, layers = Graph(title), model.network
    labels = [[name for feature in model.inputs for name in feature.signals()]]
    for number, layer in enumerate(layers, 1):
        last = number == len(layers)
        names = _outputs(model) if last else [f"neuron {number}.{n + 1}" for n in range(len(layer.biases))]
        biases = zip(names, layer.biases.tolist(), strict=True)
        labels.append([f"{name}\n{layer.transfer}, bias {_weight(bias)}" for name, bias in biases])

    # A unit is a pair of its layer, where 0 is the inputs, and its place there.
    weights: dict[tuple[tuple[int, int], tuple[int, int]], float] = {}
    influence = [[0.0] * len(names) for names in labels]
    for number, layer in enumerate(layers, 1):
        feeding = [(source, place) for source in layer.sources for place in range(len(labels[source]))]
        for neuron, row in enumerate(layer.weights.tolist()):
            for (source, place), weight in zip(feeding, row, strict=True):
                weights[(source, place), (number, neuron)] = weight
                influence[source][place] += abs(weight)

    drawn = [_strongest(each) for each in influence]
    for number, places in enumerate(drawn):
        kind = "input" if not number else "goal" if number == len(layers) else "derived"
        feeding = [
            (each, place) for each in (layers[number - 1].sources if number else ()) for place in drawn[each]
        ]
        crowded = len(feeding) * len(places) > _MOST_LABELLED
        graph.straight |= crowded
        for place in places:
            incoming = {unit: weights[unit, (number, place)] for unit in feeding}
            lines = [labels[number][place]]
            if crowded:
                lines += [f"{_weight(w)} × {labels[a][b].splitlines()[0]}" for (a, b), w in incoming.items()]
            end = graph.node((number, place), "\n".join(lines), kind)
            for unit, weight in incoming.items():
                start = graph.node(unit, "", "")  # it is in an earlier layer, and so exists
                graph.edges.append(Edge(start, end, "" if crowded else _weight(weight), dashed=weight < 0))
    left_out = [
        f"{MOST_IN_A_LAYER} of {len(names)} {f'neurons of layer {number}' if number else 'inputs'}"
        for number, names in enumerate(labels)
        if len(names) > MOST_IN_A_LAYER
    ]
    if left_out:
        graph.title = f"{title}\nshown: {', '.join(left_out)}".strip()
    return graph


def _strongest(influence: list[float]) -> list[int]:
    return sorted(sorted(range(len(influence)), key=influence.__getitem__, reverse=True)[:MOST_IN_A_LAYER])


def _outputs(model: NeuralModel) -> list[str]:
    """What each neuron of the last layer stands for. A lone neuron of a classifier is the second class."""
    if not model.classifies:
        return [output.name for output in model.outputs]
    target = model.outputs[0]
    classes = [f"not {target.name}", target.name] if not target.values else target.signals()
    return classes[-len(model.network[-1].biases) :]


def _weight(weight: float) -> str:
    return f"{weight + 0.0:.3g}"
