"""Charts drawn by Matplotlib. Pyplot is not used, so no window opens and no global figure is left behind."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from educe.errors import printable
from educe.explain.numbers import number
from educe.pictures.charts import BarChart, Chart, LineChart, Surface

_SETTINGS: Any = {
    "text.parse_math": False,  # a `$` in a name is money
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",  # text stays text, in the viewer's fonts, whatever its script
    "svg.hashsalt": "educe",
}
_DASHES = ("--", ":", "-.")
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw(chart: Chart) -> Figure:
    with rc_context(_SETTINGS):
        figure = Figure(figsize=(8, 4), layout="constrained")
        if isinstance(chart, LineChart):
            _lines(figure, chart)
        elif isinstance(chart, BarChart):
            _bars(figure, chart)
        else:
            _surface(figure, chart)
        figure.suptitle(_text(chart.title, 80))
    return figure


def render(chart: Chart, format: str) -> bytes:
    content = io.BytesIO()
    with rc_context(_SETTINGS), warnings.catch_warnings():
        if format == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw(chart).savefig(content, format=format, dpi=150, metadata=_UNDATED.get(format))
    return content.getvalue()


def _text(text: str, width: int = 60) -> str:
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="…")


def _numbers(values: list[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _legend(axes: Axes, handles: list[Any], labels: list[str]) -> None:
    """The labels are passed, since Matplotlib would leave out one that starts with `_`."""
    axes.legend(
        handles,
        [_text(label, 28) for label in labels],
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        ncols=1 + len(labels) // 16,
    )


def _lines(figure: Figure, chart: LineChart) -> None:
    axes = figure.add_subplot(xlabel=_text(chart.x_label), ylabel=_text(chart.y_label))
    families = list(dict.fromkeys(curve.family or curve.label for curve in chart.curves))
    hedged = dict.fromkeys(families, 0)
    handles: list[Any] = []
    for curve in chart.curves:
        family, ys = curve.family or curve.label, _numbers(curve.ys)
        colour, dashes = f"C{families.index(family) % 10}", "-"
        if curve.style == "area":
            handles.append(axes.fill_between(curve.xs, ys, facecolor="#57606a55", edgecolor="#24292f"))
            continue
        if curve.style == "stem":
            axes.vlines(curve.xs, 0, ys, color=colour)
        if curve.style == "hedged":
            dashes = _DASHES[hedged[family] % len(_DASHES)]
            hedged[family] += 1
        handles += axes.plot(curve.xs, ys, color=colour, linestyle=dashes, marker="o" * (len(ys) == 1))
    handles += [axes.axvline(mark.x, color="black", linewidth=1.2, linestyle="--") for mark in chart.marks]
    if chart.x_range:
        axes.update_datalim([(x, 0) for x in chart.x_range])
    axes.margins(x=0.01)
    axes.grid(alpha=0.25)
    if chart.y_range:
        bottom, top = chart.y_range
        axes.set_ylim(bottom - 0.02 * (top - bottom), top + 0.04 * (top - bottom))
    if len(handles) > 1:
        _legend(
            axes, handles, [*(curve.label for curve in chart.curves), *(mark.label for mark in chart.marks)]
        )


def _bars(figure: Figure, chart: BarChart) -> None:
    values, count = chart.values, len(chart.measures)
    figure.set_figheight(min(1.4 + 0.32 * len(values) * count, 40))
    axes = figure.add_subplot(xlabel=_text(", ".join(chart.measures)))
    handles = []
    for place, table in enumerate(chart.measures.values()):
        shares = [table.get(value, 0) for value in values]
        rows = [row + (place - (count - 1) / 2) * 0.8 / count for row in range(len(values))]
        handles.append(axes.barh(rows, shares, height=0.75 / count))
        axes.bar_label(handles[-1], list(map(number, shares)), padding=3)
    against = any(share < 0 for table in chart.measures.values() for share in table.values())
    axes.set_xlim(-1.15 if against else 0, 1.1)
    axes.set_yticks(range(len(values)), [_text(value, 36) for value in values])
    axes.invert_yaxis()
    if count > 1:
        _legend(axes, handles, list(chart.measures))


def _surface(figure: Figure, chart: Surface) -> None:
    """In perspective for its shape, and from above for reading values off."""
    import numpy as np

    figure.set_size_inches(11, 4.6)
    xs, ys = np.meshgrid(chart.xs, chart.ys)
    zs = np.array([_numbers(row) for row in chart.zs])
    labels = {"xlabel": _text(chart.x_label, 40), "ylabel": _text(chart.y_label, 40)}
    solid: Any = figure.add_subplot(1, 2, 1, projection="3d", zlabel=_text(chart.z_label, 40), **labels)
    solid.plot_surface(xs, ys, zs, cmap="viridis", linewidth=0, vmin=np.nanmin(zs), vmax=np.nanmax(zs))
    solid.zaxis.labelpad = 12  # clear of the numbers
    solid.view_init(elev=28, azim=-130)
    solid.set_box_aspect(None, zoom=0.9)
    flat = figure.add_subplot(1, 2, 2, **labels)
    figure.colorbar(flat.pcolormesh(xs, ys, zs, rasterized=True), label=_text(chart.z_label, 40))
