"""The example programs that CLIPS ships, read from the folder `clips` under EDUCE_DATA."""

import math
import os
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import Row, Skip
from tests.benchmarks.racing import race
from tests.benchmarks.translator import Translator


def read(name):
    path = Path(os.environ.get("EDUCE_DATA", ""), "clips", name)
    if not path.is_file():
        raise Skip(f"EDUCE_DATA has no clips/{name}")
    return path.read_text()


def manners(size, seed, scale):
    return race([read("manners/manners.clp")], read(f"manners/manners{size}.fct"))


def angle(start, end):
    """A point is 100 times its x, plus its y."""
    across, up = end // 100 - start // 100, end % 100 - start % 100
    if not across:
        return math.pi / 2 if up > 0 else -math.pi / 2
    if not up:
        return 0.0 if across > 0 else math.pi
    return math.atan(up / across) - (0 if across > 0 else math.pi)


def between(one, other):
    turn = abs(one - other)
    return abs(2 * math.pi - turn if turn > math.pi else turn)


def junction(base, p, q, r):
    """The geometry that Waltz does in functions of its own: the shaft of three edges, and the kind of junction."""
    to_p, to_q, to_r = angle(base, p), angle(base, q), angle(base, r)
    x, y, z = between(to_p, to_q), between(to_p, to_r), between(to_q, to_r)
    first, second = ((x + y, p, q, r) if x + y < x + z else (x + z, q, p, r)), (y + z, r, p, q)
    total, shaft, left, right = first if first[0] < second[0] else second
    return [
        left,
        shaft,
        right,
        "tee" if abs(total - math.pi) < 0.001 else "fork" if total > math.pi else "arrow",
    ]


def waltz(size, seed, scale):
    def make_junction(base, *ends):
        condition = f"[?left, ?shaft, ?right, ?kind] = junction({base}, {', '.join(ends)})"
        return [condition], [f"add r_junction(?left, ?shaft, ?right, {base}, ?kind)"]

    text = read("waltz/waltz.clp")
    translator = Translator(text, calls={"make-3-junction": make_junction})
    return race(
        [text],
        read(f"waltz/waltz{size}.fct"),
        translator=translator,
        functions={"junction": junction},
        rounds=5,
    )


def sudoku(puzzle, seed, scale):
    """The order among equal rules decides which techniques are noted, but not the solution."""
    parts = ("sudoku", "solve", "output-simple", f"puzzles/grid3x3-p{puzzle}")
    return race([read(f"sudoku/{part}.clp") for part in parts], compared=["possible"])


ROWS = [
    Row("Manners 128", "CLIPS", 25, partial(manners, 128)),
    Row("Waltz 12", "CLIPS", 1.5, partial(waltz, 12)),
    Row("Waltz 50", "CLIPS", 2, partial(waltz, 50)),
    *(Row(f"Sudoku {puzzle}", "CLIPS", 0.2, partial(sudoku, puzzle)) for puzzle in (1, 9, 17)),
]
