"""The words that reasoners share, and those that educe adds to a plug-in's own."""

from collections.abc import Sequence

from educe.messages.message import COMMAS, Message, Separator, Wording, Words

WHAT_IS = Wording("reasoner.what-is", "What is {name}?")
WHETHER = Wording("reasoner.whether", "{name}?")

NEEDS = Wording("reasoner.needs", "{name} needs {inputs}")
LEAST_CF = Wording("reasoner.least-cf", "the cf of the least certain input")
FUNCTION_OF = Wording("reasoner.function-of", "by reasoner {name} ({place})")

# Notation, which a translation seldom changes

PLUS = Separator("reasoner.plus", " + ")
TIMES = Wording("reasoner.times", "{left} × {right}")
EQUALS = Wording("reasoner.equals", "{formula} = {value}")
LABELLED = Wording("reasoner.labelled", "{label} {number}")
NUMBER = Wording("reasoner.number", "{number}")


def abridged(items: Sequence[Words], most: int, separator: Separator = COMMAS) -> Message:
    """A list that ends in "…" where it is too long."""
    return separator([*items[:most], "…"] if len(items) > most else items)
