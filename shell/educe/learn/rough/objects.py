"""A table as rough sets see it. An *object* is one equivalence class of rows."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from educe.learn.dataset import Dataset
from educe.learn.discretization import categories, codes_of
from educe.learn.rough import reducts
from educe.learn.rules import ColumnTest

THOROUGH = 2000
"""Up to this many objects, all reducts are sought, and every object proposes a rule."""


class Objects:
    """An object's label is the decisions that occur in it, with the commonest.

    Reducts keep the labels apart, so they keep both approximations of every decision, and the best guess
    between them.
    """

    def __init__(self, data: Dataset) -> None:
        columns = range(len(data.inputs))
        known = [categories(data, column) for column in columns]
        self.tests = [[*tests, ColumnTest(column, (), blank=True)] for column, tests in enumerate(known)]
        """For each column, the test that each code stands for."""
        codes = np.array([codes_of(tests, data.entries) for tests in known]).T
        groups = reducts.partition(codes, columns)
        self.codes = np.empty((groups.max() + 1, len(columns)), codes.dtype, order="F")
        self.codes[groups] = codes
        self.counts = np.zeros((len(self), len(data.target.classes)), np.int64)
        """The rows of each decision in each object."""
        np.add.at(self.counts, (groups, data.labels), 1)
        marks = np.column_stack([self.counts > 0, self.counts.argmax(axis=1)])
        self.labels = reducts.partition(marks, range(marks.shape[1]))
        self.core = reducts.core_of(self.codes, self.labels)
        self.reduct = reducts.one_reduct(self.codes, self.labels, self.core)

    def __len__(self) -> int:
        return len(self.codes)

    def conditions(self, index: int, columns: Iterable[int]) -> list[ColumnTest]:
        codes = self.codes[index].tolist()
        return [self.tests[column][codes[column]] for column in columns]
