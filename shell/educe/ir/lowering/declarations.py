"""Reads the statements that declare names, and those that set how they are decided."""

from __future__ import annotations

import re

from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.domains import declared_domain, kind_of
from educe.ir.lowering.members import declare_list, link_owner
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.program import Program
from educe.phrases import suggest
from educe.syntax import nodes as s
from educe.types.domains import Domain
from educe.types.locales import Locale
from educe.types.values import Value, fold, is_number

_STRATEGIES = ("specificity", "recency", "order")


def read_declarations(vocabulary: Vocabulary, statements: list[s.Statement]) -> None:
    for wanted in ({s.Declaration, s.AskEach}, {s.Relation}, {s.Fuzzy}):
        for statement in statements:
            if type(statement) in wanted:
                before = len(vocabulary.errors)
                with vocabulary.collecting():
                    _declare(vocabulary, statement)
                if len(vocabulary.errors) > before:
                    vocabulary.doubtful.update(map(fold, re.findall(r"\w+", statement.span.text)[:2]))
    for statement in s.other_than_rules(statements):
        if isinstance(statement, s.AskEach):
            with vocabulary.collecting():
                link_owner(vocabulary, statement)


def _declare(vocabulary: Vocabulary, statement: s.Statement) -> None:
    if isinstance(statement, s.Relation):
        _relation(vocabulary, statement)
    elif isinstance(statement, s.Fuzzy):
        _fuzzy(vocabulary, statement)
    elif isinstance(statement, s.AskEach):
        declare_list(vocabulary, statement)
    elif isinstance(statement, s.Declaration) and statement.word == "function":
        vocabulary.program.functions[s.name_of(statement.subject).key] = statement
    elif isinstance(statement, s.Declaration):
        _attribute(vocabulary, statement)


def _attribute(vocabulary: Vocabulary, statement: s.Declaration) -> None:
    name, arguments = s.name_of(statement.subject), s.arguments_of(statement.subject)
    for argument in arguments:
        if not isinstance(argument, s.Variable):
            mend = f"write `?{argument.span.text.lower()}`" if isinstance(argument, s.Name) else None
            raise Error(
                "the arguments of a declaration are variables", argument.span, mend, code="bad-declaration"
            )
    domain = declared_domain(vocabulary, statement.type)
    kind = kind_of(statement.type, domain)
    earlier = vocabulary.program.names.get(name.key)
    if earlier and earlier.asked != (statement.word == "ask") and earlier.arity == len(arguments):
        # `attribute` gives the label and `ask` the question; the type may stand in either.
        if statement.type and earlier.kind is Kind.YESNO:
            earlier.kind, earlier.domain = kind, domain
        elif statement.type and (kind, domain) != (earlier.kind, earlier.domain):
            raise Error(
                f"`{name.text}` has another type at {earlier.span.place}",
                name.span,
                "keep one type",
                code="type-mismatch",
            )
        attribute = earlier
    else:
        attribute = vocabulary.fresh(name, len(arguments), kind, domain)
    text = statement.text.value if statement.text else None
    if statement.word == "ask":
        attribute.question, attribute.help = text, statement.help.value if statement.help else None
    else:
        attribute.label = text
    if statement.word == "ask" or not attribute.fields:
        attribute.fields = tuple(a.name for a in arguments if isinstance(a, s.Variable))


def _relation(vocabulary: Vocabulary, statement: s.Relation) -> None:
    keys = [name.key for name, _ in statement.fields]
    for position, (name, _) in enumerate(statement.fields):
        if name.key in keys[:position]:
            raise Error(
                f"the field `{name.text}` is named twice",
                name.span,
                "rename one",
                code="duplicate-declaration",
            )
    domains = tuple(
        declared_domain(vocabulary, type_) if type_ else Domain() for _, type_ in statement.fields
    )
    attribute = vocabulary.fresh(statement.name, len(keys), Kind.YESNO, None)
    attribute.fields = tuple(name.text for name, _ in statement.fields)
    attribute.field_domains, attribute.origin = domains, statement.origin


def lower_defaults(vocabulary: Vocabulary, statement: s.Relation) -> None:
    attribute = vocabulary.program.names.get(statement.name.key)
    if attribute is None or attribute.span != statement.name.span:
        return  # its declaration was refused
    for position, written in enumerate(statement.defaults):
        if written is not None:
            default = Lowering(vocabulary).field(attribute, position, written)
            if type(default) is not p.Const:
                mend = "write a number, a word or text, or conclude the field with a rule"
                raise Error("the default of a field is a plain value", written.span, mend, code="bad-field")
            attribute.defaults[position] = default


