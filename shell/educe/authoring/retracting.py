"""`retract`: takes a rule out of a knowledge base, or an answer or facts out of a session."""

from __future__ import annotations

from educe.engine.probe import instantiate
from educe.errors import Error
from educe.ir import program as p
from educe.session.consultation import Consultation
from educe.session.rulebase import Rulebase
from educe.syntax import nodes as s
from educe.types.values import UNKNOWN, fold


def _compact(text: str) -> str:
    return fold(" ".join(text.rstrip(". ").split()))


def _spellings(statement: s.Statement) -> list[str]:
    name = statement.name if isinstance(statement, s.Rule | s.ActionRule | s.Move | s.Test) else None
    return [statement.span.place, statement.span.text, *([name, f"rule {name}"] if name else [])]


def without(rulebase: Rulebase, text: str) -> Rulebase | None:
    """The knowledge base without the rule of this name or place, or the statement of this text."""
    wanted, statements = _compact(text), rulebase.program.statements
    kept = [statement for statement in statements if wanted not in map(_compact, _spellings(statement))]
    if len(kept) == len(statements):
        return None
    try:
        return rulebase.revised(kept)
    except Error as error:
        raise Error(
            f"the rest of the knowledge base needs it: {error.message}", error.span, code="still-needed"
        ) from None


def retract(session: Consultation, text: str) -> bool:
    """Remove an answer by its name, or the stated facts that match a pattern."""
    rulebase, text = session.rulebase, text.rstrip(". ")
    if rulebase.names_attribute(text):
        attribute, key = rulebase.goal(text, False)
        if (attribute, key) in session.asked:
            return session.retract(text)
        row = attribute.row(key, UNKNOWN)
    else:
        atom = rulebase.query_of(text).condition
        if type(atom) is not p.Atom:
            return False
        attribute, row = atom.attribute, tuple(instantiate(part, {}) for part in atom.parts)
    known = {position: value for position, value in enumerate(row) if value is not UNKNOWN}
    return not attribute.asked and session.remove_rows(attribute, tuple(known), tuple(known.values()))
