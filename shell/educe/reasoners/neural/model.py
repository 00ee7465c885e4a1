"""A network with its inputs and outputs, and the JSON file that stores it."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from educe.errors import Error
from educe.files import read_text
from educe.phrases import plural
from educe.reasoners.arrays import Array
from educe.reasoners.choices import ANY_CASE
from educe.reasoners.features import Encoder, Feature
from educe.reasoners.neural.network import Layer, Transfer, forward
from educe.types.words import fold

FORMAT, VERSION = "educe-neural", 1


class WrittenLayer(NamedTuple):
    transfer: Annotated[Transfer, ANY_CASE]
    weights: list[list[float]]
    biases: list[float]
    sources: list[int] | None = None


class History(BaseModel):
    measure: str
    loss: list[float]
    """On the training rows, after each epoch."""
    validation: list[float] = []
    best: int
    """The epoch that was kept, counted from 1."""


class NeuralModel(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")

    format: Literal["educe-neural"] = "educe-neural"
    version: int = VERSION
    inputs: list[Feature] = Field(min_length=1)
    outputs: list[Feature] = Field(min_length=1)
    layers: list[WrittenLayer] = Field(min_length=1)
    history: History | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        features = [*self.inputs, *self.outputs]
        names = Counter(fold(feature.name) for feature in features)
        for feature in features:
            if names[fold(feature.name)] > 1:
                raise ValueError(f"`{feature.name}` is named twice among the inputs and outputs")
            if feature.scale <= 0 or (feature.nominal) != bool(feature.values):
                raise ValueError(f"`{feature.name}` needs a scale above 0, and values only if it is a word")
        last = self.network[-1]
        if self.classifies:
            classes = len(self.outputs[0].classes)
            if len(self.outputs) > 1:
                raise ValueError("a classifier has one output")
            if last.transfer in ("purelin", "tansig", "relu"):
                raise ValueError("a classifier must end in softmax, logsig, hardlim or compet")
            if len(last.biases) != classes and (len(last.biases), classes) != (1, 2):
                raise ValueError(f"there are {classes} classes, but {_neurons(last)}")
        elif len(last.biases) != len(self.outputs):
            raise ValueError(f"it names {plural(len(self.outputs), 'output')}, but {_neurons(last)}")
        return self

    @property
    def classifies(self) -> bool:
        return any(not output.ordered for output in self.outputs)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.inputs)

    @cached_property
    def network(self) -> list[Layer]:
        widths, layers = [self.encoder.width], []
        for written in self.layers:
            layers.append(_checked(written, widths))
            widths.append(len(written.biases))
        return layers

    def decode(self, last: Array) -> Array:
        """From the last layer, a probability for each class or a number for each output."""
        if not self.classifies:
            scales, means = (
                [output.scale for output in self.outputs],
                [output.mean for output in self.outputs],
            )
            numbers: Array = last * scales + means
            return numbers
        return np.hstack([1 - last, last]) if last.shape[1] < len(self.outputs[0].classes) else last

    def predict(self, entries: Array) -> Array:
        """A row of NaN where the model cannot say."""
        results = self.decode(forward(self.network, self.encoder(entries))[-1])
        results[~self.encoder.readable(entries)] = np.nan
        return results

    def to_json(self) -> str:
        """One line for each input, output and layer."""
        content = self.model_dump(exclude_none=True)
        content["layers"] = [layer._asdict() for layer in self.layers]
        fields = (f"  {json.dumps(name)}: {_lines(value)}" for name, value in content.items())
        return "{\n" + ",\n".join(fields) + "\n}\n"


def _checked(layer: WrittenLayer, widths: Sequence[int]) -> Layer:
    """`widths` are those of the inputs and of each earlier layer."""
    number, (transfer, weights, biases, sources) = len(widths), layer
    sources = [number - 1] if sources is None else sources
    if not sources or not all(0 <= source < number for source in sources):
        raise ValueError(f"layer {number} can be fed only by 0, the inputs, and by earlier layers")
    if not weights or len(weights) != len(biases):
        raise ValueError(
            f"layer {number} needs one row of weights and one bias for each neuron, "
            f"but has {plural(len(weights), 'row')} and {len(biases)}"
        )
    fed = sum(widths[source] for source in sources)
    for row in weights:
        if len(row) != fed:
            fault = (
                f"layer {number} is fed {plural(fed, 'signal')}, but a row has {plural(len(row), 'weight')}"
            )
            mend = "; to skip layers, list what feeds it after the biases, as in [0, 1]" if number > 1 else ""
            raise ValueError(fault + mend)
    return Layer(transfer, np.array(weights), np.array(biases), tuple(sources))


def _lines(value: Any) -> str:
    if not isinstance(value, list):
        return json.dumps(value)
    return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"


def _neurons(last: Layer) -> str:
    return f"the last layer has {plural(len(last.biases), 'neuron')}"


def build_model(content: Any) -> NeuralModel:
    """Raises `ValueError`, in one line."""
    try:
        return NeuralModel.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise ValueError(f"{where}{': ' * bool(where)}{fault['msg'].removeprefix('Value error, ')}") from None


def read_model(path: Path) -> NeuralModel:
    again = "write it again with `educe learn`"
    try:
        content = json.loads(read_text(path))
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise ValueError(f'it lacks "format": "{FORMAT}"')
        if content.get("version") != VERSION:
            raise Error(
                f"{path} has version {content.get('version')}, and this educe reads version {VERSION}",
                help=f"upgrade educe, or {again}",
                code="model-version",
            )
        return build_model(content)
    except (ValueError, RecursionError) as error:
        raise Error(
            f"{path} is not a model of a network: {error}", help=again, code="invalid-model"
        ) from None


def written_layers(layers: Sequence[Layer], digits: int) -> list[WrittenLayer]:
    def rounded(row: Array) -> list[float]:
        return [float(f"{weight:.{digits}g}") for weight in row.tolist()]

    return [
        WrittenLayer(layer.transfer, [*map(rounded, layer.weights)], rounded(layer.biases), [*layer.sources])
        for layer in layers
    ]