def _fuzzy(vocabulary: Vocabulary, statement: s.Fuzzy) -> None:
    name, low, high = statement.name, statement.low, statement.high
    if not (is_number(low) and is_number(high) and low < high):
        raise Error(
            "a fuzzy range needs a low and a higher number",
            name.span,
            f"write `{name.text} 0..100`",
            code="bad-range",
        )
    attribute = vocabulary.program.names.get(name.key)
    if attribute is None:
        return  # its uses decide whether it has arguments
    if attribute.fuzzy or not attribute.domain.numeric or attribute.kind is not Kind.SINGLE:
        cause = "already has fuzzy sets" if attribute.fuzzy else "is not a single number"
        raise Error(
            f"`{name.text}` {cause}",
            name.span,
            f"see its declaration at {attribute.span.place}",
            code="duplicate-declaration",
        )
    attribute.fuzzy = statement


def read_settings(vocabulary: Vocabulary, statements: list[s.Statement]) -> None:
    for statement in s.other_than_rules(statements):
        with vocabulary.collecting():
            if isinstance(statement, s.Strategy):
                _strategy(vocabulary, statement)
            elif isinstance(statement, s.Inherit):
                _inherit(vocabulary, statement)
            elif isinstance(statement, s.Setting) and statement.word == "title":
                vocabulary.program.title = statement.value.value
            elif isinstance(statement, s.Setting) and statement.word == "threshold":
                vocabulary.program.threshold = _threshold(statement, statements)
            elif isinstance(statement, s.Setting) and statement.word == "locale":
                vocabulary.program.locale = _locale(statement, statements)


def _threshold(statement: s.Setting, statements: list[s.Statement]) -> float:
    value, span = statement.value.value, statement.value.span
    if not 0 <= value < 1:
        raise Error("the threshold is at least 0 and below 1", span, "the default is 0.2", code="bad-setting")
    return float(_ruling(statement, statements))


def _locale(statement: s.Setting, statements: list[s.Statement]) -> Locale | None:
    if Locale.named(written := statement.value.value) is None:
        mend = 'write a language and a region, as in `locale "en-GB".`'
        raise Error(f"`{written}` is not a known locale", statement.value.span, mend, code="bad-setting")
    return Locale.named(_ruling(statement, statements))


def _ruling(statement: s.Setting, statements: list[s.Statement]) -> Value:
    """All files share a setting. The main file's stands; without one, the others must agree."""
    word, value = statement.word, statement.value
    stated = [other for other in statements if isinstance(other, s.Setting) and other.word == word]
    ruling = [other for other in stated if other.span.source is statements[0].span.source] or stated
    if statement in ruling and value.value != ruling[0].value.value:
        message = f"another {word} is set at {ruling[0].span.place}"
        raise Error(message, value.span, f"state one {word} in the main file", code="duplicate-declaration")
    return ruling[0].value.value


def _strategy(vocabulary: Vocabulary, statement: s.Strategy) -> None:
    for method in statement.methods:
        if method.key not in _STRATEGIES:
            mend = suggest(method.text, _STRATEGIES) or "the strategies are specificity, recency and order"
            raise Error(f"`{method.text}` is not a strategy", method.span, mend, code="bad-setting")
    methods = tuple(method.key for method in statement.methods)
    owners: list[Attribute | Program] = [*map(vocabulary.find, statement.names)] or [vocabulary.program]
    for owner in owners:
        if owner.strategy not in ((), methods):
            raise Error(
                "another strategy already applies here",
                statement.span,
                "keep one",
                code="duplicate-declaration",
            )
        owner.strategy = methods


def _inherit(vocabulary: Vocabulary, statement: s.Inherit) -> None:
    via = vocabulary.declare(statement.via.text, statement.via.span, Kind.YESNO, arity=2)
    if via.arity != 2 or via.valued:
        raise Error(
            f"`{via.name}` must relate a child to its parent",
            statement.via.span,
            f"state `{via.name}(cat, animal).`",
            code="bad-inheritance",
        )
    for name in statement.names:
        attribute = vocabulary.find(name)
        if attribute.arity != 1:
            raise Error(
                f"`{name.text}` cannot be inherited: it must have one argument",
                name.span,
                code="bad-inheritance",
            )
        attribute.inherits = via
