"""`reasoner NAME: neural(…)` and `reasoner NAME: neural from "model.json"`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from educe.explain.tree import Justification
from educe.messages import reasoners as shared
from educe.reasoners.features import Feature, feature_matrix
from educe.reasoners.neural.explanation import explain
from educe.reasoners.neural.model import WrittenLayer, build_model, read_model
from educe.reasoners.protocol import Input, Plugin, Values, without_noise


class Neural(Plugin):
    class Settings(BaseModel):
        inputs: list[str] = []
        outputs: list[str] = []
        layers: list[WrittenLayer] = []
        classes: list[str | bool | int] = []

    takes_file = True

    def __init__(self, settings: Settings, file: Path | None = None) -> None:
        if file and settings.model_fields_set:
            raise ValueError("a network comes from its settings or from a file, not from both")
        if file:
            self.model = read_model(file)
            self.inputs = {
                f.name: Input(f.type, str(shared.WHAT_IS(name=f.name)), optional=f.blanks)
                for f in self.model.inputs
            }
        elif settings.inputs and settings.outputs and settings.layers:
            inputs = [Feature(name) for name in settings.inputs]
            outputs = [_output(name, settings.classes) for name in settings.outputs]
            self.model = build_model({"inputs": inputs, "outputs": outputs, "layers": settings.layers})
            self.inputs = settings.inputs
        else:
            raise ValueError('a network needs `inputs`, `outputs` and `layers`, or `from "model.json"`')
        self.outputs = {output.name: output.type for output in self.model.outputs}

    def infer(self, values: Values) -> Values:
        return self.infer_many([values])[0]

    def infer_many(self, cases: Sequence[Values]) -> Sequence[Values]:
        results = self.model.predict(feature_matrix(self.model.inputs, cases)).tolist()
        return [self._conclude(row) if all(map(math.isfinite, row)) else {} for row in results]

    def _conclude(self, row: list[float]) -> Values:
        target = self.model.outputs[0]
        if not self.model.classifies:
            return dict(zip(self.outputs, map(without_noise, row), strict=True))
        return {target.name: target.concluded(row)}

    def explain(self, values: Values, output: str) -> Iterable[Justification]:
        return explain(
            self.model, feature_matrix(self.model.inputs, [values])[0], list(self.outputs).index(output)
        )


def _output(name: str, classes: list[Any]) -> Feature:
    if not classes:
        return Feature(name)
    if list(map(repr, classes)) == ["False", "True"]:
        return Feature(name, "yesno")
    words = [("yes" if each else "no") if isinstance(each, bool) else each for each in classes]
    if len(set(words)) < len(words):
        raise ValueError("a class is listed twice")
    return Feature(name, "word", tuple(words))
