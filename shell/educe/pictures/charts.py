"""The numbers of a plot. Matplotlib and the terminal both draw from these."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias


class Series(NamedTuple):
    label: str
    xs: list[float]
    ys: list[float | None]
    """None where the value is unknown, which leaves a gap."""
    style: str = "line"
    """`line`, `hedged` (dashed), `area` (filled) or `stem` (one point, on a stalk)."""
    family: str = ""
    """Curves of one family share a colour."""


class Mark(NamedTuple):
    """An upright line."""

    x: float
    label: str


class LineChart(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: list[Series]
    marks: list[Mark]
    y_range: tuple[float, float] | None = None
    x_range: tuple[float, float] | None = None


class BarChart(NamedTuple):
    title: str
    measures: dict[str, dict[str, float]]
    """For each measure, a number from -1 to 1 for each value."""

    @property
    def values(self) -> list[str]:
        return list(dict.fromkeys(value for table in self.measures.values() for value in table))


class Surface(NamedTuple):
    title: str
    x_label: str
    y_label: str
    z_label: str
    xs: list[float]
    ys: list[float]
    zs: list[list[float | None]]
    """A row for each y."""


Chart: TypeAlias = LineChart | BarChart | Surface


def spread(low: float, high: float, count: int) -> list[float]:
    """Evenly spaced, with both ends exact."""
    return [*(low + (high - low) * step / (count - 1) for step in range(count - 1)), high]


def short_number(value: float) -> str:
    """A number short enough for an axis."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"
