"""Charts in characters. Each curve has a strip of its own, so that none needs colour to be told apart."""

from __future__ import annotations

import math
from bisect import bisect_left

from rich.cells import cell_len, set_cell_size

from educe.errors import printable
from educe.explain.numbers import number
from educe.pictures.charts import BarChart, Chart, LineChart, Series, Surface, short_number, spread

_RISING = " ▁▂▃▄▅▆▇█"
_WIDENING = " ▏▎▍▌▋▊▉█"
_SHADES = "·░▒▓█"
_SURFACE_ROWS = 15


def draw_as_text(chart: Chart, width: int) -> str:
    width = max(width, 40)
    if isinstance(chart, LineChart):
        lines = _lines(chart, width)
    else:
        lines = _bars(chart, width) if isinstance(chart, BarChart) else _surface(chart, width)
    return "\n".join(_plain(line).rstrip() for line in [chart.title, *lines])


def _plain(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def _margin(labels: list[str], width: int) -> int:
    return min(max(cell_len(_plain(label)) for label in labels), width // 3)


def _fitted(label: str, margin: int) -> str:
    label = _plain(label)
    return (
        set_cell_size(label, margin) if cell_len(label) <= margin else set_cell_size(label, margin - 1) + "…"
    )


def _axis(low: float, high: float, label: str, margin: int, columns: int) -> list[str]:
    ruler, numbers = ["─"] * columns, ""
    for x in _ticks(low, high, columns // 10):
        column, text = _column(x, low, high, columns), f"{x + 0.0:,.10g}"
        ruler[column] = "┬"
        numbers = f"{numbers:<{max(0, min(column - len(text) // 2, columns - len(text)))}}{text} "
    indent = " " * margin
    return [f"{indent} └{''.join(ruler)}", f"{indent}  {numbers}", f"{indent}  {label:^{columns}}"]


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers: the multiples of 1, 2 or 5 times a power of ten."""
    if not high > low:
        return [low]
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= most)
    return [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _column(x: float, low: float, high: float, columns: int) -> int:
    return min(columns - 1, max(0, round((x - low) / (high - low or 1) * (columns - 1))))


def _heights(curve: Series, low: float, high: float, columns: int) -> list[float | None]:
    """The curve at the middle of each column."""
    heights: list[float | None] = []
    if curve.style == "stem":
        column = _column(curve.xs[0], low, high, columns)
        return [curve.ys[0] if i == column else 0 for i in range(columns)]
    for x in spread(low, high, columns):
        right = min(bisect_left(curve.xs, x), len(curve.xs) - 1)
        left = max(right - 1, 0)
        before, after = curve.ys[left], curve.ys[right]
        part = (x - curve.xs[left]) / (curve.xs[right] - curve.xs[left] or 1)
        if before is None or after is None:
            heights.append(before if part < 0.5 else after)
        else:
            heights.append(before + (after - before) * min(1, max(0, part)))
    return heights


def _lines(chart: LineChart, width: int) -> list[str]:
    known = [y for curve in chart.curves for y in curve.ys if y is not None]
    bottom, top = chart.y_range or (min([0, *known]), max([0, *known]) if any(known) else 1)
    low, high = chart.x_range or (min(c.xs[0] for c in chart.curves), max(c.xs[-1] for c in chart.curves))
    scale = (
        ["", ""] if (bottom, top) == (0, 1) == chart.y_range else [short_number(top), short_number(bottom)]
    )
    margin = _margin([*scale, *(curve.label for curve in chart.curves)], width)
    columns = width - margin - 2
    marked = {_column(mark.x, low, high, columns) for mark in chart.marks}
    lines = []
    for curve in chart.curves:
        rows = 8 if any(scale) else 4 if curve.style == "area" else 2
        labels = [scale[0], *[""] * (rows - 2), scale[1]]
        labels[rows // 2] = curve.label
        heights = _heights(curve, low, high, columns)
        shares = [None if y is None else (y - bottom) / (top - bottom or 1) for y in heights]
        for row, label in zip(reversed(range(rows)), labels, strict=True):
            lines.append(f"{_fitted(label, margin)} {'│' if row else '┤'}{_strip(shares, row, rows, marked)}")
    ruler, numbers, caption = _axis(low, high, chart.x_label, margin, columns)
    pointers = [_pointer(m.label, margin + 2 + _column(m.x, low, high, columns), width) for m in chart.marks]
    return [*lines, ruler, numbers, *pointers, caption]


def _strip(shares: list[float | None], row: int, rows: int, marked: set[int]) -> str:
    """One row of a curve, counted from the bottom. A character shows eight heights."""
    characters = []
    for column, share in enumerate(shares):
        character = " " if row else "?"
        if share is not None:
            character = _RISING[min(8, max(0, round(share * rows * 8) - 8 * row))]
        characters.append("┊" if character == " " and column in marked else character)
    return "".join(characters)


def _pointer(label: str, column: int, width: int) -> str:
    """The label stands on the right of its arrow, unless it only fits on the left."""
    label = _plain(label)
    if column + cell_len(label) + 2 > width and cell_len(label) < column:
        return f"{' ' * (column - cell_len(label) - 1)}{label} ▲"
    return f"{' ' * column}▲ {label}"


def _bars(chart: BarChart, width: int) -> list[str]:
    several = len(chart.measures) > 1
    margin = _margin(chart.values, width)
    inner = _margin(list(chart.measures), width) if several else 0
    columns = max(10, min(50, width - margin - inner - 14))
    lines = []
    for value in chart.values:
        for place, (measure, table) in enumerate(chart.measures.items()):
            share = table.get(value, 0)
            whole, rest = divmod(round(abs(share) * columns * 8), 8)
            bar = "░" * whole if share < 0 else "█" * whole + _WIDENING[rest].strip()
            label = _fitted("" if place else value, margin) + f" {_fitted(measure, inner or 1)}" * several
            lines.append(f"{label} │{bar:<{columns}}│ {number(share)}")
    return lines


def _surface(chart: Surface, width: int) -> list[str]:
    known = [z for row in chart.zs for z in row if z is not None]
    least, most = min(known), max(known)
    shown = sorted({round(y) for y in spread(0, len(chart.ys) - 1, _SURFACE_ROWS)}, reverse=True)
    labelled = {row: short_number(chart.ys[row]) for row in (shown[0], shown[len(shown) // 2], shown[-1])}
    margin = _margin(list(labelled.values()), width)
    columns = min(width - margin - 2, 72)

    def shade(z: float | None) -> str:
        if z is None:
            return "?"
        return _SHADES[min(len(_SHADES) - 1, int((z - least) / (most - least or 1) * len(_SHADES)))]

    lines = [chart.y_label]
    for row in shown:
        characters = (shade(chart.zs[row][round(x)]) for x in spread(0, len(chart.xs) - 1, columns))
        lines.append(
            f"{labelled.get(row, ''):>{margin}} {'┤' if row in labelled else '│'}{''.join(characters)}"
        )
    limits = spread(least, most, len(_SHADES) + 1)
    key = " ".join(
        f"{short_number(limit)} {mark * 2}" for limit, mark in zip(limits, [*_SHADES, ""], strict=True)
    )
    key = key if most > least else f"{short_number(least)} everywhere"
    return [
        *lines,
        *_axis(chart.xs[0], chart.xs[-1], chart.x_label, margin, columns),
        f"{chart.z_label}: {key}",
    ]
