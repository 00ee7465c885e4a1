"""Runs Graphviz, which lays a graph out."""

from __future__ import annotations

import shutil
import subprocess
import sys
from importlib.util import find_spec

from educe.errors import Error, LimitError
from educe.pictures.output import INSTALL

MOST_LAID_OUT = 3000
"""Nodes and edges together. The time of a layout grows much faster than their number."""
LAYOUT_SECONDS = 60
_SMALLER = "name a part of it, or write DOT (-o FILE.dot) and lay that out with `sfdp`"

# The wheel of pygraphviz carries Graphviz. It runs in a process of its own, so that it can be stopped.
_BUNDLED_DOT = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))
"""


def lay_out(dot: bytes, format: str, nodes: int, edges: int) -> bytes:
    if nodes + edges > MOST_LAID_OUT:
        size = f"{nodes:,} nodes and {edges:,} edges"
        raise LimitError(
            f"a graph of {size} is over the limit of {MOST_LAID_OUT:,} in all",
            help=_SMALLER,
            code="graph-too-large",
        )
    command = _command(format)
    try:
        done = subprocess.run(command, input=dot, capture_output=True, timeout=LAYOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise LimitError(
            f"Graphviz found no layout in {LAYOUT_SECONDS} seconds", help=_SMALLER, code="graph-too-large"
        ) from None
    except OSError as error:
        raise Error(f"cannot run {command[0]}: {error.strerror}", code="graphviz-failed") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Error(
            f"Graphviz failed: {said or f'exit status {done.returncode}'}",
            help=_SMALLER,
            code="graphviz-failed",
        )
    return done.stdout


def _command(format: str) -> list[str]:
    if program := shutil.which("dot"):
        return [program, f"-T{format}"]
    if find_spec("pygraphviz"):
        return [sys.executable, "-P", "-c", _BUNDLED_DOT, format]
    raise Error(
        f"{format.upper()} needs Graphviz", help=f"{INSTALL}; or write .dot or .mmd", code="missing-extra"
    )
