"""The justification tree. Rules and every reasoner explain themselves with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from educe.errors import printable
from educe.explain.numbers import Figure, tell_apart
from educe.messages import Message, Wording, Words
from educe.messages import reasons as m

MOST_LISTED = 12
_MARKS = {"holds": "✓ ", "fails": "✗ ", "unknown": "? "}
_FIELDS = ("claim", "kind", "note", "state", "cf", "place", "because")


@dataclass(slots=True, init=False, repr=False, eq=False)
class Justification:
    """A claim, a note on its grounds, and the nodes that support it.

    The claim and the note are kept as messages, or as a plug-in's plain text. `claim` and `note` give them in English.
    """

    claim_words: Words
    """What is said, such as `fault is battery` or `rule flat_battery (car.kb:12)`."""
    note_words: Words = ""
    """On what grounds, in a few words."""
    supports: list[Justification] = field(default_factory=list)
    kind: str = "step"
    """For programs: `conclusion`, `answer`, `fact`, `rule`, `test`, `step`, `folded` and the like."""
    state: str | None = None
    """`holds`, `fails` or `unknown`, if the claim is a condition."""
    cf: float | None = None
    place: str | None = None
    because: str | None = None
    """The author's own reason."""
    repeated: bool = False
    """Its supports are left out, since an earlier node of the tree has them."""
    connective: Literal["and", "or"] | None = None
    """The outermost operator of a condition, by which a reader knows whether to bracket it."""
    branch: Justification | None = None
    """For an `or` or an `in […]` that holds: the alternative that makes it hold."""

    def __init__(
        self,
        claim: Words,
        note: Words = "",
        supports: list[Justification] | None = None,
        kind: str = "step",
        state: str | None = None,
        cf: float | None = None,
        place: str | None = None,
        because: str | None = None,
    ) -> None:
        self.claim_words = claim
        self.note_words = note
        self.supports = [] if supports is None else supports
        self.kind = kind
        self.state = state
        self.cf = cf
        self.place = place
        self.because = because
        self.repeated = False
        self.connective = self.branch = None

    @property
    def claim(self) -> str:
        return str(self.claim_words)

    @claim.setter
    def claim(self, words: Words) -> None:
        self.claim_words = words

    @property
    def note(self) -> str:
        return str(self.full_note)

    @note.setter
    def note(self, words: Words) -> None:
        self.note_words = words

    @property
    def full_note(self) -> Words:
        """The note as it is shown, which for a repeated node points to the first."""
        if not self.repeated:
            return self.note_words
        return m.NOTE_AS_ABOVE(note=self.note_words) if self.note_words else m.AS_ABOVE()

    @property
    def mark(self) -> str:
        """What stands before the claim of a condition, to show its state."""
        return _MARKS.get(self.state or "", "")

    @property
    def roots(self) -> list[Justification]:
        """The top lines: this node, or its supports if it only groups them."""
        return [self] if self.claim_words else self.supports

    @property
    def text(self) -> str:
        note = self.note
        return f"{self.claim}: {note}" if note else self.claim

    def lines(self) -> Iterator[tuple[str, Justification, bool]]:
        """The branch drawing before each line, its node, and whether the line is the node's `because`."""
        stack = [(node, "", "") for node in reversed(self.roots)]
        while stack:
            node, first, later = stack.pop()
            yield first, node, False
            if node.because:
                yield later + ("│  " if node.supports else "   "), node, True
            for number, support in enumerate(reversed(node.supports)):
                fork = "│  " if support.kind == "line" else "├─ " if number else "└─ "
                stack.append((support, later + fork, later + ("│  " if number else "   ")))

    def line(self, because: bool) -> str:
        return printable(" ".join((f"“{self.because}”" if because else self.mark + self.text).split("\n")))

    def __str__(self) -> str:
        return "\n".join(branch + node.line(because) for branch, node, because in self.lines())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from educe.explain import html

        return html.fragment(html.tree(self))

    def __contains__(self, text: str) -> bool:
        return text in str(self)

    def to_dict(self) -> dict[str, Any]:
        top: list[dict[str, Any]] = []
        stack = [(self, top)]
        while stack:
            node, siblings = stack.pop()
            fields = {name: value for name in _FIELDS if (value := getattr(node, name)) not in (None, "")}
            for prefix, words in (("", node.claim_words), ("note_", node.full_note)):
                if isinstance(words, Message):
                    fields |= {prefix + name: part for name, part in words.to_dict().items()}
            supports: list[dict[str, Any]] = []
            siblings.append(fields | {"supports": supports})
            stack += ((support, supports) for support in reversed(node.supports))
        return top[0]


def forest(trees: list[Justification]) -> Justification:
    """Several trees as one, which has no line of its own."""
    return trees[0] if len(trees) == 1 else Justification("", supports=trees, kind="group")


def state_of(strength: float) -> str:
    return "holds" if strength > 0 else "fails" if strength < 0 else "unknown"


def shortened(nodes: list[Justification], total: int, more: Wording) -> list[Justification]:
    """The first nodes of `total`, and a line in the words of `more` that counts the rest."""
    if total <= len(nodes):
        return nodes
    return [*nodes, Justification(more(count=total - len(nodes)), kind="folded")]


def tell_numbers_apart(root: Justification, also: Iterable[Figure] = ()) -> Justification:
    """Give more digits to numbers of the tree that look the same as another of its numbers, or as one of `also`."""
    figures = list(also)
    parts: list[object] = [root]
    for part in parts:
        if type(part) is str:  # most parts; this walk is a part of every `how`
            continue
        if type(part) is Message:
            parts += part.arguments.values()
        elif isinstance(part, Justification):
            parts += (part.claim_words, part.note_words, *part.supports)
        elif isinstance(part, Figure):
            figures.append(part)
        elif isinstance(part, tuple):
            parts += part
    tell_apart(figures)
    return root
