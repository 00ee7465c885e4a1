"""What the report says of a table: its approximations, its core and its reducts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from educe.learn.dataset import Dataset
from educe.learn.evaluation import tabulated
from educe.learn.rough import reducts
from educe.learn.rough.objects import THOROUGH, Objects
from educe.reasoners.features import written

_LISTED = 30
"""Up to this many equivalence classes are listed, each with its own reducts."""


def analyse(data: Dataset, objects: Objects) -> dict[str, Any]:
    def names(columns: Iterable[int]) -> list[str]:
        return [data.inputs[column].name for column in columns]

    def reducts_of(indexes: Iterable[int]) -> list[list[str]] | None:
        found = reducts.all_reducts(reducts.differences(objects.codes, objects.labels, indexes))
        return None if found is None else [*map(names, found)]

    def described(index: int) -> dict[str, Any]:
        tests = objects.conditions(index, range(len(data.inputs)))
        counts = zip(data.target.classes, objects.counts[index].tolist(), strict=True)
        return {
            "values": [test.spell(data.inputs[test.column]) for test in tests],
            "decisions": {written(decision): count for decision, count in counts if count},
            "reducts": reducts_of([index]),
        }

    sizes, present = objects.counts.sum(axis=1), objects.counts > 0
    certain = present.sum(axis=1) == 1
    every = reducts_of(range(len(objects))) if len(objects) <= THOROUGH else None
    return {
        "equivalence_classes": len(objects),
        "dependency": float(sizes[certain].sum() / sizes.sum()),
        "approximations": [
            {
                "decision": name,
                "rows": int(objects.counts[:, decision].sum()),
                "lower": int(sizes[present[:, decision] & certain].sum()),
                "upper": int(sizes[present[:, decision]].sum()),
            }
            for decision, name in enumerate(data.target.classes)
        ],
        "core": names(objects.core),
        "reducts": every or [names(objects.reduct)],
        "all_reducts": every is not None,
        "objects": [*map(described, range(len(objects)))] if len(objects) <= _LISTED else [],
    }


def summary(analysis: dict[str, Any], target: str) -> list[str]:
    rows = [
        [written(each["decision"]), str(each["rows"]), str(each["lower"]), str(each["upper"])]
        for each in analysis["approximations"][:_LISTED]
    ]
    lines = [
        f"Equivalence classes: {analysis['equivalence_classes']:,}. "
        f"Their decision is certain for {analysis['dependency']:.1%} of the rows.",
        *tabulated([[target, "rows", "lower approximation", "upper approximation"], *rows]),
        f"Core: {_sets([analysis['core']])}.",
        f"{'Reducts' if analysis['all_reducts'] else 'One reduct'}: {_sets(analysis['reducts'])}.",
    ]
    listed = [
        [
            ", ".join(each["values"]),
            ", ".join(f"{decision} × {count}" for decision, count in each["decisions"].items()),
            _sets(each["reducts"]) if each["reducts"] else "too many to list",
        ]
        for each in analysis["objects"]
    ]
    return (
        lines + tabulated([["equivalence class", target, "object reducts"], *listed], 3) if listed else lines
    )


def _sets(sets: Sequence[Sequence[str]]) -> str:
    more = f" and {len(sets) - 5} more" if len(sets) > 5 else ""
    return ", ".join(f"{{{', '.join(names)}}}" for names in sets[:5]) + more
