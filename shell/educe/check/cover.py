"""Finds the parts of a box that none of many other boxes covers, by subtracting them one at a time.

Whether boxes cover another is coNP-hard to tell, so the search has a budget. The rows of real tables line up, and
then it takes about one step for each row.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice

from educe.check import regions as r
from educe.check.formulas import Box, overlaps
from educe.check.index import BoxIndex, bits, bits_from_the_top
from educe.check.regions import Regions

_MOST_WEIGHED = 3
"""Of the boxes that overlap a piece, so many from each end of the list are weighed for the next subtraction."""


class OutOfSteps(Exception):
    """The budget ran out before the search was over."""


class Cover:
    def __init__(self, boxes: Sequence[Box], universe: Callable[[int], Regions], steps: int) -> None:
        """`universe` gives the regions of a subject that count, and `steps` is the budget of all searches together."""
        self.boxes = boxes
        self.index = BoxIndex(boxes)
        self.universe = universe
        self.steps = steps

    def uncovered(self, box: Box, among: int, steps: int) -> Iterator[Box]:
        """Disjoint pieces of the box that overlap none of the boxes in the mask `among`."""
        open_ = [(box, among)]
        while open_:
            if min(steps, self.steps) <= 0:
                raise OutOfSteps
            steps, self.steps = steps - 1, self.steps - 1
            piece, among = open_.pop()
            among &= self.index.overlapping(piece)
            if (position := self._best(piece, among)) is None:
                yield piece
            else:
                among ^= 1 << position
                open_ += ((rest, among) for rest in reversed(self._without(piece, self.boxes[position])))

    def touching(self, box: Box, positions: Iterator[int]) -> Iterator[int]:
        return (position for position in positions if overlaps(box, self.boxes[position]))

    def _best(self, piece: Box, among: int) -> int | None:
        """The overlapping box that leaves the fewest pieces. Rows of thresholds each hold all before, so later wins."""
        best, fewest = None, 0
        for end in (bits_from_the_top, bits) if among & (among - 1) else (bits,):
            for position in islice(self.touching(piece, end(among)), _MOST_WEIGHED):
                left = self.pieces_left(piece, self.boxes[position])
                if not left:
                    return position
                if best is None or left < fewest:
                    best, fewest = position, left
        return best

    def _regions(self, box: Box, subject: int) -> Regions:
        return box.get(subject) or self.universe(subject)

    def pieces_left(self, box: Box, other: Box) -> int:
        return sum(not r.is_subset(self._regions(box, subject), other[subject]) for subject in other)

    def _without(self, box: Box, other: Box) -> list[Box]:
        pieces, rest = [], dict(box)
        for subject, theirs in other.items():
            own = self._regions(rest, subject)
            if outside := r.difference(own, theirs):
                pieces.append(rest | {subject: outside})
            rest[subject] = r.intersection(own, theirs)
            if not rest[subject]:
                break
        return pieces

    def widened(self, piece: Box, kept: Box, ranges: Container[int]) -> Box:
        """An uncovered piece, grown on each subject as far as it stays uncovered. `kept` bounds it.

        On the subjects in `ranges` it stays one run, so that separate gaps are not told as one.
        """
        for subject in reversed(list(piece)):
            rest = {other: regions for other, regions in piece.items() if other != subject}
            beside = (self.boxes[at] for at in self.touching(rest, bits(self.index.overlapping(rest))))
            whole = self._regions(kept, subject)
            free = r.difference(whole, r.union({box.get(subject, whole) for box in beside}))
            if subject in ranges:
                free = r.union(run for run in r.runs(free) if r.intersection(run, piece[subject]))
            piece = rest if free == self.universe(subject) else piece | {subject: free}
        return piece
