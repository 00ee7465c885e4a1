"""A chart with its views: text, a Matplotlib figure, a file, or plain numbers."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from educe.errors import Error
from educe.pictures.charts import Chart, LineChart
from educe.pictures.output import INSTALL, format_of, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = {".svg": "svg", ".png": "png", ".pdf": "pdf", ".txt": "text"}


def _figures() -> Any:
    try:
        import_module("matplotlib")
    except ImportError:
        raise Error(
            "drawing to a file needs Matplotlib",
            help=f"{INSTALL}; or draw in the terminal",
            code="missing-extra",
        ) from None
    return import_module("educe.pictures.figures")


class Plot:
    def __init__(self, kind: str, chart: Chart) -> None:
        self.kind = kind
        self.chart = chart

    def text(self, width: int = 80) -> str:
        """For a terminal. It needs no extra."""
        from educe.pictures.text_charts import draw_as_text

        return draw_as_text(self.chart, width)

    def figure(self) -> Figure:
        """A new Matplotlib figure, to change or to save."""
        figure: Figure = _figures().draw(self.chart)
        return figure

    def svg(self) -> str:
        return self.render("svg").decode()

    def render(self, format: str) -> bytes:
        """`svg`, `png`, `pdf` or `text`."""
        if format not in FORMATS.values():
            raise Error(
                f"a plot cannot be written as {format}",
                help="write svg, png, pdf or text",
                code="unknown-picture-format",
            )
        return f"{self.text()}\n".encode() if format == "text" else _figures().render(self.chart, format)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """The format follows the end of the file's name, unless it is given."""
        write_bytes(Path(path), self.render(format or format_of(Path(path), FORMATS)))

    def to_dict(self) -> dict[str, Any]:
        found = {"kind": self.kind, **self.chart._asdict()}
        if isinstance(self.chart, LineChart):
            found["curves"] = [curve._asdict() for curve in self.chart.curves]
            found["marks"] = [mark._asdict() for mark in self.chart.marks]
        return found

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str | None:
        try:
            return self.svg()
        except Error:  # the notebook shows the text
            return None
