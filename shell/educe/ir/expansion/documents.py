"""A `document` stands for a text attribute, and one rule that concludes it by filling in its template."""

from __future__ import annotations

from collections.abc import Iterator

from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.program import Program
from educe.syntax import nodes as s

FILL = "#document"
"""The key of the function that fills in a template. No author can write it; `educe.documents` provides it."""
NAMING = "?′"
"""How the variables begin that take a member apart, so that a document can show it by its name."""


def expand_document(document: s.Document, vocabulary: Vocabulary) -> Iterator[s.Statement]:
    name, span = document.name, document.span
    text = s.Type(s.Name("text", "text", span), False, (), None, None, None, span)
    yield s.Declaration("attribute", name, text, None, None, span)
    filled = s.Call(s.Name(name.text, FILL, span), (), (), span)
    conclusion = s.Conclusion(s.Comparison((name, filled), ("=",), span), None, None, span)
    yield s.Rule(None, 0, (s.Branch(None, (conclusion,), span),), None, span)


def is_document(program: Program, attribute: Attribute) -> bool:
    order = attribute.rules[0].order if attribute.rules else -1
    return 0 <= order < len(program.statements) and type(program.statements[order]) is s.Document


def names_a_member(condition: p.Condition) -> bool:
    """Whether this is the condition of a loop that the author did not write."""
    first = next(iter(p.conjuncts(condition)), None)
    return type(first) is p.Unify and type(first.left) is p.Var and first.left.name.startswith(NAMING)


def documents(program: Program) -> dict[str, s.Document]:
    """By the key of the name."""
    return {each.name.key: each for each in program.statements if type(each) is s.Document}
