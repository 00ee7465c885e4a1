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
    spellings = [statement.span.place, statement.span.text]
    if isinstance(statement, s.Table):
        spellings += [statement.name, f"table {statement.name}"]
    elif isinstance(statement, s.Document):
        spellings += [statement.name.text, f"document {statement.name.text}"]
    elif isinstance(statement, s.Rule | s.ActionRule | s.Move | s.Test) and statement.name:
        spellings += [statement.name, f"rule {statement.name}"]
    return spellings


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
    """Remove an answer by its name, a member of a list, or the stated facts that match a pattern."""
    rulebase, text = session.rulebase, text.rstrip(". ")
    name, _, arguments = text.partition("(")
    if fold(name) in rulebase.program.lists and arguments.removesuffix(")").rstrip()[-1:].isdecimal():
        return session.remove_member(text)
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
